"""Page through a scope's memories, changes, messages and threads, or find one memory and its versions."""

import uuid
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime

from threadkeep.api.answers import ChangePage, DeletionPreview, Memory, MemoryPage, MessagePage, ThreadPage
from threadkeep.api.requests import ChangesQuery, DeletionQuery, MemoriesQuery, MessagesQuery, PageQuery
from threadkeep.domain.access import Access
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.limits import PREVIEWED_MESSAGES
from threadkeep.domain.time_budgets import QUEUE_SECONDS
from threadkeep.errors import InvalidInput, NotFound
from threadkeep.search.words import term_ids
from threadkeep.services import Services
from threadkeep.store.history import NO_CHANGES, ChangePosition, MessagePosition, TimePosition
from threadkeep.usecases.admin.paging import NAME_CURSORS, Cursors, Serial
from threadkeep.usecases.commands.holders import add_missing_terms

_MEMORY_CURSORS = Cursors[int](Serial)
_MESSAGE_CURSORS = Cursors[MessagePosition](tuple[Serial, Serial])
_TIME_CURSORS = Cursors[TimePosition](tuple[AwareDatetime, Serial])
_CHANGE_CURSORS = Cursors[ChangePosition](tuple[Serial, Serial])
_EPOCH = datetime.fromtimestamp(0, UTC)
_END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_NO_SUCH_MEMORY = "id: no memory has this id. List them with GET /v1/memories."


def list_memories(services: Services, conversation: Conversation, query: MemoriesQuery) -> MemoryPage:
    page = services.store.history.list_memories(
        conversation.scope,
        query,
        before=_MEMORY_CURSORS.decode(query.cursor),
        limit=query.limit,
        seconds=conversation.deadline.left(keep=QUEUE_SECONDS),
    )
    return MemoryPage(memories=page.rows, cursor=_MEMORY_CURSORS.encode(page.continues_from))


def list_versions(services: Services, conversation: Conversation, memory_id: str, query: PageQuery) -> MemoryPage:
    """A memory's history, oldest first. The id may be that of any of its versions."""
    page = services.store.history.list_versions(
        conversation.scope,
        _as_uuid(memory_id),
        skip=_MEMORY_CURSORS.decode(query.cursor) or 0,
        limit=query.limit,
        seconds=conversation.deadline.left(),
    )
    if page is None:
        raise NotFound(_NO_SUCH_MEMORY)
    return MemoryPage(memories=page.rows, cursor=_MEMORY_CURSORS.encode(page.continues_from))


def list_changes(services: Services, conversation: Conversation, query: ChangesQuery) -> ChangePage:
    """What a copy of the scope's memories needs to catch up."""
    start = (max(0, (query.since - _EPOCH) // timedelta.resolution), 0) if query.since else NO_CHANGES
    found = services.store.history.list_changes(
        conversation.scope,
        after=_CHANGE_CURSORS.decode(query.cursor) or start,
        limit=query.limit,
        seconds=conversation.deadline.left(),
    )
    resume = _CHANGE_CURSORS.encode(found.reached)
    cursor = resume if found.page.continues_from else None
    return ChangePage(reset=found.reset, changes=found.page.rows, cursor=cursor, resume=resume)


def list_messages(services: Services, conversation: Conversation, query: MessagesQuery) -> MessagePage:
    """A page of history: the newest, those around one message, or those that a search finds."""
    if query.query is not None or query.before is not None:
        return _search_messages(services, conversation, query)
    store, scope, deadline = services.store.history, conversation.scope, conversation.deadline
    start = _MESSAGE_CURSORS.decode(query.cursor)
    if query.around is not None and start is None:
        start = store.position_around(
            scope, query.thread, query.around, newer=query.limit // 2, seconds=deadline.left()
        )
        if start is None:
            raise NotFound("around: no message here has this id. It may have been deleted.")
    page = store.list_messages(scope, query.thread, before=start, limit=query.limit, seconds=deadline.left())
    return MessagePage(messages=page.rows, cursor=_MESSAGE_CURSORS.encode(page.continues_from))


def _search_messages(services: Services, conversation: Conversation, query: MessagesQuery) -> MessagePage:
    if query.around is not None:
        raise InvalidInput("around: cannot be combined with `query` or `before`. Send it alone.")
    terms = term_ids(query.query or "")
    if query.query and not terms:
        raise InvalidInput("query: has only signs, or words too common to be searched. Add a more telling word.")
    scope, deadline = conversation.scope, conversation.deadline
    start = _TIME_CURSORS.decode(query.cursor) or (query.before or _END_OF_TIME, 0)
    while True:
        page = services.store.history.search_messages(
            scope, query.thread, terms, before=start, limit=query.limit, seconds=deadline.left()
        )
        if page is not None:
            return MessagePage(messages=page.rows, cursor=_TIME_CURSORS.encode(page.continues_from))
        add_missing_terms(services, scope, deadline)


def preview_deletion(services: Services, conversation: Conversation, query: DeletionQuery) -> DeletionPreview:
    if (query.id is None) == (query.thread is None):
        raise InvalidInput("id: send either a message's `id` or a `thread`.")
    preview = services.store.history.preview_deletion(
        conversation.scope,
        message_id=query.id,
        thread=query.thread,
        limit=PREVIEWED_MESSAGES,
        seconds=conversation.deadline.left(),
    )
    if preview is None:
        raise NotFound(f"{'id' if query.id else 'thread'}: this scope has none such. It may have been deleted.")
    return preview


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
    found = services.store.history.find_memory(access.tenant, _as_uuid(memory_id))
    if found is None or not access.allows(found.scope_name) or scope not in (None, found.scope_name):
        raise NotFound(_NO_SUCH_MEMORY)
    return access.scope(found.scope_name, write=write), found.memory


def _as_uuid(memory_id: str) -> str:
    try:
        return str(uuid.UUID(memory_id))
    except ValueError:
        raise NotFound(_NO_SUCH_MEMORY) from None
