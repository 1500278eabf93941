"""Trace an event that names only a direct message's channel, as Slack's deletions may, to the person's scope."""

from dataclasses import replace

from threadkeep.api.fields import DEFAULT_TENANT
from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.domain.conversation import Scope
from threadkeep.services import Services
from threadkeep.store.chat import QUERY_SECONDS
from threadkeep.usecases.outages import Outages


def resolve_alias(services: Services, event: ChatEvent) -> ChatEvent:
    """The event with its own scope, if that is known."""
    name = services.db.call("scope_with_alias", seconds=QUERY_SECONDS, alias=_digest(event.scope_alias))
    return replace(event, scope=name) if name else event


def link_alias(services: Services, event: ChatEvent) -> None:
    """If this fails, the person's next message does it."""
    with Outages().tolerated("link alias"):
        services.db.call(
            "link_chat_alias", seconds=QUERY_SECONDS, alias=_digest(event.scope_alias), scope=_digest(event.scope)
        )


def _digest(name: str) -> bytes:
    return Scope(DEFAULT_TENANT, name).digest
