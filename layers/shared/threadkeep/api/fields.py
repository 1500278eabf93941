"""The kinds of field that requests are made of, with their limits."""

from datetime import UTC, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from threadkeep.text.cleaning import is_storable, size, storable

DEFAULT_TENANT = "default"

MAX_NAME_CHARS = 200
MAX_MESSAGE_BYTES = 256_000
MAX_NOTE_CHARS = 2_000
MAX_BATCH = 500
MAX_PAGE = 500


class Shape(BaseModel):
    # Each function uses a few shapes, and should not pay at cold start for the others.
    model_config = ConfigDict(defer_build=True)


class Request(Shape):
    model_config = ConfigDict(extra="forbid")

    def __repr__(self) -> str:
        # Powertools writes each request into a debug line, logged or not: a slow, large copy of what users confide.
        return f"<{type(self).__name__}>"


def _exact(value: Any) -> Any:
    # Names are compared exactly, so repairing one could merge two.
    if isinstance(value, str) and not is_storable(value):
        raise ValueError("holds a NUL or half a surrogate pair; remove it")
    return value


def _made_storable(value: Any) -> Any:
    return storable(value) if isinstance(value, str) else value


def _within_limit(text: str) -> str:
    if size(text) > MAX_MESSAGE_BYTES:
        raise ValueError(f"is over {MAX_MESSAGE_BYTES:,} bytes; send it in parts")
    return text


def _not_blank(text: str) -> str:
    if text.isspace():
        raise ValueError("is blank; send some text")
    return text


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("is not a time zone; use an IANA name such as Europe/Lisbon") from None
    return name


def _iso_time(value: Any) -> datetime:
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("is not an ISO 8601 time; write it like 2027-01-31T09:30:00Z") from None
    if not 1900 <= moment.year <= 2200:
        raise ValueError("must lie between the years 1900 and 2200")
    return moment


def _in_utc_unless_said(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


MadeStorable = BeforeValidator(_made_storable)
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS), BeforeValidator(_exact)]
Prefix = Annotated[str, Field(max_length=MAX_NAME_CHARS), BeforeValidator(_exact)]
Content = Annotated[str, Field(min_length=1), MadeStorable, AfterValidator(_within_limit)]
Text = Annotated[Content, AfterValidator(_not_blank)]
NoteText = Annotated[str, Field(min_length=1, max_length=MAX_NOTE_CHARS), MadeStorable, AfterValidator(_not_blank)]
Zone = Annotated[str, Field(max_length=64, examples=["Europe/Lisbon"]), AfterValidator(_known_zone)]
Moment = Annotated[datetime, BeforeValidator(_iso_time)]
Instant = Annotated[Moment, AfterValidator(_in_utc_unless_said)]
Flag = Annotated[bool, Field(strict=True)]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE)]
Tokens = Annotated[int, Field(ge=1, le=32_000, strict=True)]


Json = dict[str, Any]
