"""List and configure scopes, and see to their backlog."""

from threadkeep.api.answers import Flushed, ScopeInfo, ScopePage, Status
from threadkeep.api.fields import Name
from threadkeep.api.requests import ScopeChange, ScopesQuery
from threadkeep.domain.access import Access
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.time_budgets import BACKGROUND_CALL_SECONDS
from threadkeep.services import Services
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.admin.paging import decode_cursor, page
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


def list_scopes(services: Services, access: Access, query: ScopesQuery) -> ScopePage:
    shorter, longer = sorted([access.prefix, query.prefix], key=len)
    if not longer.startswith(shorter):
        return ScopePage(scopes=[], cursor=None)
    rows = services.db.call(
        "list_scopes",
        tenant=access.tenant,
        name=_one_scope(access, query.scope),
        prefix=longer,
        after=decode_cursor(query.cursor, Name, None),
        limit=query.limit + 1,
    )
    scopes, cursor = page(rows, query.limit)
    return ScopePage(scopes=scopes, cursor=cursor)


def status(services: Services, access: Access, scope: str | None) -> Status:
    row = services.db.call(
        "status",
        tenant=access.tenant,
        name=_one_scope(access, scope),
        prefix=access.prefix,
        embedding=services.embedding_label,
        extraction=services.model is not None,
    )
    return Status.model_validate(row)


def _one_scope(access: Access, name: str | None) -> str | None:
    return access.only_scope if name is None else access.scope(name, write=False).name


def configure_scope(services: Services, conversation: Conversation, change: ScopeChange) -> ScopeInfo:
    scope = conversation.scope
    result = services.db.call(
        "configure_scope", scope=scope.row(), shared=change.shared, learn=change.learn, at=conversation.accepted_at
    )
    caching.purge(services, scope, result["purge"], Outages())
    return ScopeInfo.model_validate(result["scope"])


def flush(services: Services, conversation: Conversation, imported: bool) -> Flushed:
    result = services.db.call("flush", scope=conversation.scope.digest, imported=imported)
    if result["scope_id"] is not None:
        learn_jobs.wait_until_sent(learn_jobs.send(services, result["scope_id"], BACKGROUND_CALL_SECONDS), Outages())
    return Flushed(messages=result["messages"])
