"""The keys that have been looked up, so that a request rarely waits for the database to admit it."""

import json
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from time import time  # The wall clock, which also runs while the process is frozen.
from typing import TYPE_CHECKING, TypeVar

from threadkeep.domain.access import Access
from threadkeep.domain.key_format import KEY, digest_of, is_signed
from threadkeep.domain.time_budgets import CACHE_SECONDS, KEY_CHECK_SECONDS, STORING_SECONDS
from threadkeep.errors import CacheUnavailable, DatabaseUnavailable
from threadkeep.runtime import variables
from threadkeep.runtime.deadline import Deadline, Pending
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services

if TYPE_CHECKING:
    from threadkeep.adapters.key_cache import KeyCache
    from threadkeep.store.keys import KeysStore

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
    def __init__(self, store: "KeysStore", key_cache: Callable[[], "KeyCache | None"]) -> None:
        self._store = store
        self._cache = key_cache
        self._entries: dict[bytes, _Entry] = {}
        self._lock = threading.Lock()
        self._signing_secret: str | None = None
        self._secret_trusted_until = 0.0
        self._borrow_from = 0.0

    def access_of(self, key: str, deadline: Deadline) -> Access | None:
        """What the key may do, or None if it is not valid."""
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
        """Stops accepting a key that was just revoked, and records that in the cache."""
        self._share(digest, self._keep(digest, _Entry(None, time(), time() + RECHECK_SECONDS)))

    def _is_made_up(self, key: str) -> bool:
        if self._signing_secret is None or is_signed(key, self._signing_secret):
            return False
        if time() < self._secret_trusted_until:
            return True
        # One such key a minute is looked up, in case the database, and so its secret, has been replaced.
        self._secret_trusted_until = time() + RECHECK_SECONDS
        return False

    def _check(self, digest: bytes, known: _Entry | None, deadline: Deadline) -> _Entry:
        """Asks the database. If the request stops waiting for it, its answer still counts for the requests after."""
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
        access, self._signing_secret = self._store.find_key(digest, seconds=RETRY_SECONDS)
        self._secret_trusted_until = asked_at + RECHECK_SECONDS
        entry = self._keep(digest, _Entry(access, asked_at, asked_at + RECHECK_SECONDS))
        if access or (before and before.access):
            _start(lambda: self._share(digest, entry), 0)  # No request waits for this.
        return entry

    def _keep(self, digest: bytes, entry: _Entry) -> _Entry:
        """Remembers a check. Of two, the later one holds, whichever is answered first."""
        with self._lock:
            other = self._entries.pop(digest, entry)
            self._entries[digest] = kept = other if other.checked_at > entry.checked_at else entry
            if len(self._entries) > MAX_KEYS:
                del self._entries[next(iter(self._entries))]
        return kept

    def _share(self, digest: bytes, entry: _Entry) -> None:
        if key_cache := self._cache():
            verdict = json.dumps(entry.access and asdict(entry.access))
            try:
                key_cache.put(digest, entry.checked_at, verdict, TRUST_SECONDS, seconds=1)
            except CacheUnavailable as error:
                log_failure("share key", error)

    def _borrow(self, digest: bytes, deadline: Deadline) -> _Entry | None:
        """Reads another process's check from the cache.

        A hung database slows every request, which is just when Lambda adds processes that know no key yet.
        """
        if time() < self._borrow_from or not (key_cache := self._cache()):
            return None
        try:
            shared = key_cache.get(digest, deadline.left(at_most=CACHE_SECONDS))
        except CacheUnavailable as error:
            log_failure("borrow key", error)
            shared = None
        if shared is None or time() >= shared[0] + TRUST_SECONDS:
            self._borrow_from = time() + 1  # Made-up keys must not use up the cache's quota.
            return None
        fields = json.loads(shared[1])
        return self._keep(digest, _Entry(fields and Access(**fields), shared[0], time() + RETRY_SECONDS))


@lru_cache(maxsize=1)
def keyring_of(services: Services) -> Keyring:
    """The process's keyring. New services, as after a secret was rotated, get an empty one."""
    return Keyring(services.store.keys, cache(lambda: open_key_cache(services)))


def open_key_cache(services: Services) -> "KeyCache | None":
    """The checks that processes share, or None if there is no cache."""
    if not (url := variables.REDIS_URL.value()):
        return None
    from threadkeep.adapters.key_cache import KeyCache

    token, root_key = variables.REDIS_TOKEN.value(), variables.ROOT_KEY.required()
    return KeyCache(url, token or "", services.store.identity(), root_key)


def _start(call: Callable[[], T], seconds: float) -> Pending[T]:
    return Pending(call, seconds, DatabaseUnavailable, "The database")
