"""Carry out "remember that …", "forget …" and "what do you remember?", with no model call."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from threadkeep.api.answers import Degraded, Item, Memory
from threadkeep.api.requests import MAIN_THREAD
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import LISTED_MEMORIES
from threadkeep.domain.offers import Choice, ExchangeState, Offer
from threadkeep.domain.time_budgets import EXCHANGE_SECONDS, QUEUE_SECONDS, STORING_SECONDS
from threadkeep.domain.turns import IdConflict, Turn
from threadkeep.errors import DatabaseUnavailable, Erased, Forbidden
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
    reminder_in,
)
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.admin import history
from threadkeep.usecases.commands import answers, erasing
from threadkeep.usecases.commands.answers import Kind
from threadkeep.usecases.commands.forget_menu import Menu, find_to_forget, forget_picked
from threadkeep.usecases.commands.reminders import NoteRequest, learns, save_or_queue
from threadkeep.usecases.conversation import caching, turns
from threadkeep.usecases.conversation.store_or_queue import keep_turn
from threadkeep.usecases.outages import Outages


@dataclass(frozen=True)
class Incoming:
    """A person's message, masked."""

    id: str
    text: str
    held_secret: bool
    command: Command | None
    reminder: str | None  # What it asks to have remembered, though it is no command.

    @classmethod
    def read(cls, message: str, message_id: str, held_secret: bool = False) -> "Incoming":
        text = mask_secrets(message)
        command = parse_command(text)
        return cls(message_id, text, held_secret or text != message, command, None if command else reminder_in(text))


@dataclass(frozen=True)
class CommandOutcome:
    kind: Kind
    reply: str
    stored: bool
    degraded: list[Degraded]
    items: list[Item] = field(default_factory=list)
    offer: Offer | None = None


def commands_are_on(services: Services, conversation: Conversation) -> bool:
    return conversation.commands and services.bot.commands


def run_command(services: Services, conversation: Conversation, incoming: Incoming) -> CommandOutcome | None:
    """None unless the message is a command that needs no list or question before it."""
    is_command = isinstance(incoming.command, Remember | Forget | ListMemories | EraseAll)
    if not (is_command and commands_are_on(services, conversation)):
        return None
    return _Run(services, conversation, incoming).start()


def follow_offer(
    services: Services, conversation: Conversation, incoming: Incoming, state: ExchangeState
) -> CommandOutcome | None:
    """None unless the message answers a list or a question that the same person was given in this thread."""
    if not (commands_are_on(services, conversation) and answers_offer(incoming.command, state.offer)):
        return None
    return _Run(services, conversation, incoming).start(state)


def answers_offer(command: Command | None, offer: Offer | None) -> bool:
    """A mere list asked nothing, so only "forget 2" answers it."""
    if offer is not None and offer.action == "list":
        return isinstance(command, Pick) and command.has_verb
    return offer is not None and isinstance(command, Pick | Confirm | Cancel)


def note_in_chat(
    services: Services,
    conversation: Conversation,
    incoming: Incoming,
    state: ExchangeState | None,
    cached_sharing: bool | None = None,
) -> NoteRequest | None:
    """The note that a longer "remember that …" asks for, where it would otherwise be lost."""
    shared = conversation.scope.shared or (state.shared if state else bool(cached_sharing))
    if not incoming.reminder or not commands_are_on(services, conversation) or learns(conversation, state, shared):
        return None
    # Where nobody can say whether the scope is shared, only a note writer is sure to be allowed.
    shared = shared or (state is None and cached_sharing is None)
    return NoteRequest.check(services, conversation, incoming.reminder, held_secret=incoming.held_secret, shared=shared)


def handle_command(services: Services, conversation: Conversation, incoming: Incoming) -> CommandOutcome | None:
    """For a bot with its own model: the outcome of any command, or None for ordinary chat."""
    if outcome := run_command(services, conversation, incoming):
        return outcome
    outages, state = Outages(), None
    with outages.tolerated("check for an offer"):
        if (incoming.command or incoming.reminder) and commands_are_on(services, conversation):
            state = exchange_state(services, conversation, incoming)
            if incoming.command and not state.conflicts and (outcome := repeated_outcome(state)):
                return outcome
            if outcome := follow_offer(services, conversation, incoming, state):
                return outcome
        if state is None or state.offer:
            thread, seconds = conversation.thread or MAIN_THREAD, conversation.deadline.left()
            services.store.turns.close_offer(conversation.scope, thread, conversation.author, seconds=seconds)
    save_note_in_chat(services, conversation, incoming, state, outages)
    return None


