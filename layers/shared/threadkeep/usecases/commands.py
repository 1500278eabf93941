"""Carry out "remember that …", "forget …" and "what do you remember?", with no model call."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from threadkeep.errors import DatabaseUnavailable, Forbidden
from threadkeep.fields import MAX_NOTE_CHARS
from threadkeep.models import Conversation, ExchangeState, Note, Offer, Turn
from threadkeep.schemas import MAIN_THREAD, Degraded, Item, Memory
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
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases import answers, caching, forgetting, history, notes, turns
from threadkeep.usecases.forget_menu import find_to_forget, forget_picked
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.recall import STORING_SECONDS

LISTED_MEMORIES = 30


@dataclass(frozen=True)
class Incoming:
    """A person's message, masked."""

    id: str
    text: str
    held_secret: bool
    command: Command | None

    @classmethod
    def read(cls, message: str, message_id: str, held_secret: bool = False) -> "Incoming":
        text = mask_secrets(message)
        return cls(message_id, text, held_secret or text != message, parse_command(text))


@dataclass(frozen=True)
class CommandOutcome:
    reply: str
    stored: bool
    degraded: list[Degraded]
    items: list[Item] = field(default_factory=list)


def run_command(services: Services, conversation: Conversation, incoming: Incoming) -> CommandOutcome | None:
    """None unless the message is a command by its words alone."""
    if not isinstance(incoming.command, Remember | Forget | ListMemories | EraseAll):
        return None
    return _Run(services, conversation, incoming).start()


def follow_offer(
    services: Services, conversation: Conversation, incoming: Incoming, state: ExchangeState
) -> CommandOutcome | None:
    """None unless the message answers a list or a question that the same person was given in this thread."""
    if state.offer is None or not isinstance(incoming.command, Pick | Confirm | Cancel):
        return None
    return _Run(services, conversation, incoming).start(state)


def handle_command(services: Services, conversation: Conversation, incoming: Incoming) -> CommandOutcome | None:
    """For a bot with its own model: the outcome of any command, or None for ordinary chat."""
    if outcome := run_command(services, conversation, incoming):
        return outcome
    with Outages().tolerated("check for an offer"):
        if incoming.command is not None:
            state = exchange_state(services, conversation, incoming)
            if state.answer is not None and not state.conflicts:
                return CommandOutcome(state.answer, stored=True, degraded=[])
            return follow_offer(services, conversation, incoming, state)
        services.db.call(
            "close_offer",
            seconds=conversation.deadline.left(),
            scope=conversation.scope.digest,
            thread=conversation.thread or MAIN_THREAD,
            author=conversation.author,
        )
    return None


def exchange_state(services: Services, conversation: Conversation, incoming: Incoming) -> ExchangeState:
    """Whether the message was answered before, and what its author has been offered."""
    row = services.db.call(
        "exchange_state",
        seconds=conversation.deadline.left(at_most=1.5, keep=STORING_SECONDS),
        scope=conversation.scope.digest,
        exchange=turns.exchange_row(conversation, incoming.id, incoming.text),
    )
    return ExchangeState.model_validate(row)


