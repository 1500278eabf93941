"""Decide what to say to a message or a button."""

from collections.abc import Iterable
from dataclasses import replace

from threadkeep.chat import notices
from threadkeep.errors import DatabaseUnavailable, Erased
from threadkeep.models import Conversation
from threadkeep.platforms.events import ChatEvent, digest
from threadkeep.platforms.outbound import Answer
from threadkeep.services import Services
from threadkeep.store.chat import Claim
from threadkeep.telemetry import log_failure, metric
from threadkeep.text.commands import Confirm, Forget, Remember
from threadkeep.usecases import answers
from threadkeep.usecases.commands import CommandOutcome, Incoming, exchange_state, follow_offer, handle_command
from threadkeep.usecases.reply import reply


def respond(
    services: Services, conversation: Conversation, event: ChatEvent, claim: Claim, seconds: float
) -> Answer | None:
    """None if the sender is over their limit. Whatever fails, the person hears something."""
    try:
        if event.kind == "button":
            return _press(services, conversation, event)
        answer = _answer(services, conversation, event, claim, seconds)
    except Erased:
        return Answer(notices.CROSSED_ERASURE)
    except Exception as error:
        log_failure("answer chat message", error, event=event.key)
        metric("Errors")
        return Answer(notices.APOLOGY)
    if answer and event.has_media and event.text:
        return replace(answer, text=f"{notices.TEXT_ONLY}\n\n{answer.text}")
    return answer


def spoken_text(event: ChatEvent) -> str:
    """The label also keeps a forwarded "remember that …" from being a command."""
    return f"(Forwarded, written by someone else:)\n{event.text}" if event.forwarded else event.text


def answers_an_offer(services: Services, conversation: Conversation, event: ChatEvent) -> bool:
    """Also true once the pick is made, for a worker that died before it could say so."""
    try:
        state = exchange_state(services, conversation, Incoming.read(event.text, event.message_id))
    except DatabaseUnavailable:
        return False
    return state.offer is not None or state.answer is not None


def _answer(
    services: Services, conversation: Conversation, event: ChatEvent, claim: Claim, seconds: float
) -> Answer | None:
    if not event.text:
        return Answer(notices.TEXT_ONLY if event.has_media else notices.HELP) if claim.admitted else None
    incoming = Incoming.read(spoken_text(event), event.message_id, event.had_secret)
    if claim.erased and isinstance(incoming.command, Confirm):  # The worker died right after it erased.
        return Answer(answers.ERASED)
    # Listing and erasing call no model, and nobody should have to wait for them.
    may_command = claim.admitted or not isinstance(incoming.command, Remember | Forget)
    if incoming.command and may_command and (outcome := handle_command(services, conversation, incoming)):
        return _command_answer(outcome, event.shared)
    if not claim.admitted:
        return None
    replied = reply(
        services,
        conversation,
        incoming.text,
        seconds=seconds,
        message_id=incoming.id,
        held_secret=incoming.held_secret,
    )
    return Answer(replied.reply, is_markdown=True)


def _command_answer(outcome: CommandOutcome, shared: bool) -> Answer:
    # Without Postgres the command cannot tell that the scope is personal, but the platform has said so.
    if outcome.reply == answers.NOTE_QUEUED and not shared:
        return Answer(answers.NOTED)
    if not outcome.items:
        return Answer(outcome.reply, asks_for_yes=outcome.reply == answers.CONFIRM_ERASE)
    picks = [(f"Forget {number}", str(number)) for number in range(1, len(outcome.items) + 1)]
    return Answer(outcome.reply, buttons=[*picks, ("None", "none")], offer=_list_name(i.id for i in outcome.items))


def _list_name(ids: Iterable[str]) -> str:
    return digest(*ids)[:16]


def _press(services: Services, conversation: Conversation, event: ChatEvent) -> Answer:
    """A button stays on the screen for ever, so it counts only while its own list is the presser's open one."""
    if event.shared and not services.bot.may_write_shared(event.sender):
        return Answer(answers.not_a_writer(event.sender))
    incoming = Incoming.read(event.text, event.message_id)
    try:
        state = exchange_state(services, conversation, incoming)
    except DatabaseUnavailable:
        return Answer(answers.OUT_OF_REACH)
    if state.answer is not None:
        return Answer(state.answer)
    is_open = state.offer is not None and _list_name(choice.id for choice in state.offer.choices) == event.offer
    outcome = follow_offer(services, conversation, incoming, state) if is_open else None
    return Answer(outcome.reply if outcome else notices.LIST_CLOSED)
