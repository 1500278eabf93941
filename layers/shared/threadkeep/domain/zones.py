"""Name the time zone that a time's offset stands for. Exports hold zones by their IANA names alone."""

import math
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

# The zones that are, or lately were, off the whole hour. Those without summer time come first.
_OFF_THE_HOUR = (
    "Asia/Kolkata",
    "Asia/Kathmandu",
    "Asia/Kabul",
    "Asia/Yangon",
    "Australia/Darwin",
    "Australia/Eucla",
    "Pacific/Marquesas",
    "Asia/Tehran",
    "America/St_Johns",
    "Australia/Adelaide",
    "Australia/Lord_Howe",
    "Pacific/Chatham",
    "America/Caracas",
    "Asia/Pyongyang",
    "Pacific/Norfolk",
)


def zone_of(moment: datetime) -> str | None:
    """A zone that has this offset at this moment or, if there is none, a near one with the same date. None for UTC."""
    if not (offset := moment.utcoffset()):
        return None
    hours = offset / timedelta(hours=1)
    if not hours.is_integer():
        for name in _OFF_THE_HOUR:
            if moment.astimezone(ZoneInfo(name)).utcoffset() == offset:
                return name
    # Rounding towards noon never crosses midnight.
    whole = max(-12, min(14, math.ceil(hours) if moment.hour < 12 else math.floor(hours)))
    return f"Etc/GMT{-whole:+}"  # These names have the opposite sign.
