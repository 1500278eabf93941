"""Keep one memory for a person whom the platform names now in one way, now in another."""

from dataclasses import replace
from datetime import UTC, datetime

from threadkeep.access import Access
from threadkeep.deadline import Deadline
from threadkeep.errors import ThreadkeepError
from threadkeep.models import DEFAULT_TENANT, Scope, now
from threadkeep.platforms.events import ChatEvent
from threadkeep.records import ExportQuery, ImportRequest, MemoryRecord, MessageRecord
from threadkeep.services import Services
from threadkeep.store.chat import QUERY_SECONDS
from threadkeep.telemetry import log_failure
from threadkeep.usecases import forgetting
from threadkeep.usecases.exporting import export_page
from threadkeep.usecases.importing import import_page
from threadkeep.usecases.outages import Outages

_MERGE_SECONDS = 15


def resolve_alias(services: Services, event: ChatEvent) -> ChatEvent:
    """Gives an event that names only the alias its own scope and sender, if they are known."""
    name = services.db.call("scope_with_alias", seconds=QUERY_SECONDS, alias=_alias(event).digest)
    return replace(event, scope=name, sender=f"{event.platform}:{name.rpartition(':')[2]}") if name else event


def link_alias(services: Services, event: ChatEvent, deadline: Deadline) -> bool:
    """Also brings over what was stored under the alias. False while the person has no scope yet."""
    found = services.db.call(
        "link_chat_alias",
        seconds=QUERY_SECONDS,
        alias=_alias(event).digest,
        scope=Scope(DEFAULT_TENANT, event.scope).row(),
        alias_author=event.sender_alias,
        author=event.sender,
    )
    forgetting.purge_cache(services, _alias(event), found["purge"], Outages())
    if found["split"]:
        try:
            with deadline.paused():
                _merge(services, event)
        except ThreadkeepError as error:  # The next message tries again.
            log_failure("merge scopes", error, event=event.key)
    return bool(found["linked"])


def _alias(event: ChatEvent) -> Scope:
    return Scope(DEFAULT_TENANT, event.scope_alias)


def _merge(services: Services, event: ChatEvent) -> None:
    deadline, cursor = Deadline(_MERGE_SECONDS), None
    while True:
        query = ExportQuery(scope=event.scope_alias, cursor=cursor)
        page = export_page(services, Access(), query, now(), deadline.left())
        for record in page.records:
            if isinstance(record, MessageRecord | MemoryRecord) and record.author == event.sender_alias:
                record.author = event.sender
        copy = ImportRequest(**dict(page), scope=event.scope)
        import_page(services, Access(), copy, now(), deadline)
        if (cursor := page.cursor) is None:
            break
    # Turns that still wait on the queue stay good, and are brought over later.
    forgetting.erase(services, _alias(event), deadline, Outages(), at=datetime.fromtimestamp(0, UTC))
