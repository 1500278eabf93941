"""What the store answers when messages and memories are written or deleted.

A `purge_version` is the scope's version after the change: whatever the cache holds from before it must go.
"""

from typing import NamedTuple

from threadkeep.api.answers import Memory
from threadkeep.domain.snapshot import Snapshot


class WorkLeft(NamedTuple):
    """What a write leaves for the worker to do."""

    scope_id: int
    to_embed: bool
    embedding_is_behind: bool  # Many of the scope's passages were already waiting for vectors.
    to_extract: bool


class SnapshotUpdate(NamedTuple):
    """What to change in a snapshot, beside adding the turn, when nothing else was written since it was taken."""

    version: int
    shared: bool
    window_size: int


class StoredTurn(NamedTuple):
    new_messages: int
    work: WorkLeft
    snapshot: Snapshot | SnapshotUpdate | None  # None unless the caller gave the version of its own.
    first_answer: str | None  # Comes with a whole snapshot. Of two requests with one id, the first one's answer stands.


class SavedNote(NamedTuple):
    scope_id: int
    memory: Memory


class UpdatedMemory(NamedTuple):
    scope_id: int
    memory: Memory
    purge_version: int


class DeletedMessages(NamedTuple):
    found: int  # How many of the ids the scope had.
    purge_version: int


class ClearedPart(NamedTuple):
    was_last: bool
    purge_version: int | None  # None if nothing was left to delete.


class DeletedThread(NamedTuple):
    scope_id: int  # 0 if the scope does not exist.
    messages: int
    first_part: ClearedPart


class ErasedScope(NamedTuple):
    messages: int
    memories: int
    uncleared: list[int]  # The ids of the erased scopes of this name whose rows are still to be deleted, newest first.
    purge_version: int


class MessageText(NamedTuple):
    """A stored message whose terms have yet to be worked out."""

    scope_id: int
    seq: int
    content: str


class MessageTerms(NamedTuple):
    scope_id: int
    seq: int
    terms: list[int]
