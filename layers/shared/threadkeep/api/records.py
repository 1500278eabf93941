"""The export format, and the shapes of the routes that carry it. What version 1 once accepted it must always accept."""

import json
from datetime import date, datetime
from operator import not_
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, model_validator
from pydantic_core import to_json

from threadkeep.api.fields import (
    MAX_BATCH,
    MAX_NOTE_CHARS,
    Flag,
    Json,
    MadeStorable,
    Name,
    PageSize,
    Prefix,
    Request,
    Shape,
    Zone,
)
from threadkeep.api.requests import MAIN_THREAD

VERSION = 1
PAGE_BYTES = 400_000
# Masking can lengthen a text, so what is stored may be over the limits that it came in under.
_CONTENT_JSON_BYTES = 1_600_000
_MEMORY_CHARS = 4 * MAX_NOTE_CHARS


def _fits_a_page(text: str) -> str:
    if len(to_json(text)) > _CONTENT_JSON_BYTES:
        raise ValueError(f"is over {_CONTENT_JSON_BYTES:,} bytes as JSON; split it")
    return text


def _not_a_number(value: Any) -> Any:
    if isinstance(value, int | float):
        raise ValueError("is not an ISO 8601 time; write it like 2027-01-31T09:30:00Z")
    return value


def _plausible(moment: date) -> date:
    if not 1899 <= moment.year <= 2201:
        raise ValueError("must lie between the years 1900 and 2200")
    return moment


def _known_version(version: int) -> int:
    if version != VERSION:
        raise ValueError(f"this Threadkeep reads version {VERSION} of the format; upgrade it")
    return version


Time = Annotated[AwareDatetime, BeforeValidator(_not_a_number), AfterValidator(_plausible)]
Day = Annotated[date, BeforeValidator(_not_a_number), AfterValidator(_plausible)]
Version = Annotated[int, Field(strict=True, examples=[VERSION]), AfterValidator(_known_version)]
MemoryText = Annotated[str, Field(max_length=_MEMORY_CHARS, pattern=r"\S"), MadeStorable]

LongText = Annotated[str, MadeStorable, AfterValidator(_fits_a_page)]
AuthorName = Annotated[Name | None, Field(exclude_if=not_, description="What a chat platform calls the author.")]


class ScopeRecord(Request):
    type: Literal["scope"]
    scope: Name
    shared: Flag = False
    learn: Flag | None = None
    created_at: Time


class ForgottenRecord(Request):
    """That something was forgotten or deleted, without its words."""

    type: Literal["forgotten"]
    scope: Name
    kind: Literal["message", "memory"]
    hash: str = Field(pattern="^[0-9a-f]{32}$")
    created_at: Time
    forgotten_at: Time


class MessageRecord(Request):
    type: Literal["message"]
    scope: Name
    id: Name
    thread: Name = MAIN_THREAD
    role: Literal["user", "assistant"]
    content: LongText
    author: Name | None = None
    author_name: AuthorName = None
    created_at: Time | None = None
    stored_at: Time | None = Field(None, description="Its place in history. Without it, `created_at`.")
    timezone: Zone | None = None
    learn: Flag | None = None
    command: Flag = False
    forgotten: Flag = False
    withdrawn: Flag = Field(False, exclude_if=not_, description="With `forgotten`: only edited or regenerated away.")
    follows: Name | None = Field(
        None, exclude_if=not_, description="The user's message before it in a client's history."
    )
    answers: list[Name] = Field([], max_length=20, description="If one of these was deleted, this message is hidden.")
    extraction: Literal["done", "pending", "held"] = "held"
    trace: MemoryText | None = Field(None, exclude_if=not_, description="Of the tool results of its turn.")
    quoted: LongText | None = Field(None, exclude_if=not_, description="What a chat message replied to or forwarded.")
    quoted_ids: list[Name] = Field([], max_length=MAX_BATCH, exclude_if=not_, description="Of the quoted messages.")
    read_for_events: Flag = Field(False, exclude_if=not_, description="So a rereading leaves it out.")


class Source(Request):
    id: Name
    quote: MemoryText | None = None


