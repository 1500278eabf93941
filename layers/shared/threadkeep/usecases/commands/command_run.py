"""Carry out one command: check who may give it, do it, and record it with its answer."""

from collections.abc import Sequence
from dataclasses import replace

from threadkeep.domain.conversation import Conversation
from threadkeep.domain.offers import Choice, ExchangeState, Offer
from threadkeep.domain.time_budgets import PICK_SECONDS, QUEUE_SECONDS
from threadkeep.domain.turns import IdConflict, Turn
from threadkeep.errors import DatabaseUnavailable, Forbidden
from threadkeep.services import Services
from threadkeep.text.commands import (
    Cancel,
    Command,
    Confirm,
    EraseAll,
    Forget,
    ListMemories,
    Pick,
    Remember,
    parse_command,
)
from threadkeep.usecases.commands import answers, erasing
from threadkeep.usecases.commands.forget_menu import ForgetSearch, Menu, forget_picked
from threadkeep.usecases.commands.incoming import Incoming, exchange_state
from threadkeep.usecases.commands.listing import what_is_remembered
from threadkeep.usecases.commands.outcome import CommandOutcome, Kind
from threadkeep.usecases.commands.past_answers import repeated_outcome
from threadkeep.usecases.commands.reminders import NoteRequest, save_or_queue
from threadkeep.usecases.conversation import caching, turns
from threadkeep.usecases.conversation.store_or_queue import keep_turn
from threadkeep.usecases.outages import Outages


