"""One chat event's row in Postgres: its lease, its saved answer, and how much of that was sent."""

from datetime import datetime
from typing import Any

from threadkeep.api.fields import Json, Shape
from threadkeep.api.ids import new_id
from threadkeep.domain.conversation import Scope
from threadkeep.errors import DatabaseUnavailable
from threadkeep.runtime.telemetry import log_failure
from threadkeep.store.postgres import Database

# Longer than the worker can run, and shorter than the queue hides its message.
LEASE_SECONDS = 65
QUERY_SECONDS = 1.5


class Claim(Shape):
    busy_for: float | None = None  # What is left of another worker's lease.
    admitted: bool = False
    erased: bool = False  # Since the event was accepted.
    age: float = 0  # Since the first claim.
    posts: list[Json] | None = None
    posted: int = 0


class EventRecord:
    """Only `claim` reports a database failure. The other steps must not hold an answer back."""

    def __init__(self, db: Database, key: str, scope: Scope, sender: str) -> None:
        self._db, self._scope = db, scope
        self._key, self._sender = bytes.fromhex(key), bytes.fromhex(sender)
        self._lease = new_id()
        self._reachable = False

    def claim(
        self, conversation: str, only_in_thread: str | None, limits: tuple[int, int], accepted_at: datetime
    ) -> Claim | None:
        row = self._db.call(
            "claim_chat_event",
            seconds=QUERY_SECONDS,
            key=self._key,
            scope=self._scope.digest,
            conversation=bytes.fromhex(conversation),
            thread=only_in_thread,
            sender=self._sender,
            hourly=limits[0],
            daily=limits[1],
            lease=self._lease,
            lease_seconds=LEASE_SECONDS,
            accepted_at=accepted_at,
        )
        self._reachable = True
        return None if row is None else Claim.model_validate(row)

    def may_warn(self) -> bool:
        return bool(self._try("warn_chat_sender", sender=self._sender))

    def save(self, posts: list[Json], written_from: datetime) -> None:
        self._try("save_chat_posts", scope=self._scope.digest, posts=posts, written_from=written_from)

    def mark_posted(self, count: int) -> None:
        self._try("mark_chat_posted", posted=count)

    def release(self) -> None:
        self._try("release_chat_event", even_if_down=True, lease=self._lease)

    def mark_done(self) -> None:
        self._try("finish_chat_event", even_if_down=True)

    def _try(self, routine: str, even_if_down: bool = False, **arguments: Any) -> Any:
        """After one failure, only the steps that nobody waits for are still tried."""
        if not (self._reachable or even_if_down):
            return None
        try:
            return self._db.call(routine, seconds=QUERY_SECONDS, key=self._key, **arguments)
        except DatabaseUnavailable as error:
            log_failure(routine, error)
            self._reachable = False
            return None
