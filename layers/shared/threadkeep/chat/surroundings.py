"""Find out what a person in the room would know of a message. Whatever cannot be found out is left out."""

from collections.abc import Sequence
from dataclasses import replace

from threadkeep.chat.platforms.events import ChatEvent, Quote, digest
from threadkeep.chat.platforms.outbound import Sender
from threadkeep.chat.quoting import written_out
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.limits import QUOTED_MESSAGES
from threadkeep.domain.turns import answer_id
from threadkeep.services import Services
from threadkeep.store.chat_context import ShownMessage
from threadkeep.usecases.outages import Outages


class Surroundings:
    """Asks the platform about one event, and the store for what the platform leaves out."""

    def __init__(self, services: Services, sender: Sender, scope: Scope, *, has_database: bool) -> None:
        self._store, self._sender, self._scope = services.store.chat_context, sender, scope
        self._outages, self._has_database = Outages(), has_database

    def added_to(self, conversation: Conversation, event: ChatEvent) -> tuple[Conversation, ChatEvent]:
        """The conversation with the sender's name, zone and quotes, and the event with names for its mentions."""
        profile = self._sender.profile_of(event)
        event = replace(event, text=self._sender.name_people(event.text), sender_name=profile.name)
        event = replace(event, quotes=self._quotes(event) if event.kind == "message" else ())
        conversation = replace(
            conversation,
            author_name=profile.name or None,
            timezone=self._last_zone(event) if profile.is_missing else profile.timezone,
            quoted=written_out(event, self._sender.own_id(event)),
        )
        return conversation, event

    @property
    def _may_ask_store(self) -> bool:
        return self._has_database and "database" not in self._outages

    def _last_zone(self, event: ChatEvent) -> str | None:
        if self._may_ask_store:
            with self._outages.tolerated("read last time zone"):
                return self._store.last_timezone(self._scope, event.sender)
        return None

    def _quotes(self, event: ChatEvent) -> tuple[Quote, ...]:
        if event.has_media and not event.text and not any(quote.how == "forward" for quote in event.quotes):
            return ()  # All that it says is in an attachment.
        given = [filled for quote in event.quotes for filled in self._filled(event, quote)]
        return tuple(self._sender.name_authors(self._without_forgotten([*self._thread_before(event), *given])))

    def _without_forgotten(self, quotes: list[Quote]) -> list[Quote]:
        """A forget cannot take a message out of the chat, and a reply to it must not bring it back."""
        own = [quote for quote in [*quotes[:1], *quotes[1:][-QUOTED_MESSAGES:]] if quote.sent_at]
        gone = set()
        if own and self._may_ask_store:
            with self._outages.tolerated("find forgotten quotes"):
                shown = [ShownMessage(quote.message_id, quote.sent_at, quote.text) for quote in own]
                gone = {own[place] for place in self._store.forgotten_quotes(self._scope, shown)}
        return [replace(quote, text="", is_forgotten=True) if quote in gone else quote for quote in quotes]

    def _thread_before(self, event: ChatEvent) -> Sequence[Quote]:
        if not (event.in_thread and event.addressed):
            return ()
        if event.shared and self._may_ask_store:
            with self._outages.tolerated("find thread's start"):
                if self._store.knows_thread_start(self._scope, event.thread):
                    return ()
        return self._sender.read_thread(event)

    def _filled(self, event: ChatEvent, quote: Quote) -> list[Quote]:
        """If a reply names its message by id alone: that message as it is stored, and what it quoted in turn."""
        if quote.is_bare and self._may_ask_store:
            with self._outages.tolerated("read replied message"):
                key = _post_key(event, quote.message_id)
                if found := self._store.replied_message(self._scope, quote.message_id, key):
                    name = event.sender_name if found.author == event.sender else ""
                    own = Quote("reply", found.content, found.author or self._sender.own_id(event), name, found.id)
                    return [own, Quote("forward", found.quoted, message_id=found.id)] if found.quoted else [own]
        return [quote]


def link_posts(services: Services, scope: Scope, event: ChatEvent, post_ids: Sequence[str]) -> None:
    """Records that these posts answer the event, for a platform whose replies name a post by id alone."""
    with Outages().tolerated("link posts"):
        keys = [_post_key(event, post_id) for post_id in post_ids]
        services.store.chat_context.link_chat_posts(keys, scope, answer_id(event.message_id))


def _post_key(event: ChatEvent, post_id: str) -> str:
    return digest(event.place, post_id, "post")
