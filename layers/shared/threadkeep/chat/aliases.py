"""Trace an event that names only a direct message's channel, as Slack's deletions may, to the person's scope."""

from dataclasses import replace

from threadkeep.api.fields import DEFAULT_TENANT
from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.domain.conversation import Scope
from threadkeep.services import Services
from threadkeep.usecases.outages import Outages


def resolve_alias(services: Services, event: ChatEvent) -> ChatEvent:
    """The event with its own scope, if that is known."""
    name = services.store.chat_events.scope_with_alias(Scope(DEFAULT_TENANT, event.scope_alias))
    return replace(event, scope=name) if name else event


def link_alias(services: Services, event: ChatEvent) -> None:
    """Records which scope the event's channel belongs to. If this fails, the person's next message does it."""
    alias, scope = Scope(DEFAULT_TENANT, event.scope_alias), Scope(DEFAULT_TENANT, event.scope)
    with Outages().tolerated("link alias"):
        services.store.chat_events.link_chat_alias(alias, scope)
