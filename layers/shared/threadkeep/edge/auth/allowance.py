"""What each signed-in user may spend: requests a minute, and the models' tokens a day.

Postgres keeps the count for all processes. The most that a model call can use is set aside before it starts, so that
requests at the same time see each other and one that dies is still paid for. What was not used is given back.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from time import time

from threadkeep.domain.limits import (
    BYTES_PER_TOKEN,
    USER_BYTES_A_REQUEST,
    USER_LEARNING_TOKENS,
    USER_LIGHT_REQUEST,
    USER_OUTAGE_SHARE,
    USER_RESERVE_TOKENS,
)
from threadkeep.domain.time_budgets import KEY_CHECK_SECONDS, SAVING_USAGE_SECONDS
from threadkeep.edge.auth.rate_limit import RateLimit
from threadkeep.errors import DatabaseUnavailable, RateLimited
from threadkeep.runtime import variables
from threadkeep.runtime.activity import Activity
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services

MAX_USERS = 10_000
_DAY = 24 * 3600


@dataclass
class _Account:
    """What this process knows of a user's day."""

    user: bytes
    day: int
    saved: int = 0  # The tokens that Postgres last reported.
    owed: int = 0  # Those that it has not been told of.
    paused_until: float = 0  # A user who is over the minute's limit is refused without asking Postgres again.


class Allowance:
    def __init__(self, services: Services) -> None:
        self._store = services.store.users
        self._per_minute = math.ceil(variables.USER_RATE_LIMIT.value())
        self._daily_tokens = math.ceil(variables.USER_DAILY_TOKENS.value())
        self._own_count = RateLimit(self._per_minute)
        self._accounts: dict[bytes, _Account] = {}

    def admit(self, user: bytes, paid_bytes: int | None, request: Activity, deadline: Deadline) -> "UserBudget":
        """Counts a request, or refuses it.

        `paid_bytes` is the size of its text for the models, or None if it is not held to the day's tokens.
        """
        account = self._account(user)
        if time() < account.paused_until:
            raise self._too_fast(account.paused_until - time())
        seconds = deadline.left(at_most=KEY_CHECK_SECONDS)
        if paid_bytes is None:
            self.take(account, requests=USER_LIGHT_REQUEST, seconds=seconds)
            return UserBudget(self, account, request)
        # The worker embeds the text and extracts from it later, when it is no longer known whose request it was.
        learning = USER_LEARNING_TOKENS + 2 * paid_bytes // BYTES_PER_TOKEN
        held = learning + USER_RESERVE_TOKENS
        is_checked = self.take(account, requests=1, tokens=held, seconds=seconds)
        return UserBudget(self, account, request, learning, held, is_checked)

    def take(
        self, account: _Account, *, requests: float = 0, tokens: int = 0, held: int = 0, seconds: float | None
    ) -> bool:
        """Counts requests and sets tokens aside, or refuses. Returns whether Postgres did it.

        The tokens that the request has `held` already do not count against it, so it is not cut off by its own use.
        Without `seconds`, Postgres is not asked.
        """
        limit = self._daily_tokens + held if self._daily_tokens and (tokens or held) else 0
        if seconds is not None:
            try:
                self._take_for_all(account, requests, tokens, limit, seconds)
                return True
            except DatabaseUnavailable as error:
                log_failure("count a user's request", error)
        if limit and account.saved + account.owed >= limit:
            raise self._day_is_spent()
        # The user still gets replies, but from each process only a share of the day's.
        if limit and account.owed - held >= self._daily_tokens * USER_OUTAGE_SHARE:
            message = "You have used what a user may while the database is down. Try again later."
            raise RateLimited(message, retry_after=60)
        if wait := self._own_count.wait_for(account.user.hex(), requests):
            raise self._too_fast(wait)
        account.owed += tokens
        return False

    def _take_for_all(self, account: _Account, requests: float, tokens: int, limit: int, seconds: float) -> None:
        spending = self._store.admit_user(
            account.user,
            owed=account.owed,
            requests=requests,
            reserve=tokens,
            per_minute=self._per_minute,
            daily_tokens=limit,
            seconds=seconds,
        )
        account.saved, account.owed = spending.tokens, 0
        if spending.over == "day":
            raise self._day_is_spent()
        if spending.over == "minute":
            wait = (spending.requests + requests - self._per_minute) * 60 / self._per_minute
            account.paused_until = time() + wait
            raise self._too_fast(wait)

    def charge(self, account: _Account, tokens: int, requests: float, *, can_save: bool) -> None:
        """Adds to what a user has spent. Tokens may be negative."""
        owed = account.owed + tokens
        account.owed = max(0, owed)  # A refund is tried once, since a call that timed out may have made it.
        if can_save and (owed or requests):
            account.saved = self._store.charge_user(account.user, owed, requests, seconds=SAVING_USAGE_SECONDS)
            account.owed = 0

    def _account(self, user: bytes) -> _Account:
        today, known = int(time() // _DAY), self._accounts.pop(user, None)
        self._accounts[user] = account = known if known and known.day == today else _Account(user, today)
        if len(self._accounts) > MAX_USERS:
            del self._accounts[next(iter(self._accounts))]
        return account

    def _too_fast(self, wait: float) -> RateLimited:
        message = f"You are over the {self._per_minute:,} requests a minute that a user may make. Wait a moment."
        return RateLimited(message, retry_after=wait)

    def _day_is_spent(self) -> RateLimited:
        return RateLimited(
            f"You have used the {self._daily_tokens:,} model tokens that a user has each day. There are more at "
            "midnight UTC. Until then you can still see, export and delete what is remembered.",
            retry_after=_DAY - time() % _DAY,
        )


@dataclass
class UserBudget:
    """Implements `Budget` for one request."""

    allowance: Allowance
    account: _Account
    request: Activity
    learning: int = 0  # The tokens that it is charged if it succeeds, beside those of its calls.
    held: int = 0  # Those that are set aside for it.
    is_checked: bool = False  # By Postgres. A process that was slow to connect asks again before it spends.

    @property
    def answer_tokens(self) -> int | None:
        return math.ceil(variables.USER_ANSWER_TOKENS.value()) or None

    def set_aside(self, tokens: int) -> None:
        more = max(0, self.learning + self.request.tokens_used() + tokens - self.held)
        if more or not self.is_checked:
            seconds = KEY_CHECK_SECONDS if self._has_database() else None
            self.is_checked = self.allowance.take(self.account, tokens=more, held=self.held, seconds=seconds)
            self.held += more

    def settle(self) -> None:
        used = self.request.tokens_used() + (self.learning if self.request.status == 200 else 0)
        traffic = self.request.answer_bytes / USER_BYTES_A_REQUEST
        requests = traffic if traffic > USER_LIGHT_REQUEST else 0  # A small answer is not worth a second write.
        self.allowance.charge(self.account, used - self.held, requests, can_save=self._has_database())

    def _has_database(self) -> bool:
        return "database" not in self.request.degraded


@lru_cache(maxsize=1)
def allowance_of(services: Services) -> Allowance:
    """The process's view of what users have spent."""
    return Allowance(services)
