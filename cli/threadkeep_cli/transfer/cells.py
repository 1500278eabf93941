"""Read one value of a row. Each raises ValueError with what is wrong and how to mend it."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from threadkeep_cli.transfer.rows import Choices

_NULLS = ("", "null", "NULL", "\\N", "None")
_TRUE = ("true", "t", "yes", "y", "1")
_FALSE = ("false", "f", "no", "n", "0")


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip() in _NULLS)


def name(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be text or a number")
    # Two users whose long ids were rounded alike would share a scope.
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text := str(value).strip()):
        raise ValueError("was rounded by a spreadsheet; export it again with this column as text")
    return text.removesuffix(".0") if re.fullmatch(r"\d+\.0", text) else text  # As pandas writes a column with gaps.


def text(value: Any) -> str:
    """Of OpenAI's content parts, only the text."""
    if isinstance(value, list) and all(isinstance(part, dict) for part in value):
        return "\n".join(part["text"] for part in value if isinstance(part.get("text"), str))
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be text")
    return str(value)


def flag(value: Any) -> bool:
    if (word := str(value).strip().lower()) not in _TRUE + _FALSE:
        raise ValueError("must be true or false")
    return word in _TRUE


def is_set(value: Any) -> bool:
    """True, or the time at which it became true."""
    return str(value).strip().lower() not in _FALSE


def moment(value: Any, choices: Choices) -> datetime:
    written = str(value).strip()
    try:
        if choices.time_format:
            parsed = datetime.strptime(written, choices.time_format)  # noqa: DTZ007
        elif re.fullmatch(r"(\d{9,10}|\d{12,13})(\.\d+)?", written):  # Unix time, in seconds or milliseconds.
            parsed = datetime.fromtimestamp(float(written) / (1000 if float(written) > 1e11 else 1), UTC)
        else:
            parsed = datetime.fromisoformat(re.sub(r" ?(UTC|z)$", "Z", written))
    except (ValueError, re.error):
        expected = "does not match --time-format" if choices.time_format else "is not an ISO 8601 time"
        raise ValueError(
            f"{written[:40]!r} {expected}; say how it is written, such as --time-format '%d/%m/%Y %H:%M'"
        ) from None
    if not 1900 <= parsed.year <= 2200:
        raise ValueError("must lie between the years 1900 and 2200")
    return parsed.replace(tzinfo=parsed.tzinfo or choices.zone).astimezone(UTC)


def expiry(value: Any, choices: Choices) -> datetime:
    """A date alone is the last day on which the memory holds."""
    if re.fullmatch(r"(19|20|21)\d\d-\d\d-\d\d", written := str(value).strip()):
        return datetime.combine(date.fromisoformat(written) + timedelta(days=1), time(), choices.zone)
    return moment(value, choices)