class CommandRun:
    """One command, from its checks to the record of it in scroll-back."""

    def __init__(
        self, services: Services, conversation: Conversation, incoming: Incoming, pick_seconds: float = PICK_SECONDS
    ) -> None:
        self.services, self.conversation, self.incoming = services, conversation, incoming
        self.pick_seconds = pick_seconds
        self.deadline = conversation.deadline
        self.outages = Outages()
        self.is_writer = services.bot.may_write_shared(conversation.author)
        self.shared: bool | None = conversation.scope.shared or None  # None: not known yet.
        # "Forget the diet" is a command only if something like it is stored.
        self.may_be_chat = isinstance(incoming.command, Forget) and incoming.command.only_if_stored

    def start(self, state: ExchangeState | None = None) -> CommandOutcome | None:
        """None if the message turns out to be chat. While Postgres is down, only a note can be kept, on the queue."""
        with self.outages.tolerated("command"):
            state = state or exchange_state(self.services, self.conversation, self.incoming)
            self.shared = self.shared or state.shared
            return self._dispatch(state)
        if isinstance(self.incoming.command, Remember):
            self.shared = self.shared or self._cached_sharing()
            return self._remember(self.incoming.command.text)
        return None if self.may_be_chat else self._outcome(answers.OUT_OF_REACH, stored=False)

    def _dispatch(self, state: ExchangeState) -> CommandOutcome | None:
        if state.conflicts:
            raise IdConflict([self.incoming.id])
        if state.answer is not None:
            repeated = repeated_outcome(state)
            if repeated is None or repeated.kind is not Kind.LIST:
                return repeated
            self.may_be_chat = False  # Lists are not kept, so a repeated request gets a fresh one.
        match self.incoming.command:
            case Remember(text):
                return self._remember(text)
            case ListMemories():
                return self._list()
            case Cancel():
                return self._record(answers.CANCELLED)
            case Forget(query) if self.may_be_chat:
                return self._offer_if_stored(query)
            case _ if self.shared and not self.is_writer:
                return self._record(answers.not_a_writer(self.conversation.author))
            case EraseAll():
                return self._ask_to_erase()
            case Forget(query):
                search = ForgetSearch(self.services, self.conversation, query, self.outages)
                return self._offer(search.menu(self.pick_seconds))
            case command:
                assert state.offer is not None
                return self._follow(command, state.offer)

    def _remember(self, text: str) -> CommandOutcome:
        asked = NoteRequest.check(
            self.services, self.conversation, text, had_secret=self.incoming.had_secret, shared=bool(self.shared)
        )
        if asked.refusal:
            return self._record(asked.refusal)
        try:
            stored = save_or_queue(
                self.services, self.conversation, asked.note, self._turn(answers.NOTED), self.outages
            )
        except Forbidden:  # The scope was marked shared a moment ago.
            return self._record(answers.not_a_writer(self.conversation.author))
        if not stored:
            return self._outcome(answers.OUT_OF_REACH, stored=False)
        if "database" not in self.outages or self.is_writer or self.shared is False:
            return self._outcome(answers.NOTED, Kind.NOTED)
        return self._outcome(answers.NOTE_QUEUED, Kind.NOTE_QUEUED)

    def _list(self) -> CommandOutcome:
        memories, has_more = what_is_remembered(self.services, self.conversation)
        text = answers.memory_list(memories, has_more, self.conversation.zone)
        choices = [Choice(kind=memory.kind, id=memory.id) for memory in memories]
        return self._record(text, Kind.LIST, Offer(action="list", choices=choices) if choices else None)

    def _offer_if_stored(self, query: str) -> CommandOutcome | None:
        search = ForgetSearch(self.services, self.conversation, query, self.outages)
        if not search.matches_closely():
            return None
        self.may_be_chat = False
        if self.shared and not self.is_writer:
            return self._record(answers.not_a_writer(self.conversation.author))
        menu = search.menu(self.pick_seconds)
        return self._offer(menu) if menu.items else None

    def _offer(self, menu: Menu) -> CommandOutcome:
        if not menu.items:
            return self._record(answers.NOTHING_CLOSE)
        text = answers.forget_list(menu.items, len(menu.counted), menu.may_be_more, self.conversation.zone)
        offer, command = menu.offer(self.incoming.id), self.incoming.command
        if isinstance(command, Forget) and command != parse_command(self.incoming.text):
            offer = offer.model_copy(update={"query": command.query})
        return replace(self._record(text, Kind.MENU, offer), items=menu.items)

    def _ask_to_erase(self) -> CommandOutcome:
        if self.shared:
            return self._record(answers.SHARED_NOT_ERASED)
        return self._record(answers.CONFIRM_ERASE, Kind.CONFIRM_ERASE, Offer(action="erase"))

    def _follow(self, command: Command | None, offer: Offer) -> CommandOutcome:
        """Acts on the reply to an open offer, or asks again if the reply does not fit it."""
        if offer.action == "erase":
            if self.shared or not isinstance(command, Confirm):
                return self._ask_to_erase()
            # Not recorded: that would start the scope anew.
            erasing.erase(self.services, self.conversation.scope, self.deadline, self.outages)
            return self._outcome(answers.ERASED, Kind.ERASED)
        listed = range(1, len(offer.choices) + 1)
        numbers: Sequence[int] = listed if len(listed) == 1 else ()
        if isinstance(command, Pick):
            numbers = listed if command.everything else command.numbers
        if not numbers or not set(numbers) <= set(listed):
            if offer.action == "list":
                return self._record(answers.pick_from_list(len(listed)), offer=offer)
            return self._record(answers.pick_again(len(listed), len(offer.counted)), offer=offer)
        everything = isinstance(command, Pick) and command.everything
        count = forget_picked(self.services, self.conversation, offer, None if everything else numbers, self.outages)
        # A list stays open, so that "forget 1" can be followed by "forget 3".
        still_open = offer if offer.action == "list" else None
        return self._record(answers.FORGOTTEN if count else answers.ALREADY_GONE, Kind.FORGOTTEN, still_open)

    def _record(self, reply: str, kind: Kind = Kind.NOTHING_DONE, offer: Offer | None = None) -> CommandOutcome:
        """Keeps the command and its answer in scroll-back, and opens the offer. The queue cannot carry an offer."""
        turn = self._turn(answers.LIST_NOT_KEPT if kind in (Kind.LIST, Kind.MENU) else reply, offer)
        needs_offer = offer is not None and kind is not Kind.FORGOTTEN
        kept = keep_turn(self.services, self.conversation, turn, self.outages, may_queue=not needs_offer)
        if kept.result:
            return replace(self._outcome(reply, kind), offer=offer)
        if needs_offer:
            raise DatabaseUnavailable("The list could not be saved, so nothing could be picked from it.")
        return self._outcome(reply, kind, stored=kept.queued)

    def _turn(self, answer: str, offer: Offer | None = None) -> Turn:
        own_words = replace(self.conversation, quoted=None)  # No prompt shows a command, so its quote has no use.
        turn = turns.exchange_turn(own_words, self.incoming.id, self.incoming.text, answer)
        return turn.model_copy(update={"command": True, "offer": offer})

    def _cached_sharing(self) -> bool | None:
        reading = caching.start_read(self.services, self.conversation, None, keep=QUEUE_SECONDS)
        return caching.finish_read(reading, self.outages).shared

    def _outcome(self, reply: str, kind: Kind = Kind.NOTHING_DONE, *, stored: bool = True) -> CommandOutcome:
        return CommandOutcome(kind, reply, stored, self.outages.names())
