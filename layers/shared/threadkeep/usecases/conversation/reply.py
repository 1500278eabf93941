"""Answer a message with memory, and keep the exchange."""

from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace

from threadkeep.api.answers import Reply
from threadkeep.api.ids import new_id
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.snapshot import Snapshot
from threadkeep.domain.turns import IdConflict, Note, SpokenMessage, Turn
from threadkeep.domain.writes import SnapshotUpdate, StoredTurn
from threadkeep.errors import Conflict, Erased, Forbidden
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure, metric
from threadkeep.services import Services
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.commands import answers
from threadkeep.usecases.commands.dispatch import follow_offer, repeat_menu, run_command
from threadkeep.usecases.commands.incoming import Incoming
from threadkeep.usecases.commands.outcome import CommandOutcome, Kind
from threadkeep.usecases.commands.past_answers import repeated_outcome
from threadkeep.usecases.commands.reminders import NoteRequest, is_learned_from, save_note_in_chat, save_or_queue
from threadkeep.usecases.conversation import caching, turns
from threadkeep.usecases.conversation.asking import Asking
from threadkeep.usecases.conversation.notices import note_asked_for
from threadkeep.usecases.conversation.recall import Recollection, gather
from threadkeep.usecases.conversation.store_or_queue import Kept, keep_turn

_ERASED_MEANWHILE = CommandOutcome(Kind.ERASED_MEANWHILE, answers.ERASED_MEANWHILE, stored=False, degraded=[])


def reply(
    services: Services,
    conversation: Conversation,
    message: str,
    *,
    seconds: float,
    message_id: str | None = None,
    system: str | None = None,
    stream: bool = False,
) -> Generator[str | Reply, None, None]:
    """Answers a message, be it chat or a command, within `seconds`.

    Yields the `Reply`, and with `stream` its text before it, in pieces. Close the generator if the caller leaves.
    """
    incoming, shown = Incoming.read(message, message_id or new_id()), ""
    with closing(_answer(services, conversation, incoming, Deadline(seconds), system, stream)) as parts:
        for part in parts:
            if isinstance(part, str):
                shown += part
                yield part
                continue
            whole = as_reply(part)
            if stream and (rest := _not_yet_shown(whole.reply, shown)):
                yield rest
            yield whole


def _not_yet_shown(text: str, shown: str) -> str:
    """What our own code added to the model's words, or put in their place."""
    return text.removeprefix(shown) if text.startswith(shown) else f"\n\n{text}"


def answer_message(
    services: Services, conversation: Conversation, incoming: Incoming, seconds: float
) -> CommandOutcome | Reply:
    """Carries the message out if it is a command, and else has the model answer it."""
    (answered,) = _answer(services, conversation, incoming, Deadline(seconds), system=None, stream=False)
    assert not isinstance(answered, str)
    return answered


def _answer(
    services: Services,
    conversation: Conversation,
    incoming: Incoming,
    time_limit: Deadline,
    system: str | None,
    stream: bool,
) -> Generator[str | CommandOutcome | Reply, None, None]:
    """Yields the model's words as it writes them, if they are streamed, and last the outcome."""
    found = consult_memory(services, conversation, incoming)
    if not isinstance(found, Recollection):
        yield found
        return
    system = system or services.bot.system_prompt
    asking = Asking(services, _before(found, incoming), incoming, system, time_limit, stream)
    try:
        with conversation.deadline.paused():
            answer = yield from asking.answer()
    except Erased:  # While its menu was made.
        yield _ERASED_MEANWHILE
        return
    except GeneratorExit:
        _keep_without_answer(services, found, incoming)
        raise
    if isinstance(answer, CommandOutcome):
        yield _with_note(services, found, answer, asking.tools.note) if asking.tools.note else answer
    else:
        yield keep_exchange(services, found, incoming, answer, asking.tools.note)


def _before(found: Recollection, incoming: Incoming) -> Recollection:
    """Memory without the message itself, which is in the window if an earlier try was left unanswered."""
    window = [message for message in found.snapshot.window if message.id != incoming.id]
    return replace(found, snapshot=found.snapshot.model_copy(update={"window": window}))


def _keep_without_answer(services: Services, found: Recollection, incoming: Incoming) -> None:
    """Keeps the message of a caller who left. Half an answer is not kept, so that its id can get a whole one."""
    if found.conversation.store:
        keep_unanswered(services, found, {incoming.id: incoming.text})
        save_note_in_chat(services, found.conversation, incoming, found.exchange, found.outages)


def keep_unanswered(services: Services, found: Recollection, texts: dict[str, str]) -> bool:
    """Stores or queues user messages, given by id, that have no answer. Returns whether that worked."""
    conversation = found.conversation
    messages = [
        SpokenMessage(role="user", content=text, id=id, author=conversation.author) for id, text in texts.items()
    ]
    with found.outages.tolerated("store turn"), suppress(Erased, IdConflict):
        turns.append_messages(services, conversation, messages)
        return True
    return False


def _with_note(services: Services, found: Recollection, menu: CommandOutcome, asked: NoteRequest) -> CommandOutcome:
    """Saves a note that was asked for beside a forget. It does not rest on the message, which goes with the pick."""
    report = asked.refusal or answers.OUT_OF_REACH
    if not asked.refusal:
        with suppress(Conflict, Forbidden):  # It was forgotten, or the scope erased or shared, meanwhile.
            if save_or_queue(services, found.conversation, asked.note, None, found.outages):
                report = answers.noted(asked.note.text)
    degraded = sorted({*menu.degraded, *found.outages.names()})
    return replace(menu, reply=f"{menu.reply}\n\n{report}", degraded=degraded)


