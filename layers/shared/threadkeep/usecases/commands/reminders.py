"""Check and save the note that a message asks for, be it a command or a longer "remember that …"."""

from contextlib import suppress
from dataclasses import dataclass

from threadkeep.api.fields import MAX_NOTE_CHARS
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.offers import ExchangeState
from threadkeep.domain.time_budgets import NUDGE_SECONDS
from threadkeep.domain.turns import Note, Turn
from threadkeep.errors import Erased, Forbidden
from threadkeep.services import Services
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.commands import answers, notes
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on
from threadkeep.usecases.conversation.store_or_queue import store_or_queue
from threadkeep.usecases.outages import Outages


@dataclass(frozen=True)
class NoteRequest:
    """A note that someone asked for, and why it may not be saved, if so."""

    note: Note
    refusal: str | None

    @classmethod
    def check(
        cls, services: Services, conversation: Conversation, text: str, *, had_secret: bool, shared: bool
    ) -> "NoteRequest":
        """Makes the note, and refuses it if its author may not write here, it had a secret or it is too long."""
        author, refusal = conversation.author, None
        is_writer = services.bot.may_write_shared(author)
        if shared and not is_writer:
            refusal = answers.not_a_writer(author)
        elif had_secret:
            refusal = answers.SECRET_REFUSED
        elif len(text) > MAX_NOTE_CHARS:
            refusal = answers.NOTE_TOO_LONG
        return cls(
            Note(text=text, author=author, may_write_shared=is_writer, accepted_at=conversation.accepted_at), refusal
        )

    @classmethod
    def chosen_by_model(
        cls, services: Services, conversation: Conversation, text: str, incoming: Incoming, *, shared: bool
    ) -> "NoteRequest":
        """As `check`, for words that a model took from the message. They never pin the note."""
        asked = cls.check(services, conversation, text, had_secret=incoming.had_secret, shared=shared)
        return cls(asked.note.model_copy(update={"may_pin": False}), asked.refusal)


def is_learned_from(conversation: Conversation, state: ExchangeState | None, shared: bool) -> bool:
    """Whether facts will be extracted from this message. Without `state`, the scope is taken to have its default."""
    if conversation.learn is not None:
        return conversation.learn
    # A scope that this very message marks as shared has its default too.
    return state.learn if state and state.shared == shared else not shared


def save_or_queue(
    services: Services,
    conversation: Conversation,
    note: Note,
    turn: Turn | None,
    outages: Outages,
    *,
    learns: bool = False,
) -> bool:
    """Stores the note with the turn that it rests on, if any. False if neither Postgres nor the queue took it.

    With `learns`, the turn is chat that the worker is to embed and learn from.
    """

    def store(seconds: float) -> int:
        if turn is None:
            return services.store.memories.save_note(conversation.scope, note, seconds=seconds).scope_id
        return notes.write_note(services, conversation.scope, note, turn, seconds).scope_id

    kept = store_or_queue(services, conversation, outages, store, turn, note)
    if (scope_id := kept.result) is not None:
        notes.embed_memories(services, scope_id, conversation.deadline, outages)
        if learns:
            seconds = conversation.deadline.left(at_most=NUDGE_SECONDS)
            learn_jobs.wait_until_sent(learn_jobs.send(services, scope_id, seconds), outages)
    return kept.is_safe


def note_in_chat(
    services: Services,
    conversation: Conversation,
    incoming: Incoming,
    state: ExchangeState | None,
    cached_sharing: bool | None = None,
) -> NoteRequest | None:
    """The note that a chat message asks for with "remember that …". None if extraction will learn from it anyway.

    `cached_sharing` says whether the scope is shared, for when Postgres is down and there is no `state`.
    """
    shared = conversation.scope.shared or (state.shared if state else bool(cached_sharing))
    if (
        not incoming.reminder
        or not commands_are_on(services, conversation)
        or is_learned_from(conversation, state, shared)
    ):
        return None
    # Where nobody can say whether the scope is shared, only a note writer is sure to be allowed.
    shared = shared or (state is None and cached_sharing is None)
    return NoteRequest.check(services, conversation, incoming.reminder, had_secret=incoming.had_secret, shared=shared)


def save_note_in_chat(
    services: Services, conversation: Conversation, incoming: Incoming, state: ExchangeState | None, outages: Outages
) -> None:
    """Saves the note that a chat message asks for, if any, without the message itself."""
    if (asked := note_in_chat(services, conversation, incoming, state)) and not asked.refusal:
        with suppress(Erased, Forbidden):  # The scope was erased or shared meanwhile.
            save_or_queue(services, conversation, asked.note, None, outages)