class MemoryRecord(Request):
    type: Literal["memory"]
    scope: Name
    id: UUID
    kind: Literal["fact", "note"]
    text: MemoryText
    author: Name | None = None
    author_name: AuthorName = None
    pinned: Flag = False
    standalone: Flag = Field(True, description="Saved or corrected directly, so it outlives its sources.")
    status: Literal["current", "replaced"] = "current"
    replaced_by: UUID | None = None
    created_at: Time | None = None
    stated_at: Time | None = Field(None, description="When it was last said. Without it, `created_at`.")
    expires_at: Time | None = None
    sources: list[Source] = []  # noqa: RUF012
    never_true: Flag = Field(False, exclude_if=not_, description="An earlier version that was corrected.")
    memory_type: Literal["event", "plan"] | None = Field(
        None, exclude_if=not_, description="For a memory of the kind fact that is an event or a plan."
    )
    on: Day | None = Field(None, exclude_if=not_, description="An event's day. Without it, that of `created_at`.")
    importance: int | None = Field(None, ge=1, le=3, exclude_if=not_, description="As the model rated it.")
    pinned_by: Literal["owner", "model"] | None = Field(None, exclude_if=not_)

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        if self.memory_type and self.kind != "fact":
            raise ValueError("memory_type: events and plans have the kind fact")
        if self.on and self.memory_type != "event":
            raise ValueError("on: only an event has a day; set memory_type to event")
        if self.memory_type == "event" and self.pinned:
            raise ValueError("pinned: an event cannot be pinned")
        if self.memory_type == "event" and not self.on:
            if not (said_at := self.created_at or self.stated_at):
                raise ValueError("on: an event needs its day; add it")
            self.on = said_at.date()
        return self


Record = Annotated[ScopeRecord | ForgottenRecord | MessageRecord | MemoryRecord, Field(discriminator="type")]
# The first release's client refuses unknown fields in a record, so a page has these beside its records.
ADDED_FIELDS = {
    "memory": ("never_true", "memory_type", "on", "importance", "pinned_by", "author_name"),
    "message": ("read_for_events", "trace", "withdrawn", "follows", "author_name", "quoted", "quoted_ids"),
}
Additions = Annotated[
    dict[str, Json],
    Field(description="More fields of the page's records: a memory's by its id, a message's by `[scope,id]` as JSON."),
]


def additions_key(record: Json) -> str:
    """A record's key in `additions`. A message's id is unique only within its scope."""
    if record.get("type") == "message":
        return json.dumps([record.get("scope"), record.get("id")], ensure_ascii=False, separators=(",", ":"))
    return str(record.get("id"))


def with_additions(page: Any) -> Any:
    """A page whose records hold all of their fields."""
    match page:
        case {"additions": dict(added), "records": list(records)} if all(isinstance(a, dict) for a in added.values()):
            whole = [
                record | added.get(additions_key(record), {})
                if isinstance(record, dict) and record.get("type") in ("memory", "message")
                else record
                for record in records
            ]
            return page | {"records": whole, "additions": {}}
    return page


class ExportQuery(Request):
    scope: Name | None = Field(None, description="Without it, all the scopes that the key covers.")
    prefix: Prefix = ""
    limit: PageSize = MAX_BATCH
    cursor: str | None = Field(None, max_length=4000)


class ExportPage(Shape):
    version: int
    exported_at: datetime = Field(description="When the first page was asked for.")
    records: list[Record]
    additions: Additions = {}  # noqa: RUF012
    cursor: str | None


class ImportRequest(Request):
    version: Version
    records: list[Record] = Field(max_length=MAX_BATCH)
    exported_at: Time | None = Field(
        None, description="The export's. Without it, messages are held, in threads that start with `imported:`."
    )
    scope: Name | None = Field(None, description="Takes the place of the records' scope, of which there must be one.")
    restore: Flag = Field(False, description="Also brings back what an erasure of these scopes took.")
    cursor: str | None = Field(None, description="Ignored, so that a page of an export can be sent as it is.")
    additions: Additions = {}  # noqa: RUF012

    _whole_records = model_validator(mode="before")(with_additions)


class Imported(Shape):
    messages: int = 0
    memories: int = 0
    duplicates: int = Field(0, description="Messages and memories that were already here.")
    forgotten: int = Field(0, description="Left out, because they were forgotten, deleted or erased here.")
    erased: int = Field(0, exclude_if=not_, description="The part of `forgotten` that `restore` takes in, if any.")
    removed: int = Field(0, description="Deleted here, because the export says that they were forgotten.")


class ExtractionEstimate(Shape):
    messages: int
    model: str | None = Field(description="Null when the service has no chat model.")
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None = Field(
        description="At the price in THREADKEEP_MODEL_PRICES. Null if it has none for the model."
    )
