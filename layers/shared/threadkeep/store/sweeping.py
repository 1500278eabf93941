"""What the passing of time, or a lost job, has left to do."""

from collections.abc import Sequence
from typing import NamedTuple

from threadkeep.api.fields import Json
from threadkeep.store.subject import Subject


class CachePurge(NamedTuple):
    """A scope whose cached copies, up to this version, have yet to be removed."""

    digest: bytes
    version: int


class LeftToDo(NamedTuple):
    purges: list[CachePurge]
    erased_scope_ids: list[int]  # Their rows are not all deleted yet.
    any_scope_behind: bool
    backlog_age_seconds: float


class SweepingStore(Subject):
    def sweep(self, *, quiet_seconds: float, extraction: bool, embedding: str | None) -> LeftToDo:
        """Makes quiet threads due for extraction, drops expired rows, and reports what the caller must finish."""
        left = self._db.call("sweep", quiet_seconds=float(quiet_seconds), extraction=extraction, embedding=embedding)
        return LeftToDo(_purges(left["purges"]), left["erased"], left["behind"], left["backlog_age_seconds"])

    def scopes_behind(self, *, extraction: bool, embedding: str | None, limit: int) -> list[int]:
        """The ids of scopes with work waiting, chosen at random."""
        ids: list[int] = self._db.call("scopes_behind", extraction=extraction, embedding=embedding, limit=limit)
        return ids

    def pending_purges(self) -> list[CachePurge]:
        """The oldest of the purges that are still to do."""
        return _purges(self._db.call("pending_purges"))

    def settle_purges(self, done: Sequence[CachePurge]) -> list[CachePurge]:
        """Marks these purges as done, and returns the next ones."""
        rows = [{"digest": purge.digest.hex(), "version": purge.version} for purge in done]
        return _purges(self._db.call("settle_purges", purges=rows))

    def expire_oldest(self, days: float) -> bool:
        """Deletes one batch of what is older than this. False if nothing is."""
        return bool(self._db.call("expire_oldest", days=float(days)))


def _purges(rows: Sequence[Json]) -> list[CachePurge]:
    return [CachePurge(bytes.fromhex(row["digest"]), row["version"]) for row in rows]
