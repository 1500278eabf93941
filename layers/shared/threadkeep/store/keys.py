"""API keys, by their hashes."""

from typing import NamedTuple

from threadkeep.api.keys import KeyInfo, KeyRequest
from threadkeep.domain.access import Access
from threadkeep.store.pages import Page, read_page
from threadkeep.store.subject import Subject


class KeyLookup(NamedTuple):
    access: Access | None  # None if the key was revoked, or never issued.
    signing_secret: str


class KeysStore(Subject):
    def find_key(self, digest: bytes, *, seconds: float) -> KeyLookup:
        found = self._db.call("find_key", seconds=seconds, digest=digest)
        access = (key := found["key"]) and Access(
            key_id=key["id"],
            tenant=key["tenant"],
            read_only=key["read_only"],
            only_scope=key["scope"],
            prefix=key["prefix"] or "",
        )
        return KeyLookup(access, signing_secret=found["seal"])

    def read_key_seal(self) -> str:
        """The secret with which this database's keys are signed."""
        signing_secret: str = self._db.call("read_key_seal")
        return signing_secret

    def create_key(self, key_id: str, digest: bytes, wanted: KeyRequest) -> KeyInfo:
        return KeyInfo.model_validate(self._db.call("create_key", id=key_id, digest=digest, key=wanted))

    def list_keys(self, tenant: str | None, *, after: str | None, limit: int) -> Page[KeyInfo, str]:
        """The keys of one tenant or of all, revoked ones included, in the order of their ids."""
        rows = self._db.call("list_keys", tenant=tenant, after=after, limit=limit + 1)
        return read_page(rows, limit, KeyInfo.model_validate)

    def revoke_key(self, key_id: str) -> bytes | None:
        """Returns the key's hash, or None if no key has this id."""
        digest: bytes | None = self._db.call("revoke_key", id=key_id)
        return digest
