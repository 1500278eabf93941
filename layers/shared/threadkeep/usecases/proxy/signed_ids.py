"""Bind the provider's response and item ids to a scope.

All tenants share one provider key, so the provider would show anyone what an id stands for. So a client gets each id
with a signature that holds only in its scope. Checking it needs no database: an outage cannot open or break a chain.
"""

import base64
import hmac
from typing import NamedTuple

from threadkeep.domain.conversation import Scope
from threadkeep.runtime import variables

_SIGNATURE_BYTES = 12


class Signed(NamedTuple):
    id: str
    note: bytes = b""  # What we need to know when the id comes back. The client can read it, but not change it.


class Signer:
    def __init__(self, scope: Scope) -> None:
        self._key = hmac.digest(variables.ROOT_KEY.required().encode(), b"provider ids\0" + scope.digest, "sha256")

    def sign(self, id: str, note: bytes = b"") -> str:
        """The id keeps its start, by which clients tell its kind."""
        ending = note + self.hash(f"id {note.hex()} {id}")[:_SIGNATURE_BYTES]
        return f"{id}_{base64.b32encode(ending).decode().rstrip('=').lower()}"

    def open(self, given: object) -> Signed | None:
        """What was signed. None unless it was signed for this scope."""
        if not isinstance(given, str):
            return None
        id, _, ending = given.rpartition("_")
        try:
            note = base64.b32decode(ending + "=" * (-len(ending) % 8), casefold=True)[:-_SIGNATURE_BYTES]
            return Signed(id, note) if hmac.compare_digest(self.sign(id, note).encode(), given.encode()) else None
        except ValueError:
            return None

    def hash(self, text: str) -> bytes:
        return hmac.digest(self._key, text.encode(errors="surrogatepass"), "sha256")
