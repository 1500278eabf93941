"""Answer a message with memory, and keep the exchange."""

from contextlib import suppress

from threadkeep.api.answers import ChatMessage, Reply
from threadkeep.api.ids import new_id
from threadkeep.domain.chat_model import ModelRequest
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import BYTES_PER_TOKEN
from threadkeep.domain.snapshot import Snapshot
from threadkeep.domain.time_budgets import MEMORY_SECONDS, SHORTEST_MODEL_SECONDS
from threadkeep.domain.turns import IdConflict, Turn
from threadkeep.domain.writes import SnapshotUpdate, StoredTurn
from threadkeep.errors import ContextOverflow, Erased, Forbidden
from threadkeep.prompts.notices import NOT_SAVED, forgetting_notice, with_notice
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure, metric
from threadkeep.services import Services
from threadkeep.text.cleaning import size
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.commands import answers
from threadkeep.usecases.commands.dispatch import follow_offer, run_command
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on
from threadkeep.usecases.commands.outcome import CommandOutcome, Kind
from threadkeep.usecases.commands.past_answers import repeated_outcome
from threadkeep.usecases.commands.reminders import NoteRequest, note_in_chat, save_or_queue
from threadkeep.usecases.conversation import caching, turns
from threadkeep.usecases.conversation.recall import Recollection, gather
from threadkeep.usecases.conversation.store_or_queue import keep_turn


def reply(
    services: Services,
    conversation: Conversation,
    message: str,
    *,
    seconds: float,
    message_id: str | None = None,
    system: str | None = None,
) -> Reply:
    """Answers a message, be it chat or a command, within `seconds`."""
    answered = answer_message(services, conversation, Incoming.read(message, message_id or new_id()), seconds, system)
    return as_reply(answered)


def answer_message(
    services: Services, conversation: Conversation, incoming: Incoming, seconds: float, system: str | None = None
) -> CommandOutcome | Reply:
    """Carries the message out if it is a command, and else has the model answer it."""
    time_limit = Deadline(seconds)
    found = consult_memory(services, conversation, incoming)
    if not isinstance(found, Recollection):
        return found
    notice = notice_for(services, found, incoming)
    with conversation.deadline.paused():
        answer = _ask_model(services, found, system or services.bot.system_prompt, notice, time_limit)
    return keep_exchange(services, found, incoming, answer)


def consult_memory(
    services: Services, conversation: Conversation, incoming: Incoming
) -> CommandOutcome | Reply | Recollection:
    """Recalls what the model should be given. For a command, or a message answered before, returns the whole reply."""
    try:
        return _consult(services, conversation, incoming)
    except Erased:
        return CommandOutcome(Kind.ERASED_MEANWHILE, answers.ERASED_MEANWHILE, stored=False, degraded=[])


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
    if state.answer is not None:
        return Reply(reply=state.answer, items=[], stored=True, degraded=found.outages.names())
    if outcome := follow_offer(services, conversation, incoming, state):
        return outcome
    return found


def as_reply(answered: CommandOutcome | Reply) -> Reply:
    if isinstance(answered, Reply):
        return answered
    return Reply(reply=answered.reply, items=answered.items, stored=answered.stored, degraded=answered.degraded)


def notice_for(services: Services, found: Recollection, incoming: Incoming) -> str:
    """What the model must know in order not to promise what memory has not done. Most messages need nothing."""
    asked = _note_request(services, found, incoming)
    not_saved = NOT_SAVED if asked and asked.refusal else ""
    return not_saved + forgetting_notice(incoming.text, commands=commands_are_on(services, found.conversation))


def _note_request(services: Services, found: Recollection, incoming: Incoming) -> NoteRequest | None:
    return note_in_chat(services, found.conversation, incoming, found.exchange, found.snapshot.shared)


def _ask_model(services: Services, found: Recollection, system: str, notice: str, time_limit: Deadline) -> str:
    model = services.required_model()
    front = ChatMessage(role="system", content=system)
    prompt = found.prompt(services.bot.prompt_tokens)
    while True:
        try:
            request = ModelRequest([front, *with_notice(prompt, notice)])
            seconds = max(SHORTEST_MODEL_SECONDS, time_limit.left(keep=MEMORY_SECONDS))
            return model.complete(request, seconds).reply_text()
        except ContextOverflow:
            # The model's context is smaller than our setting says; a long message must not block its thread.
            shorter = found.prompt(sum(size(message.content) for message in prompt) // BYTES_PER_TOKEN // 3)
            if shorter == prompt:
                raise
            prompt = shorter


def keep_exchange(services: Services, found: Recollection, incoming: Incoming, answer: str) -> Reply:
    """Stores or queues the message and its answer. No failure here holds the answer back."""
    conversation, outages, deadline = found.conversation, found.outages, found.conversation.deadline
    turn = turns.exchange_turn(conversation, incoming.id, found.message, answer)
    turn = turn.model_copy(update={"answered_from": found.snapshot.version})
    if (asked := _note_request(services, found, incoming)) and not asked.refusal:
        with suppress(Erased, Forbidden):  # The scope was erased or shared meanwhile; the turn alone is tried below.
            return _reply(found, answer, save_or_queue(services, conversation, asked.note, turn, outages))
    try:
        kept = keep_turn(services, conversation, turn, outages, known_version=found.snapshot.version)
    except Erased as error:  # While the model was answering.
        log_failure("store turn", error)
        return _reply(found, answer, stored=False, erased=True)

    stored = kept.result
    sending = learn_jobs.send_if_needed(services, stored.work, deadline) if stored else None
    if kept.is_safe and services.cache:
        caching.fill(services, conversation, turn.thread, _snapshot_after(found.snapshot, turn, stored), outages)
    learn_jobs.wait_until_sent(sending, outages)

    if stored and not stored.new_messages:
        answer = stored.first_answer or answer
    return _reply(found, answer, kept.is_safe)


def _reply(found: Recollection, answer: str, stored: bool, erased: bool = False) -> Reply:
    outages = found.outages
    if outages.names() or not (stored or erased):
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
