"""The keys that this process has looked up, so that a request rarely waits for the database to admit it."""

import threading
from dataclasses import dataclass
from time import time  # The wall clock, which also runs while the process is frozen.
from typing import TYPE_CHECKING

from threadkeep.access import Access
from threadkeep.deadline import Deadline, Pending
from threadkeep.errors import DatabaseUnavailable
from threadkeep.key_format import KEY, digest_of, is_sealed
from threadkeep.telemetry import log_failure

if TYPE_CHECKING:
    from threadkeep.store.postgres import Database

RECHECK_SECONDS = 50
TRUST_SECONDS = 15 * 60
RETRY_SECONDS = 5
MAX_KEYS = 10_000
# Shares of the request's deadline: what a recheck may take, and what a first check leaves for queuing the turn.
_RECHECK_WAIT_SECONDS = 1.0
_KEPT_SECONDS = 0.8


@dataclass
class _Entry:
    access: Access | None  # None: revoked, or never issued.
    checked_at: float
    recheck_at: float


class Keyring:
    def __init__(self, db: "Database") -> None:
        self._db = db
        self._entries: dict[bytes, _Entry] = {}
        self._lock = threading.Lock()
        self._seal: str | None = None
        self._seal_trusted_until = 0.0

    def access_of(self, key: str, deadline: Deadline) -> Access | None:
        if not KEY.fullmatch(key):
            return None
        digest = digest_of(key)
        entry = self._entries.get(digest)
        if entry is not None and time() < entry.checked_at + TRUST_SECONDS:
            if time() >= entry.recheck_at:
                entry.recheck_at = time() + RETRY_SECONDS
                entry = self._recheck(digest, deadline) or entry
            return entry.access
        if self._is_made_up(key):
            return None
        try:
            return self._look_up(digest, deadline.left(keep=_KEPT_SECONDS)).access
        except DatabaseUnavailable as error:
            raise DatabaseUnavailable(
                f"This key could not be checked. {error.message} Try again.", retry_after=RETRY_SECONDS
            ) from error

    def drop(self, digest: bytes) -> None:
        with self._lock:
            self._entries.pop(digest, None)

    def _is_made_up(self, key: str) -> bool:
        if self._seal is None or is_sealed(key, self._seal):
            return False
        if time() < self._seal_trusted_until:
            return True
        # One such key a minute is looked up, in case the database, and so the seal, has been replaced.
        self._seal_trusted_until = time() + RECHECK_SECONDS
        return False

    def _recheck(self, digest: bytes, deadline: Deadline) -> _Entry | None:
        """The request waits only briefly. A slower answer still counts, for the requests after it."""
        seconds = deadline.left(at_most=_RECHECK_WAIT_SECONDS)
        pending = Pending(lambda: self._look_up(digest, RETRY_SECONDS), seconds, DatabaseUnavailable, "The database")
        try:
            return pending.result()
        except DatabaseUnavailable as error:
            log_failure("recheck key", error)
            return None

    def _look_up(self, digest: bytes, seconds: float) -> _Entry:
        asked_at = time()
        found = self._db.call("find_key", seconds=seconds, digest=digest)
        access = (key := found["key"]) and Access(
            key_id=key["id"],
            tenant=key["tenant"],
            read_only=key["read_only"],
            only_scope=key["scope"],
            prefix=key["prefix"] or "",
        )
        entry = _Entry(access, asked_at, asked_at + RECHECK_SECONDS)
        with self._lock:
            self._seal, self._seal_trusted_until = found["seal"], asked_at + RECHECK_SECONDS
            self._entries.pop(digest, None)
            self._entries[digest] = entry
            if len(self._entries) > MAX_KEYS:
                del self._entries[next(iter(self._entries))]
        return entry
