"""Page through a scope's memories, messages and threads, or find one memory."""

import uuid

from threadkeep.api.answers import Memory, MemoryPage, MessagePage, ThreadPage
from threadkeep.api.fields import Json, Name
from threadkeep.api.requests import MemoriesQuery, MessagesQuery, PageQuery
from threadkeep.domain.access import Access
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.time_budgets import QUEUE_SECONDS
from threadkeep.errors import NotFound
from threadkeep.services import Services
from threadkeep.usecases.admin.paging import END, Serial, decode_cursor, page


def memory_rows(
    services: Services, conversation: Conversation, *, limit: int, with_history: bool = False, before: int = END
) -> list[Json]:
    rows: list[Json] = services.db.call(
        "list_memories",
        seconds=conversation.deadline.left(keep=QUEUE_SECONDS),
        scope=conversation.scope.digest,
        all=with_history,
        before=before,
        limit=limit,
    )
    return rows


def list_memories(services: Services, conversation: Conversation, query: MemoriesQuery) -> MemoryPage:
    before = decode_cursor(query.cursor, Serial, END)
    rows = memory_rows(services, conversation, limit=query.limit + 1, with_history=query.status == "all", before=before)
    memories, cursor = page(rows, query.limit)
    return MemoryPage(memories=memories, cursor=cursor)


def list_messages(services: Services, conversation: Conversation, query: MessagesQuery) -> MessagePage:
    place, seq = decode_cursor(query.cursor, tuple[Serial, Serial], (END, END))
    rows = services.db.call(
        "list_messages",
        seconds=conversation.deadline.left(),
        scope=conversation.scope.digest,
        thread=query.thread,
        place=place,
        seq=seq,
        limit=query.limit + 1,
    )
    messages, cursor = page(rows, query.limit)
    return MessagePage(messages=messages, cursor=cursor)


def list_threads(services: Services, conversation: Conversation, query: PageQuery) -> ThreadPage:
    rows = services.db.call(
        "list_threads",
        seconds=conversation.deadline.left(),
        scope=conversation.scope.digest,
        after=decode_cursor(query.cursor, Name, None),
        limit=query.limit + 1,
    )
    threads, cursor = page(rows, query.limit)
    return ThreadPage(threads=threads, cursor=cursor)


def find_memory(
    services: Services, access: Access, memory_id: str, scope: str | None, *, write: bool
) -> tuple[Scope, Memory]:
    """A memory and its scope. One that the key does not reach, or that is not in the `scope` named, does not exist."""
    if write:
        access.require_write()
    missing = NotFound("id: no memory has this id. List them with GET /v1/memories.")
    try:
        memory_id = str(uuid.UUID(memory_id))
    except ValueError:
        raise missing from None
    found = services.db.call("find_memory", tenant=access.tenant, id=memory_id)
    if found is None or not access.allows(found["scope"]) or scope not in (None, found["scope"]):
        raise missing
    return access.scope(found["scope"], write=write), Memory.model_validate(found["memory"])
