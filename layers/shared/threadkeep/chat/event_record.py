"""Keep track of one event in Postgres: who has its lease, its saved answer, and how much of that was sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from threadkeep.api.fields import Json
from threadkeep.api.ids import new_id
from threadkeep.domain.conversation import Scope
from threadkeep.domain.time_budgets import CHAT_QUERY_SECONDS
from threadkeep.errors import DatabaseUnavailable
from threadkeep.runtime.telemetry import log_failure
from threadkeep.store.chat_events import ChatEventsStore, Claim


class EventRecord:
    """One worker's record of one event.

    Only `claim` raises when the database fails, as the other steps must not hold an answer back. After a failure,
    only `release` and `mark_done` are still tried: nobody waits for them.
    """

    def __init__(self, store: ChatEventsStore, key: str, scope: Scope, sender: str) -> None:
        self._store, self._key, self._scope, self._sender = store, key, scope, sender
        self._lease = new_id()
        self._reachable = False

    def claim(
        self, conversation: str, only_in_thread: str | None, limits: tuple[int, int], accepted_at: datetime
    ) -> Claim | None:
        """Takes the event's lease. None if there is nothing to do."""
        hourly_limit, daily_limit = limits
        claim = self._store.claim_chat_event(
            self._key,
            self._scope,
            conversation=conversation,
            only_in_thread=only_in_thread,
            sender=self._sender,
            hourly_limit=hourly_limit,
            daily_limit=daily_limit,
            lease=self._lease,
            accepted_at=accepted_at,
        )
        self._reachable = True
        return claim

    @property
    def is_reachable(self) -> bool:
        return self._reachable

    def hold(self, first_key: str, part: Json) -> bool:
        """Keeps the event as a part of the message that began with `first_key`. False if that did not work."""
        if self._reachable:
            with self._tolerating_failure("hold chat part"):
                return self._store.hold_chat_part(self._key, first_key, part)
        return False

    def may_warn(self) -> bool:
        """Whether the sender may be told that they were refused."""
        if self._reachable:
            with self._tolerating_failure("warn chat sender"):
                return self._store.warn_chat_sender(self._key, self._sender)
        return False

    def save(self, posts: list[Json], written_from: datetime) -> None:
        if self._reachable:
            with self._tolerating_failure("save chat posts"):
                self._store.save_chat_posts(self._key, self._scope, posts, written_from)

    def mark_posted(self, count: int) -> None:
        if self._reachable:
            with self._tolerating_failure("mark chat posted"):
                self._store.mark_chat_posted(self._key, count)

    def release(self) -> None:
        with self._tolerating_failure("release chat event"):
            self._store.release_chat_event(self._key, self._lease)

    def mark_done(self) -> None:
        with self._tolerating_failure("finish chat event"):
            self._store.finish_chat_event(self._key, seconds=CHAT_QUERY_SECONDS)

    @contextmanager
    def _tolerating_failure(self, step: str) -> Iterator[None]:
        try:
            yield
        except DatabaseUnavailable as error:
            log_failure(step, error)
            self._reachable = False
