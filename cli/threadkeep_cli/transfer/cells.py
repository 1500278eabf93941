"""Read one value of a row. Each raises ValueError with what is wrong and how to fix it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import Any

from threadkeep_cli.transfer.rows import Choices

_NULLS = ("", "null", "NULL", "\\N", "None", "NaN", "<NA>", "undefined")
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
    """Of a list of content parts, only the text. OpenAI's Assistants API puts a part's text under `value`."""
    if isinstance(value, list) and all(isinstance(part, dict) for part in value):
        found = [part["text"] for part in value if part.get("text") is not None and not _is_reasoning(part)]
        return "\n".join(text(part.get("value") if isinstance(part, dict) else part) for part in found)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be text")
    return str(value)


def _is_reasoning(part: dict[str, Any]) -> bool:
    return part.get("type") == "reasoning" or part.get("thought") is True


def flag(value: Any) -> bool:
    if (word := str(value).strip().lower()) not in _TRUE + _FALSE:
        raise ValueError("must be true or false")
    return word in _TRUE


def is_set(value: Any) -> bool:
    """True, or the time at which it became true."""
    word = str(value).strip().lower()
    return word not in (*_FALSE, "nan", "nat", "[]", "{}") and not re.fullmatch(r"[0 .:-]+", word)  # MySQL's zero date.


def moment(value: Any, choices: Choices) -> datetime:
    written = str(value).strip()
    try:
        parsed = _parse_time(written, choices.time_format)
    except (ValueError, re.error):
        expected = "does not match --time-format" if choices.time_format else "is not an ISO 8601 time"
        raise ValueError(
            f"{written[:40]!r} {expected}; say how it is written, such as --time-format '%d/%m/%Y %H:%M'"
        ) from None
    if not 1900 <= parsed.year <= 2200:
        raise ValueError("must lie between the years 1900 and 2200")
    return parsed.replace(tzinfo=parsed.tzinfo or choices.zone)


def _parse_time(written: str, time_format: str | None) -> datetime:
    if time_format:
        with suppress(ValueError):  # A spreadsheet rewrites only the columns that it takes for dates.
            return datetime.strptime(written, time_format)  # noqa: DTZ007
    if re.fullmatch(r"(\d{9,10}|\d{12,13})(\.\d+)?", written):  # Unix time, in seconds or milliseconds.
        return datetime.fromtimestamp(float(written) / (1000 if float(written) > 1e11 else 1), UTC)
    return datetime.fromisoformat(re.sub(r" ?(UTC|z)$", "Z", written))


def expiry(value: Any, choices: Choices) -> datetime:
    """A date alone is the last day on which the memory holds."""
    read = moment(value, choices).astimezone(choices.zone)
    is_date = read.time() == time() and not re.search(r":|T\d|\d{9}", str(value))
    return read + timedelta(days=1) if is_date else read
