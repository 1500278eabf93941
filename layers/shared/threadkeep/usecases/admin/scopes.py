"""List and configure scopes, report their backlog and start its extraction."""

from threadkeep.api.answers import Flushed, ScopeInfo, ScopePage, Status
from threadkeep.api.requests import ScopeChange, ScopesQuery
from threadkeep.domain.access import Access
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.time_budgets import BACKGROUND_CALL_SECONDS
from threadkeep.runtime.usage import Counts
from threadkeep.services import Services
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.admin.paging import NAME_CURSORS
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


def list_scopes(services: Services, access: Access, query: ScopesQuery) -> ScopePage:
    if (prefix := access.common_prefix(query.prefix)) is None:
        return ScopePage(scopes=[], cursor=None)
    scopes = access.scopes(query.scope)._replace(prefix=prefix)
    page = services.store.scopes.list_scopes(
        scopes, contains=query.contains, after=NAME_CURSORS.decode(query.cursor), limit=query.limit
    )
    return ScopePage(scopes=page.rows, cursor=NAME_CURSORS.encode(page.continues_from))


def status(services: Services, access: Access, scope: str | None) -> Status:
    """The counts and the backlog of one scope, or of all that the key reaches. The owner also sees the usage."""
    found = services.store.scopes.status(
        access.scopes(scope), embedding=services.embedding_label, extraction=services.model is not None
    )
    if scope is not None:
        found.settings = services.store.scopes.scope_settings(access.scope(scope, write=False))
    if access.is_root:
        found.usage = services.store.usage.recent_usage()
        for used in found.usage:
            used.dollars = Counts(**used.model_dump(include=set(Counts._fields))).dollars(used.model)
    return found


def configure_scope(services: Services, conversation: Conversation, change: ScopeChange) -> ScopeInfo:
    scope = conversation.scope
    result = services.store.scopes.configure_scope(
        scope, shared=change.shared, learn=change.learn, at=conversation.accepted_at
    )
    caching.purge(services, scope, result.purge_version, Outages())
    return result.info


def flush(services: Services, conversation: Conversation, imported: bool, reread: bool) -> Flushed:
    """Starts extracting the scope's messages now, without waiting for its threads to go quiet."""
    if reread:
        services.store.extraction.start_rereading(conversation.scope, seconds=conversation.deadline.left())
    result = services.store.scopes.flush(conversation.scope, imported=imported)
    if result.scope_id is not None:
        learn_jobs.wait_until_sent(learn_jobs.send(services, result.scope_id, BACKGROUND_CALL_SECONDS), Outages())
    return Flushed(messages=result.due_messages)
