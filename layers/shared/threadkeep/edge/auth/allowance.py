"""What each signed-in user may spend: requests a minute, and the models' tokens a day.

Postgres keeps the count for all processes. Tokens are set aside before a request runs, so that requests at the same
time see each other and one that dies is still paid for, and are corrected afterwards.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from time import time

from threadkeep.domain.limits import (
    BYTES_PER_TOKEN,
    UNMEASURED_ANSWER_TOKENS,
    USER_LEARNING_TOKENS,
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

    def admit(self, user: bytes, paid_bytes: int | None, request: Activity, deadline: Deadline) -> None:
        """Counts a request or refuses it, and has it charged when it ends.

        `paid_bytes` is the size of its text for the models, or None if it is not held to the day's tokens.
        """
        account = self._account(user)
        if time() < account.paused_until:
            raise self._too_fast(account.paused_until - time())
        # The worker embeds the text and extracts from it later, when it is no longer known whose request it was.
        learning = 0 if paid_bytes is None else USER_LEARNING_TOKENS + 2 * paid_bytes // BYTES_PER_TOKEN
        reserve = learning and learning + USER_RESERVE_TOKENS
        try:
            self._admit_for_all(account, reserve, deadline)
        except DatabaseUnavailable as error:
            log_failure("count a user's request", error)
            self._admit_alone(account, reserve)

        def charge() -> None:
            owed = account.owed + tokens_used(request) + (learning if request.status == 200 else 0) - reserve
            account.owed = max(0, owed)  # A refund is tried once, since a call that timed out may have made it.
            if owed and "database" not in request.degraded:
                account.saved = self._store.charge_user(user, owed, seconds=SAVING_USAGE_SECONDS)
                account.owed = 0

        request.charge = charge

    def _admit_for_all(self, account: _Account, reserve: int, deadline: Deadline) -> None:
        spending = self._store.admit_user(
            account.user,
            owed=account.owed,
            reserve=reserve,
            per_minute=self._per_minute,
            daily_tokens=self._daily_tokens,
            seconds=deadline.left(at_most=KEY_CHECK_SECONDS),
        )
        account.saved, account.owed = spending.tokens, 0
        if spending.over == "day":
            raise self._day_is_spent()
        if spending.over == "minute":
            wait = (spending.requests + 1 - self._per_minute) * 60 / self._per_minute
            account.paused_until = time() + wait
            raise self._too_fast(wait)

    def _admit_alone(self, account: _Account, reserve: int) -> None:
        """While Postgres is down the user still gets replies, but from each process only a share of the day's."""
        if reserve and self._daily_tokens:
            if account.saved + account.owed >= self._daily_tokens:
                raise self._day_is_spent()
            if account.owed >= self._daily_tokens * USER_OUTAGE_SHARE:
                message = "You have used what a user may while the database is down. Try again later."
                raise RateLimited(message, retry_after=60)
        if wait := self._own_count.wait_for(account.user.hex()):
            raise self._too_fast(wait)
        account.owed += reserve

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


def tokens_used(request: Activity) -> int:
    """The tokens of a request's model calls. A call that told none, as one that was cut short, is estimated."""
    measured = sum(counts.input_tokens + counts.output_tokens for _, _, counts in request.model_calls)
    prompts = request.unmeasured_prompt_bytes
    return measured + sum(prompts) // BYTES_PER_TOKEN + len(prompts) * UNMEASURED_ANSWER_TOKENS


@lru_cache(maxsize=1)
def allowance_of(services: Services) -> Allowance:
    """The process's view of what users have spent."""
    return Allowance(services)
