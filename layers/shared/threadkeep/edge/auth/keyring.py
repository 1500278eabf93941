"""The keys that have been looked up, so that a request rarely waits for the database to admit it."""

import json
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from time import time  # The wall clock, which also runs while the process is frozen.
from typing import TYPE_CHECKING, TypeVar

from threadkeep.domain.access import Access
from threadkeep.domain.key_format import KEY, digest_of, is_sealed
from threadkeep.domain.time_budgets import CACHE_SECONDS, KEY_CHECK_SECONDS, STORING_SECONDS
from threadkeep.errors import CacheUnavailable, DatabaseUnavailable
from threadkeep.runtime.deadline import Deadline, Pending
from threadkeep.runtime.telemetry import log_failure

if TYPE_CHECKING:
    from threadkeep.adapters.key_cache import KeyCache
    from threadkeep.store.postgres import Database

T = TypeVar("T")

RECHECK_SECONDS = 50
TRUST_SECONDS = 15 * 60
RETRY_SECONDS = 5
MAX_KEYS = 10_000


@dataclass
class _Entry:
    access: Access | None  # None: revoked, or never issued.
    checked_at: float
    recheck_at: float


class Keyring:
    def __init__(self, db: "Database", cache: Callable[[], "KeyCache | None"]) -> None:
        self._db = db
        self._cache = cache
        self._entries: dict[bytes, _Entry] = {}
        self._lock = threading.Lock()
        self._seal: str | None = None
        self._seal_trusted_until = 0.0
        self._borrow_from = 0.0

    def access_of(self, key: str, deadline: Deadline) -> Access | None:
        if not KEY.fullmatch(key):
            return None
        digest = digest_of(key)
        known = self._entries.get(digest)
        if known is None or time() >= known.checked_at + TRUST_SECONDS:
            return None if self._is_made_up(key) else self._check(digest, None, deadline).access
        if time() < known.recheck_at:
            return known.access
        known.recheck_at = time() + RETRY_SECONDS
        return self._check(digest, known, deadline).access

    def refuse(self, digest: bytes) -> None:
        """For a key that was just revoked."""
        self._share(digest, self._keep(digest, _Entry(None, time(), time() + RECHECK_SECONDS)))

    def _is_made_up(self, key: str) -> bool:
        if self._seal is None or is_sealed(key, self._seal):
            return False
        if time() < self._seal_trusted_until:
            return True
        # One such key a minute is looked up, in case the database, and so the seal, has been replaced.
        self._seal_trusted_until = time() + RECHECK_SECONDS
        return False

    def _check(self, digest: bytes, known: _Entry | None, deadline: Deadline) -> _Entry:
        """One query. If the request stops waiting for it, its answer still counts for the requests after."""
        asking = _start(lambda: self._look_up(digest), deadline.left(keep=STORING_SECONDS))
        try:
            return _start(asking.result, deadline.left(at_most=KEY_CHECK_SECONDS)).result()
        except DatabaseUnavailable as error:
            log_failure("check key", error)
        if earlier := known or self._borrow(digest, deadline):
            return earlier
        try:
            return asking.result()
        except DatabaseUnavailable as error:
            message = f"This key could not be checked. {error.message} Try again."
            raise DatabaseUnavailable(message, retry_after=RETRY_SECONDS) from error

    def _look_up(self, digest: bytes) -> _Entry:
        asked_at, before = time(), self._entries.get(digest)
        found = self._db.call("find_key", seconds=RETRY_SECONDS, digest=digest)
        self._seal, self._seal_trusted_until = found["seal"], asked_at + RECHECK_SECONDS
        access = (key := found["key"]) and Access(
            key_id=key["id"],
            tenant=key["tenant"],
            read_only=key["read_only"],
            only_scope=key["scope"],
            prefix=key["prefix"] or "",
        )
        entry = self._keep(digest, _Entry(access, asked_at, asked_at + RECHECK_SECONDS))
        if access or (before and before.access):
            _start(lambda: self._share(digest, entry), 0)  # No request waits for this.
        return entry

    def _keep(self, digest: bytes, entry: _Entry) -> _Entry:
        """Of two checks, the later one holds, whichever is answered first."""
        with self._lock:
            other = self._entries.pop(digest, entry)
            self._entries[digest] = kept = other if other.checked_at > entry.checked_at else entry
            if len(self._entries) > MAX_KEYS:
                del self._entries[next(iter(self._entries))]
        return kept

    def _share(self, digest: bytes, entry: _Entry) -> None:
        if cache := self._cache():
            verdict = json.dumps(entry.access and asdict(entry.access))
            try:
                cache.put(digest, entry.checked_at, verdict, TRUST_SECONDS, seconds=1)
            except CacheUnavailable as error:
                log_failure("share key", error)

    def _borrow(self, digest: bytes, deadline: Deadline) -> _Entry | None:
        """Another process's check. A hung database slows every request, which is just when Lambda adds processes."""
        if time() < self._borrow_from or not (cache := self._cache()):
            return None
        try:
            shared = cache.get(digest, deadline.left(at_most=CACHE_SECONDS))
        except CacheUnavailable as error:
            log_failure("borrow key", error)
            shared = None
        if shared is None or time() >= shared[0] + TRUST_SECONDS:
            self._borrow_from = time() + 1  # Made-up keys must not use up the cache's quota.
            return None
        fields = json.loads(shared[1])
        return self._keep(digest, _Entry(fields and Access(**fields), shared[0], time() + RETRY_SECONDS))


def _start(call: Callable[[], T], seconds: float) -> Pending[T]:
    return Pending(call, seconds, DatabaseUnavailable, "The database")
