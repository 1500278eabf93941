"""Requests a minute for each key, counted by this process alone so that counting costs no network call."""

import math
from functools import lru_cache
from time import monotonic

from threadkeep.errors import RateLimited
from threadkeep.runtime import variables
from threadkeep.services import Services

_MINUTE = 60


class RateLimit:
    """A key may spend a minute's requests at once, and earns them back evenly. A limit of 0 is no limit."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._spent: dict[str, tuple[float, float]] = {}  # By key: requests not yet earned back, and as of when.

    def count(self, key_id: str) -> None:
        if wait := self.wait_for(key_id):
            raise RateLimited(
                f"This key is over its {self._per_minute:,} requests a minute. "
                "Wait for Retry-After seconds, or raise THREADKEEP_RATE_LIMIT.",
                retry_after=wait,
            )

    def wait_for(self, key_id: str, requests: float = 1) -> float:
        """Counts a request and returns 0, or returns the seconds until one would be allowed."""
        if not self._per_minute:
            return 0
        now, rate = monotonic(), self._per_minute / _MINUTE
        spent, since = self._spent.get(key_id, (0, now))
        spent = max(0, spent - (now - since) * rate) + requests
        if spent > self._per_minute:
            return (spent - self._per_minute) / rate
        self._spent[key_id] = spent, now
        return 0


@lru_cache(maxsize=1)
def rate_limit_of(services: Services) -> RateLimit:
    """The process's rate limit. With new services, the counts start again."""
    return RateLimit(math.ceil(variables.RATE_LIMIT.value()))
