"""Page through a scope's memories, messages and threads, or find one memory."""

import uuid

from threadkeep.api.answers import Memory, MemoryPage, MessagePage, ThreadPage
from threadkeep.api.requests import MemoriesQuery, MessagesQuery, PageQuery
from threadkeep.domain.access import Access
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.time_budgets import QUEUE_SECONDS
from threadkeep.errors import NotFound
from threadkeep.services import Services
from threadkeep.store.history import MessagePosition
from threadkeep.usecases.admin.paging import NAME_CURSORS, Cursors, Serial

_MEMORY_CURSORS = Cursors[int](Serial)
_MESSAGE_CURSORS = Cursors[MessagePosition](tuple[Serial, Serial])


def list_memories(services: Services, conversation: Conversation, query: MemoriesQuery) -> MemoryPage:
    page = services.store.history.list_memories(
        conversation.scope,
        with_replaced=query.status == "all",
        before=_MEMORY_CURSORS.decode(query.cursor),
        limit=query.limit,
        seconds=conversation.deadline.left(keep=QUEUE_SECONDS),
    )
    return MemoryPage(memories=page.rows, cursor=_MEMORY_CURSORS.encode(page.continues_from))


def list_messages(services: Services, conversation: Conversation, query: MessagesQuery) -> MessagePage:
    page = services.store.history.list_messages(
        conversation.scope,
        query.thread,
        before=_MESSAGE_CURSORS.decode(query.cursor),
        limit=query.limit,
        seconds=conversation.deadline.left(),
    )
    return MessagePage(messages=page.rows, cursor=_MESSAGE_CURSORS.encode(page.continues_from))


def list_threads(services: Services, conversation: Conversation, query: PageQuery) -> ThreadPage:
    page = services.store.history.list_threads(
        conversation.scope,
        after=NAME_CURSORS.decode(query.cursor),
        limit=query.limit,
        seconds=conversation.deadline.left(),
    )
    return ThreadPage(threads=page.rows, cursor=NAME_CURSORS.encode(page.continues_from))


def find_memory(
    services: Services, access: Access, memory_id: str, scope: str | None, *, write: bool
) -> tuple[Scope, Memory]:
    """A memory and its scope. One that the key does not reach, or that is not in the `scope` named, is not found."""
    if write:
        access.require_write()
    missing = NotFound("id: no memory has this id. List them with GET /v1/memories.")
    try:
        memory_id = str(uuid.UUID(memory_id))
    except ValueError:
        raise missing from None
    found = services.store.history.find_memory(access.tenant, memory_id)
    if found is None or not access.allows(found.scope_name) or scope not in (None, found.scope_name):
        raise missing
    return access.scope(found.scope_name, write=write), found.memory