def consult_memory(
    services: Services, conversation: Conversation, incoming: Incoming
) -> CommandOutcome | Reply | Recollection:
    """Recalls what the model should be given. For a command, or a message answered before, returns the whole reply."""
    try:
        return _consult(services, conversation, incoming)
    except Erased:
        return _ERASED_MEANWHILE


def _consult(
    services: Services, conversation: Conversation, incoming: Incoming
) -> CommandOutcome | Reply | Recollection:
    if outcome := run_command(services, conversation, incoming):
        return outcome
    found = gather(
        services, conversation, incoming.text, exchange=turns.exchange_of(conversation, incoming.id, incoming.text)
    )
    if (state := found.exchange) is None:
        return found
    if state.conflicts:
        raise IdConflict([incoming.id])
    if incoming.command and (outcome := repeated_outcome(state)):
        return outcome
    if outcome := repeat_menu(services, conversation, incoming, state):
        return outcome
    if state.answer is not None:
        return Reply(reply=state.answer, items=[], stored=True, degraded=found.outages.names())
    if outcome := follow_offer(services, conversation, incoming, state):
        return outcome
    return found


def as_reply(answered: CommandOutcome | Reply) -> Reply:
    if isinstance(answered, Reply):
        return answered
    return Reply(reply=answered.reply, items=answered.items, stored=answered.stored, degraded=answered.degraded)


def keep_exchange(
    services: Services, found: Recollection, incoming: Incoming, answer: str, tool_note: NoteRequest | None = None
) -> Reply:
    """Stores or queues the message, its answer and any note that it asked for. No failure here holds the answer back.

    If the model called `remember`, the reply ends with what became of the note.
    """
    if not found.conversation.store:
        return _reply(found, answer, stored=False, on_purpose=True)

    def ending_with(report: str) -> str:
        return "\n\n".join(filter(None, [answer, report])) if tool_note else answer

    if (asked := note_asked_for(services, found, incoming) or tool_note) is None:
        return _keep_turn(services, found, incoming, answer)
    if not (refusal := asked.refusal):
        confirmed = ending_with(_confirmation(found, asked.note))
        turn = _turn(found, incoming, confirmed)
        learns = is_learned_from(found.conversation, found.exchange, bool(found.known_sharing))
        try:
            is_safe = save_or_queue(services, found.conversation, asked.note, turn, found.outages, learns=learns)
            return _reply(found, confirmed if is_safe else ending_with(answers.OUT_OF_REACH), is_safe)
        except Erased:
            refusal = answers.ERASED_MEANWHILE
        except Forbidden:  # The scope was marked shared meanwhile.
            refusal = answers.not_a_writer(found.conversation.author)
    return _keep_turn(services, found, incoming, ending_with(refusal))


def _confirmation(found: Recollection, note: Note) -> str:
    """While nobody can say whether the scope is shared, only a note writer's note is sure to be saved."""
    is_sure = note.may_write_shared or found.known_sharing is False
    return answers.noted(note.text) if is_sure else answers.NOTE_QUEUED


def _turn(found: Recollection, incoming: Incoming, answer: str) -> Turn:
    turn = turns.exchange_turn(found.conversation, incoming.id, found.message, answer, incoming.trace)
    return turn.model_copy(update={"answered_from": found.snapshot.version})


def _keep_turn(services: Services, found: Recollection, incoming: Incoming, answer: str) -> Reply:
    try:
        kept = _keep_and_cache(services, found, _turn(found, incoming, answer))
    except Erased as error:  # While the model was answering.
        log_failure("store turn", error)
        return _reply(found, answer, stored=False, on_purpose=True)
    if kept.result and not kept.result.new_messages:
        answer = kept.result.first_answer or answer
    return _reply(found, answer, kept.is_safe)


def keep_trace(services: Services, found: Recollection, incoming: Incoming) -> None:
    """Stores or queues the trace of a tool loop that has no answer yet, with the message that began it."""
    turn = _turn(found, incoming, "")
    asked = turn.messages[0].model_copy(update={"trace": incoming.trace})
    with suppress(Erased, IdConflict):
        _keep_and_cache(services, found, turn.model_copy(update={"messages": [asked]}))


def _keep_and_cache(services: Services, found: Recollection, turn: Turn) -> Kept[StoredTurn]:
    conversation, outages, deadline = found.conversation, found.outages, found.conversation.deadline
    kept = keep_turn(services, conversation, turn, outages, known_version=found.snapshot.version)
    stored = kept.result
    sending = learn_jobs.send_if_needed(services, stored.work, deadline) if stored else None
    if kept.is_safe and services.cache:
        caching.fill(services, conversation, turn.thread, _snapshot_after(found.snapshot, turn, stored), outages)
    learn_jobs.wait_until_sent(sending, outages)
    return kept


def _reply(found: Recollection, answer: str, stored: bool, on_purpose: bool = False) -> Reply:
    outages = found.outages
    if outages.names() or not (stored or on_purpose):
        metric("DegradedReplies")
    return Reply(
        reply=answer,
        items=found.selection.items,
        stored=stored,
        degraded=outages.names(),
        pinned_left_out=found.profile.pinned_left_out,
    )


def _snapshot_after(before: Snapshot, turn: Turn, stored: StoredTurn | None) -> Snapshot:
    """What to cache now that the turn is stored or, with None, queued."""
    match stored.snapshot if stored else None:
        case Snapshot() as fresh:
            return fresh
        case SnapshotUpdate(version, shared, window_size):
            after = caching.with_turn(before, turn, window_size)
            return after.model_copy(update={"version": version, "shared": shared})
        case _:
            return caching.with_turn(before, turn)
