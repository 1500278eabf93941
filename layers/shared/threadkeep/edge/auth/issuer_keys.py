"""The issuer's keys as this process knows them, through rotations and outages."""

import hashlib
from functools import lru_cache
from time import time  # The wall clock, which also runs while the process is frozen.

from jwt import PyJWK

from threadkeep.adapters.issuer import fetch_key_set, signing_keys
from threadkeep.domain.time_budgets import CACHE_SECONDS, FIRST_ISSUER_SECONDS, ISSUER_SECONDS, KEY_CHECK_SECONDS
from threadkeep.edge.auth.keyring import open_key_cache
from threadkeep.errors import IssuerUnavailable
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services
from threadkeep.usecases.outages import Outages

REFRESH_SECONDS = 60  # So a withdrawn key stops working within a minute.
RETRY_SECONDS = 5  # Between the fetches that unknown key ids cause, and after one that failed.
FETCHES_AT_ONCE = 3  # Of the first kind, so that a stale token does not keep a new key out.
TRUST_SECONDS = 24 * 3600  # While the issuer is down.
SHARE_SECONDS = 3600  # Keys that have not changed are saved again this often.


class IssuerKeys:
    def __init__(self, services: Services, issuer: str) -> None:
        self._issuer, self._store, self._cache = issuer, services.store.users, open_key_cache(services)
        self._cache_name = hashlib.sha256(f"issuer {issuer}".encode()).digest()
        self._key_set = ""
        self._keys: dict[str | None, PyJWK] = {}
        self._fetched_at = self._refresh_at = self._seek_at = self._share_at = 0.0
        self._failure: IssuerUnavailable | None = None  # Of the last fetch.

    def key(self, key_id: str | None) -> PyJWK | None:
        """The key with this id, or None if the issuer has none. Raises `IssuerUnavailable` if that cannot be known."""
        if time() >= self._refresh_at:
            self._refresh(key_id)
        elif key_id not in self._keys and time() >= self._seek_at and not self._failure:
            self._refresh(key_id)  # It may have been rotated in.
        key = self._trusted(key_id)
        if key is None and self._failure:
            message = f"This token could not be checked. {self._failure.message} Try again."
            raise IssuerUnavailable(message, retry_after=RETRY_SECONDS)
        return key

    def _trusted(self, key_id: str | None) -> PyJWK | None:
        return self._keys.get(key_id) if time() < self._fetched_at + TRUST_SECONDS else None

    def _refresh(self, key_id: str | None) -> None:
        asked_at = time()
        try:
            key_set = fetch_key_set(self._issuer, ISSUER_SECONDS if self._trusted(key_id) else FIRST_ISSUER_SECONDS)
        except IssuerUnavailable as error:
            log_failure("fetch the issuer's keys", error)
            self._borrow()
            self._failure, self._refresh_at = error, time() + RETRY_SECONDS
            return
        if key_set != self._key_set:
            self._share_at = 0
        self._keep(asked_at, key_set)
        self._failure, self._refresh_at = None, asked_at + REFRESH_SECONDS
        if key_id not in self._keys:
            self._seek_at = max(self._seek_at, time() - (FETCHES_AT_ONCE - 1) * RETRY_SECONDS) + RETRY_SECONDS
        if time() >= self._share_at:
            self._share()

    def _keep(self, fetched_at: float, key_set: str) -> None:
        self._fetched_at, self._key_set, self._keys = fetched_at, key_set, signing_keys(key_set)

    def _share(self) -> None:
        """Saves the keys in Postgres and in the cache, since Supabase's Auth and its Postgres can be down together."""
        outages = Outages()
        with outages.tolerated("save the issuer's keys"):
            self._store.save_issuer_keys(self._issuer, self._fetched_at, self._key_set, seconds=KEY_CHECK_SECONDS)
        if self._cache:
            with outages.tolerated("cache the issuer's keys"):
                self._cache.put(self._cache_name, self._fetched_at, self._key_set, TRUST_SECONDS, CACHE_SECONDS)
        if not outages.names():
            self._share_at = time() + SHARE_SECONDS

    def _borrow(self) -> None:
        """Takes another process's fetch if it is later than ours: it may have a new key, or lack a withdrawn one."""
        copies, outages = [], Outages()
        with outages.tolerated("read the issuer's saved keys"):
            copies.append(self._store.read_issuer_keys(self._issuer, seconds=KEY_CHECK_SECONDS))
        if self._cache:
            with outages.tolerated("read the issuer's cached keys"):
                copies.append(self._cache.get(self._cache_name, CACHE_SECONDS))
        for fetched_at, key_set in filter(None, copies):
            if fetched_at > self._fetched_at:
                self._keep(fetched_at, key_set)


@lru_cache(maxsize=1)
def issuer_keys_of(services: Services, issuer: str) -> IssuerKeys:
    """The process's keys of this issuer. New services start without any."""
    return IssuerKeys(services, issuer)