class _Run:
    """One command, from its checks to the record of it in scroll-back."""

    def __init__(self, services: Services, conversation: Conversation, incoming: Incoming) -> None:
        self.services, self.conversation, self.incoming = services, conversation, incoming
        self.deadline = conversation.deadline
        self.outages = Outages()
        self.is_writer = services.bot.may_write_shared(conversation.author)
        self.shared: bool | None = conversation.scope.shared or None

    def start(self, state: ExchangeState | None = None) -> CommandOutcome:
        with self.outages.tolerated("command"):
            state = state or exchange_state(self.services, self.conversation, self.incoming)
            self.shared = self.shared or state.shared
            return self._dispatch(state)
        if isinstance(self.incoming.command, Remember):
            self.shared = self.shared or self._cached_sharing()
            return self._remember(self.incoming.command.text)
        return self._outcome(answers.OUT_OF_REACH, stored=False)

    def _dispatch(self, state: ExchangeState) -> CommandOutcome:
        if state.conflicts:
            raise turns.IdConflict([self.incoming.id])
        # Lists are not kept, so a repeated request gets a fresh one.
        if state.answer is not None and state.answer != answers.LIST_NOT_KEPT:
            return self._outcome(state.answer, stored=True)
        match self.incoming.command:
            case Remember(text):
                return self._remember(text)
            case ListMemories():
                return self._list()
            case Cancel():
                return self._record(answers.CANCELLED)
            case _ if self.shared and not self.is_writer:
                return self._record(answers.not_a_writer(self.conversation.author))
            case EraseAll():
                return self._ask_to_erase()
            case Forget(query):
                return self._offer(query)
            case command:
                assert state.offer is not None
                return self._follow(command, state.offer)

    def _remember(self, text: str) -> CommandOutcome:
        if self.shared and not self.is_writer:
            return self._record(answers.not_a_writer(self.conversation.author))
        if self.incoming.held_secret:
            return self._record(answers.SECRET_REFUSED)
        if len(text) > MAX_NOTE_CHARS:
            return self._record(answers.NOTE_TOO_LONG)
        scope, turn = self.conversation.scope, self._turn(answers.NOTED)
        note = Note(
            text=text,
            author=self.conversation.author,
            may_write_shared=self.is_writer,
            accepted_at=self.conversation.accepted_at,
        )
        if "database" not in self.outages:
            with self.outages.tolerated("save note"):
                seconds = self.deadline.left(keep=turns.QUEUE_SECONDS)
                try:
                    saved = notes.write_note(self.services, scope, note, turn, seconds)
                except Forbidden:  # The scope was marked shared a moment ago.
                    return self._record(answers.not_a_writer(self.conversation.author))
                notes.embed_memories(self.services, saved["scope_id"], self.deadline, self.outages)
                return self._outcome(answers.NOTED, stored=True)
        if not turns.queue_turn(self.services, scope, turn, self.deadline, self.outages, note):
            return self._outcome(answers.OUT_OF_REACH, stored=False)
        is_certain = self.is_writer or self.shared is False
        return self._outcome(answers.NOTED if is_certain else answers.NOTE_QUEUED, stored=True)

    def _list(self) -> CommandOutcome:
        rows = history.memory_rows(self.services, self.conversation, limit=LISTED_MEMORIES + 1)
        memories = [Memory.model_validate(row["row"]) for row in rows]
        text = answers.memory_list(memories[:LISTED_MEMORIES], len(memories) > LISTED_MEMORIES, self.conversation.zone)
        return self._record(text, kept=answers.LIST_NOT_KEPT)

    def _offer(self, query: str) -> CommandOutcome:
        menu = find_to_forget(self.services, self.conversation, query, self.outages)
        if not menu.items:
            return self._record(answers.NOTHING_CLOSE)
        text = answers.forget_list(menu.items, len(menu.counted), menu.may_be_more, self.conversation.zone)
        return self._record(text, kept=answers.LIST_NOT_KEPT, offer=menu.offer(self.incoming.id), items=menu.items)

    def _ask_to_erase(self) -> CommandOutcome:
        if self.shared:
            return self._record(answers.SHARED_NOT_ERASED)
        return self._record(answers.CONFIRM_ERASE, offer=Offer(action="erase"))

    def _follow(self, command: Command | None, offer: Offer) -> CommandOutcome:
        if offer.action == "erase":
            if self.shared or not isinstance(command, Confirm):
                return self._ask_to_erase()
            # Not recorded: that would start the scope anew.
            forgetting.erase(self.services, self.conversation.scope, self.deadline, self.outages)
            return self._outcome(answers.ERASED, stored=True)
        listed = range(1, len(offer.choices) + 1)
        numbers: Sequence[int] = listed if len(listed) == 1 else ()
        if isinstance(command, Pick):
            numbers = listed if command.everything else command.numbers
        if not numbers or not set(numbers) <= set(listed):
            return self._record(answers.pick_again(len(listed)), offer=offer)
        everything = isinstance(command, Pick) and command.everything
        count = forget_picked(self.services, self.conversation, offer, None if everything else numbers, self.outages)
        return self._record(answers.FORGOTTEN if count else answers.ALREADY_GONE)

    def _record(
        self, reply: str, *, kept: str | None = None, offer: Offer | None = None, items: Sequence[Item] = ()
    ) -> CommandOutcome:
        scope, turn = self.conversation.scope, self._turn(kept or reply, offer)
        if "database" not in self.outages:
            with self.outages.tolerated("store command"):
                turns.write_turn(self.services, scope, turn, self.deadline.left(keep=turns.QUEUE_SECONDS))
                return self._outcome(reply, stored=True, items=items)
        if offer is not None:
            raise DatabaseUnavailable("The list could not be saved, so nothing could be picked from it.")
        return self._outcome(reply, stored=turns.queue_turn(self.services, scope, turn, self.deadline, self.outages))

    def _turn(self, answer: str, offer: Offer | None = None) -> Turn:
        turn = turns.exchange_turn(self.conversation, self.incoming.id, self.incoming.text, answer)
        return turn.model_copy(update={"command": True, "offer": offer})

    def _cached_sharing(self) -> bool | None:
        reading = caching.start_read(self.services, self.conversation, None, keep=turns.QUEUE_SECONDS)
        return caching.finish_read(reading, self.outages).shared

    def _outcome(self, reply: str, *, stored: bool, items: Sequence[Item] = ()) -> CommandOutcome:
        return CommandOutcome(reply, stored, self.outages.names(), list(items))