def save_note_in_chat(
    services: Services, conversation: Conversation, incoming: Incoming, state: ExchangeState | None, outages: Outages
) -> None:
    """Saves that note by itself, for a message that is not stored here with an answer."""
    if (asked := note_in_chat(services, conversation, incoming, state)) and not asked.refusal:
        with suppress(Erased, Forbidden):  # The scope was erased or shared meanwhile.
            save_or_queue(services, conversation, asked.note, None, outages)


def repeated_outcome(state: ExchangeState) -> CommandOutcome | None:
    """What a command came to when it was first sent. None if it is new, or was answered as chat."""
    if state.answer is None or (kind := answers.kind_of(state.answer)) is None:
        return None
    return CommandOutcome(kind, state.answer, stored=True, degraded=[])


def exchange_state(services: Services, conversation: Conversation, incoming: Incoming) -> ExchangeState:
    """Whether the message was answered before, and what its author has been offered."""
    exchange = turns.exchange_of(conversation, incoming.id, incoming.text)
    seconds = conversation.deadline.left(at_most=EXCHANGE_SECONDS, keep=STORING_SECONDS)
    return services.store.turns.exchange_state(conversation.scope, exchange, seconds=seconds)


class _Run:
    """One command, from its checks to the record of it in scroll-back."""

    def __init__(self, services: Services, conversation: Conversation, incoming: Incoming) -> None:
        self.services, self.conversation, self.incoming = services, conversation, incoming
        self.deadline = conversation.deadline
        self.outages = Outages()
        self.is_writer = services.bot.may_write_shared(conversation.author)
        self.shared: bool | None = conversation.scope.shared or None
        self.may_be_chat = isinstance(incoming.command, Forget) and incoming.command.only_if_stored

    def start(self, state: ExchangeState | None = None) -> CommandOutcome | None:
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
                return self._offer(find_to_forget(self.services, self.conversation, query, self.outages))
            case command:
                assert state.offer is not None
                return self._follow(command, state.offer)

    def _remember(self, text: str) -> CommandOutcome:
        asked = NoteRequest.check(
            self.services, self.conversation, text, held_secret=self.incoming.held_secret, shared=bool(self.shared)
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
        rows = history.memory_rows(self.services, self.conversation, limit=LISTED_MEMORIES + 1)
        memories = [Memory.model_validate(row["row"]) for row in rows[:LISTED_MEMORIES]]
        text = answers.memory_list(memories, len(rows) > LISTED_MEMORIES, self.conversation.zone)
        choices = [Choice(kind=memory.kind, id=memory.id) for memory in memories]
        return self._record(text, Kind.LIST, Offer(action="list", choices=choices) if choices else None)

    def _offer_if_stored(self, query: str) -> CommandOutcome | None:
        menu = find_to_forget(self.services, self.conversation, query, self.outages)
        if not menu.matches_closely:
            return None
        self.may_be_chat = False
        if self.shared and not self.is_writer:
            return self._record(answers.not_a_writer(self.conversation.author))
        return self._offer(menu)

    def _offer(self, menu: Menu) -> CommandOutcome:
        if not menu.items:
            return self._record(answers.NOTHING_CLOSE)
        text = answers.forget_list(menu.items, len(menu.counted), menu.may_be_more, self.conversation.zone)
        return replace(self._record(text, Kind.MENU, menu.offer(self.incoming.id)), items=menu.items)

    def _ask_to_erase(self) -> CommandOutcome:
        if self.shared:
            return self._record(answers.SHARED_NOT_ERASED)
        return self._record(answers.CONFIRM_ERASE, Kind.CONFIRM_ERASE, Offer(action="erase"))

    def _follow(self, command: Command | None, offer: Offer) -> CommandOutcome:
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
        turn = turns.exchange_turn(self.conversation, self.incoming.id, self.incoming.text, answer)
        return turn.model_copy(update={"command": True, "offer": offer})

    def _cached_sharing(self) -> bool | None:
        reading = caching.start_read(self.services, self.conversation, None, keep=QUEUE_SECONDS)
        return caching.finish_read(reading, self.outages).shared

    def _outcome(self, reply: str, kind: Kind = Kind.NOTHING_DONE, *, stored: bool = True) -> CommandOutcome:
        return CommandOutcome(kind, reply, stored, self.outages.names())
