"""Pages of a scope's messages, memories, changes and threads, and one memory with its versions."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from threadkeep.api.answers import Change, DeletionPreview, Memory, Message, ThreadInfo
from threadkeep.api.fields import Json
from threadkeep.api.requests import MemoryFilter
from threadkeep.domain.conversation import Scope
from threadkeep.store.pages import END, Page, read_page
from threadkeep.store.subject import Subject

MessagePosition = tuple[int, int]  # Its place in history, then its number in the scope.
TimePosition = tuple[datetime, int]  # When a message was said, then its number in the scope.
ChangePosition = tuple[int, int]  # The scope's version, which is a time in microseconds, then the memory's number.
NO_CHANGES = (0, 0)


class FoundMemory(NamedTuple):
    scope_name: str
    memory: Memory


class Changes(NamedTuple):
    page: Page[Change, ChangePosition]
    reset: bool  # What changed after the position asked for is not known, so the page begins at the start.
    reached: ChangePosition


class HistoryStore(Subject):
    def list_memories(
        self, scope: Scope, wanted: MemoryFilter, *, limit: int, seconds: float, before: int | None = None
    ) -> Page[Memory, int]:
        """Newest first."""
        rows = self._db.call(
            "list_memories",
            seconds=seconds,
            scope=scope.digest,
            filter=_filter_row(wanted),
            before=END if before is None else before,
            limit=limit + 1,
        )
        return read_page(rows, limit, Memory.model_validate)

    def list_versions(
        self, scope: Scope, memory_id: str, *, skip: int, limit: int, seconds: float
    ) -> Page[Memory, int] | None:
        """All versions of a memory, oldest first. None if the scope does not have it. The id must be a UUID."""
        rows = self._db.call(
            "list_versions", seconds=seconds, scope=scope.digest, id=memory_id, skip=skip, limit=limit + 1
        )
        return None if rows is None else read_page(rows, limit, Memory.model_validate)

    def list_changes(self, scope: Scope, *, after: ChangePosition, limit: int, seconds: float) -> Changes:
        """Each memory that changed or went after the position, once, in the order of their last changes."""
        version, seq = after
        answer = self._db.call(
            "list_changes", seconds=seconds, scope=scope.digest, version=version, seq=seq, limit=limit + 1
        )
        rows = answer["changes"]
        reached = tuple(rows[:limit][-1]["position"]) if rows else NO_CHANGES if answer["reset"] else after
        return Changes(read_page(rows, limit, Change.model_validate), answer["reset"], reached)

    def list_messages(
        self, scope: Scope, thread: str | None, *, before: MessagePosition | None, limit: int, seconds: float
    ) -> Page[Message, MessagePosition]:
        """Newest first, from one thread or from all. A page of long messages ends early."""
        place, seq = before or (END, END)
        rows = self._db.call(
            "list_messages", seconds=seconds, scope=scope.digest, thread=thread, place=place, seq=seq, limit=limit + 1
        )
        return read_page(rows, limit, Message.model_validate)

    def search_messages(
        self,
        scope: Scope,
        thread: str | None,
        terms: Sequence[int],
        *,
        before: TimePosition,
        limit: int,
        seconds: float,
    ) -> Page[Message, TimePosition] | None:
        """Those that hold all the terms, the last said first. None while some messages' terms are not worked out."""
        said_at, seq = before
        rows = self._db.call(
            "search_messages",
            seconds=seconds,
            scope=scope.digest,
            thread=thread,
            terms=list(terms),
            said_at=said_at,
            seq=seq,
            limit=limit + 1,
        )
        return None if rows is None else read_page(rows, limit, Message.model_validate)

    def position_around(
        self, scope: Scope, thread: str | None, message_id: str, *, newer: int, seconds: float
    ) -> MessagePosition | None:
        """Where a page starts that has up to `newer` messages before this one. None if there is no such message."""
        found = self._db.call(
            "position_around", seconds=seconds, scope=scope.digest, thread=thread, id=message_id, newer=newer
        )
        return None if found is None else (found[0], found[1])

    def preview_deletion(
        self, scope: Scope, *, message_id: str | None, thread: str | None, limit: int, seconds: float
    ) -> DeletionPreview | None:
        """What deleting a message or a thread would do to the memories. None if the scope has none such."""
        found = self._db.call(
            "preview_deletion", seconds=seconds, scope=scope.digest, id=message_id, thread=thread, limit=limit
        )
        return None if found is None else DeletionPreview.model_validate(found)

    def list_threads(self, scope: Scope, *, after: str | None, limit: int, seconds: float) -> Page[ThreadInfo, str]:
        """In the order of their names."""
        rows = self._db.call("list_threads", seconds=seconds, scope=scope.digest, after=after, limit=limit + 1)
        return read_page(rows, limit, ThreadInfo.model_validate)

    def find_memory(self, tenant: str, memory_id: str) -> FoundMemory | None:
        """Looks in all of the tenant's scopes. The id must be a UUID."""
        found = self._db.call("find_memory", tenant=tenant, id=memory_id)
        return None if found is None else FoundMemory(found["scope"], Memory.model_validate(found["memory"]))


def _filter_row(wanted: MemoryFilter) -> Json:
    """The filter as the routine takes it. Its days are those that the period touches, by the offsets of its ends."""
    return wanted.model_dump(include={"status", "kind", "since", "before"}) | {
        "types": wanted.type,
        "first_day": wanted.since and wanted.since.date(),
        "last_day": wanted.before and (wanted.before - timedelta.resolution).date(),
    }
