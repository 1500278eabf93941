"""Pages of a scope's messages, memories and threads, and one memory by its id."""

from typing import NamedTuple

from threadkeep.api.answers import Memory, Message, ThreadInfo
from threadkeep.domain.conversation import Scope
from threadkeep.store.pages import END, Page, read_page
from threadkeep.store.subject import Subject

MessagePosition = tuple[int, int]  # Its place in history, then its number in the scope.


class FoundMemory(NamedTuple):
    scope_name: str
    memory: Memory


class HistoryStore(Subject):
    def list_memories(
        self, scope: Scope, *, limit: int, seconds: float, with_replaced: bool = False, before: int | None = None
    ) -> Page[Memory, int]:
        """Newest first."""
        rows = self._db.call(
            "list_memories",
            seconds=seconds,
            scope=scope.digest,
            all=with_replaced,
            before=END if before is None else before,
            limit=limit + 1,
        )
        return read_page(rows, limit, Memory.model_validate)

    def list_messages(
        self, scope: Scope, thread: str | None, *, before: MessagePosition | None, limit: int, seconds: float
    ) -> Page[Message, MessagePosition]:
        """Newest first, from one thread or from all. A page of long messages ends early."""
        place, seq = before or (END, END)
        rows = self._db.call(
            "list_messages", seconds=seconds, scope=scope.digest, thread=thread, place=place, seq=seq, limit=limit + 1
        )
        return read_page(rows, limit, Message.model_validate)

    def list_threads(self, scope: Scope, *, after: str | None, limit: int, seconds: float) -> Page[ThreadInfo, str]:
        """In the order of their names."""
        rows = self._db.call("list_threads", seconds=seconds, scope=scope.digest, after=after, limit=limit + 1)
        return read_page(rows, limit, ThreadInfo.model_validate)

    def find_memory(self, tenant: str, memory_id: str) -> FoundMemory | None:
        """Looks in all of the tenant's scopes. The id must be a UUID."""
        found = self._db.call("find_memory", tenant=tenant, id=memory_id)
        return None if found is None else FoundMemory(found["scope"], Memory.model_validate(found["memory"]))
