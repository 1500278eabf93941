"""Answer a message with memory, and keep the exchange."""

from threadkeep.deadline import MEMORY_SECONDS, Deadline
from threadkeep.errors import ContextOverflow, Erased
from threadkeep.models import Conversation, Snapshot, Turn, new_id
from threadkeep.schemas import ChatMessage, Json, Reply
from threadkeep.services import Services
from threadkeep.telemetry import log_failure, metric
from threadkeep.text.cleaning import size
from threadkeep.usecases import answers, caching, turns
from threadkeep.usecases.commands import CommandOutcome, Incoming, follow_offer, run_command
from threadkeep.usecases.recall import BYTES_PER_TOKEN, Recollection, gather


def reply(
    services: Services,
    conversation: Conversation,
    message: str,
    *,
    seconds: float,
    message_id: str | None = None,
    system: str | None = None,
    held_secret: bool = False,
) -> Reply:
    """`seconds` is the time for all of it. `held_secret` says that the message was masked before it got here."""
    time_limit = Deadline(seconds)
    incoming = Incoming.read(message, message_id or new_id(), held_secret)
    found = consult_memory(services, conversation, incoming)
    if isinstance(found, Reply):
        return found
    with conversation.deadline.paused():
        answer = _ask_model(services, found, system or services.bot.system_prompt, time_limit)
    return keep_exchange(services, found, incoming.id, answer)


def consult_memory(services: Services, conversation: Conversation, incoming: Incoming) -> Reply | Recollection:
    """The whole reply, for a command or a message that was answered before; else what the model should be given."""
    try:
        return _consult(services, conversation, incoming)
    except Erased:
        return Reply(reply=answers.ERASED_MEANWHILE, items=[], stored=False, degraded=[])


def _consult(services: Services, conversation: Conversation, incoming: Incoming) -> Reply | Recollection:
    if outcome := run_command(services, conversation, incoming):
        return _command_reply(outcome)
    found = gather(
        services, conversation, incoming.text, exchange=turns.exchange_row(conversation, incoming.id, incoming.text)
    )
    if (state := found.exchange) is None:
        return found
    if state.conflicts:
        raise turns.IdConflict([incoming.id])
    if state.answer is not None:
        return Reply(reply=state.answer, items=[], stored=True, degraded=found.outages.names())
    if outcome := follow_offer(services, conversation, incoming, state):
        return _command_reply(outcome)
    return found


def _command_reply(outcome: CommandOutcome) -> Reply:
    return Reply(reply=outcome.reply, items=outcome.items, stored=outcome.stored, degraded=outcome.degraded)


def _ask_model(services: Services, found: Recollection, system: str, time_limit: Deadline) -> str:
    model = services.required_model()
    front = ChatMessage(role="system", content=system)
    prompt = found.prompt(services.bot.prompt_tokens)
    while True:
        try:
            return model.answer([front, *prompt], max(1, time_limit.left(keep=MEMORY_SECONDS)))
        except ContextOverflow:
            # The model's context is smaller than our setting says; a long message must not block its thread.
            shorter = found.prompt(sum(size(message.content) for message in prompt) // BYTES_PER_TOKEN // 3)
            if shorter == prompt:
                raise
            prompt = shorter


def keep_exchange(services: Services, found: Recollection, message_id: str, answer: str) -> Reply:
    """Stores or queues the message and its answer. No failure here holds the answer back."""
    conversation, outages, deadline = found.conversation, found.outages, found.conversation.deadline
    turn = turns.exchange_turn(conversation, message_id, found.message, answer)
    turn = turn.model_copy(update={"answered_from": found.snapshot.version})
    result, void = None, False
    if "database" not in outages:
        with outages.tolerated("store turn"):
            try:
                seconds = deadline.left(keep=turns.QUEUE_SECONDS)
                result = turns.write_turn(services, conversation.scope, turn, seconds, found.snapshot.version)
            except Erased as error:  # While the model was answering.
                log_failure("store turn", error)
                void = True
    stored = result is not None or (
        not void and turns.queue_turn(services, conversation.scope, turn, deadline, outages)
    )

    sending = turns.nudge(services, result, deadline) if result else None
    if stored and services.cache:
        caching.fill(services, conversation, turn.thread, _snapshot_after(found.snapshot, turn, result), outages)
    turns.finish(sending, outages)

    if result and not result["stored"]:
        answer = result.get("answer") or answer
    if outages.names() or not (stored or void):
        metric("DegradedReplies")
    return Reply(
        reply=answer,
        items=found.selection.items,
        stored=stored,
        degraded=outages.names(),
        pinned_left_out=found.profile.pinned_left_out,
    )


def _snapshot_after(before: Snapshot, turn: Turn, result: Json | None) -> Snapshot:
    if result is None:
        return caching.with_turn(before, turn)
    if "snapshot" in result:
        return Snapshot.model_validate(result["snapshot"])
    after = caching.with_turn(before, turn, result["window_size"])
    return after.model_copy(update={"version": result["version"], "shared": result["shared"]})
