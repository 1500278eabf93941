"""Read the times of an export, where some are missing, in milliseconds, or far from any chat."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
_CLOCK_ERROR = timedelta(days=2)


def moment(value: Any) -> datetime | None:
    """None for what cannot be the time of a message."""
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
            read = datetime.fromisoformat(value)
        else:
            read = datetime.fromtimestamp(float(value) / (1000 if float(value) > 1e11 else 1), UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    read = read.replace(tzinfo=read.tzinfo or UTC)
    return read if _EARLIEST <= read <= datetime.now(UTC) + _CLOCK_ERROR else None


def oldest_first(times: Mapping[str, Any]) -> list[str]:
    """The ids by their times. One without a time stays behind the one before it."""
    last = _EARLIEST
    read = {id: (last := moment(time) or last) for id, time in times.items()}
    return sorted(read, key=read.__getitem__)
