"""Who may talk to the bot, and how much."""

import time
from collections import deque
from functools import lru_cache

from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.runtime import variables

_FULL_HOURS_A_DAY = 5
_NO_LIMIT = 10**8


def is_allowed(event: ChatEvent) -> bool:
    allowed = {name.replace(":+", ":") for name in variables.ALLOWED_SENDERS.value()}
    return not allowed or not allowed.isdisjoint({"*", f"{event.platform}:*", event.sender, event.sender_alias})


def limits() -> tuple[int, int]:
    """One sender's messages an hour, and a day."""
    hourly = min(_NO_LIMIT, int(variables.SENDER_LIMIT.value()) or _NO_LIMIT)
    return hourly, hourly * _FULL_HOURS_A_DAY


@lru_cache(maxsize=10_000)
def _admissions(sender: str) -> deque[float]:
    return deque()


def admit_without_database(sender: str) -> bool:
    """Counts a message against the hourly limit in this process alone, for when Postgres is down."""
    times = _admissions(sender)
    while times and times[0] < time.time() - 3600:
        times.popleft()
    if len(times) >= limits()[0]:
        return False
    times.append(time.time())
    return True
