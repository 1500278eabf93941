"""Decide what to say to a message or a button."""

from dataclasses import replace

from threadkeep.chat import notices
from threadkeep.chat.platforms.events import ChatEvent, digest
from threadkeep.chat.platforms.outbound import Answer
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.offers import Offer
from threadkeep.errors import DatabaseUnavailable, Erased
from threadkeep.runtime.telemetry import log_failure, metric
from threadkeep.services import Services
from threadkeep.store.chat_events import Claim
from threadkeep.text.commands import Confirm, Forget, Remember
from threadkeep.usecases.commands import answers
from threadkeep.usecases.commands.dispatch import answers_offer, follow_offer, handle_command
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on, exchange_state
from threadkeep.usecases.commands.outcome import CommandOutcome, Kind
from threadkeep.usecases.conversation.reply import answer_message

_PICK_BUTTONS = 23  # Slack takes 25 buttons. The later entries of a longer menu are picked by typing.
_NO_COMMENT = "(Shows you this, without a comment.)"


def respond(
    services: Services, conversation: Conversation, event: ChatEvent, claim: Claim, seconds: float
) -> Answer | None:
    """The answer to an event, or None if the sender is over their limit. A failure is answered with an apology."""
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
    if answer and event.has_media and (event.text or conversation.quoted):
        return replace(answer, text=f"{notices.TEXT_ONLY}\n\n{answer.text}")
    return answer


def _incoming(conversation: Conversation, event: ChatEvent) -> Incoming:
    """The sender's own words. The end of a paste is no command, whatever it says."""
    incoming = Incoming.read(event.text or _NO_COMMENT, event.message_id, event.had_secret)
    if conversation.earlier_parts:
        return replace(incoming, command=None, reminder=None)
    return replace(incoming, forwarded=not event.text)


def answers_an_offer(services: Services, conversation: Conversation, event: ChatEvent) -> bool:
    """Whether the message picks from its sender's open list, or did so for a worker that died before answering."""
    if not commands_are_on(services, conversation):
        return False
    incoming = Incoming.read(event.text, event.message_id)
    try:
        state = exchange_state(services, conversation, incoming)
    except DatabaseUnavailable:
        return False
    return answers_offer(incoming.command, state.offer) or state.answer is not None


def _answer(
    services: Services, conversation: Conversation, event: ChatEvent, claim: Claim, seconds: float
) -> Answer | None:
    has_commands = commands_are_on(services, conversation)
    if not (event.text or conversation.quoted):
        help_text = notices.HELP if has_commands else notices.HELP_WITHOUT_COMMANDS
        return Answer(notices.TEXT_ONLY if event.has_media else help_text) if claim.admitted else None
    incoming = _incoming(conversation, event)
    if (
        has_commands and claim.erased and isinstance(incoming.command, Confirm)
    ):  # The worker died right after it erased.
        return Answer(answers.ERASED, reports_erasure=True)
    # Listing, picking and erasing call no model, and nobody should have to wait for them.
    is_free = incoming.command is not None and not isinstance(incoming.command, Remember | Forget)
    if is_free and (outcome := handle_command(services, conversation, incoming)):
        return _command_answer(outcome, event.shared)
    if not claim.admitted:
        return None
    if incoming.forwarded:
        conversation = replace(conversation, learn=False)
    answered = answer_message(services, conversation, incoming, seconds)
    if isinstance(answered, CommandOutcome):
        return _command_answer(answered, event.shared)
    return Answer(answered.reply, is_markdown=True)


def _command_answer(outcome: CommandOutcome, shared: bool) -> Answer:
    kind = outcome.kind
    if kind is Kind.ERASED_MEANWHILE:
        return Answer(notices.CROSSED_ERASURE)
    # Without Postgres the command cannot tell that the scope is personal, but the platform has said so.
    if kind is Kind.NOTE_QUEUED and not shared:
        return Answer(answers.NOTED)
    if kind is not Kind.MENU or outcome.offer is None:
        return Answer(outcome.reply, asks_for_yes=kind is Kind.CONFIRM_ERASE, reports_erasure=kind is Kind.ERASED)
    picks = [(f"Forget {number}", str(number)) for number in range(1, min(len(outcome.items), _PICK_BUTTONS) + 1)]
    return Answer(outcome.reply, buttons=[*picks, ("All", "all"), ("None", "none")], offer=_list_name(outcome.offer))


def _list_name(offer: Offer) -> str:
    return digest(*(choice.id for choice in offer.choices))[:16]


def _press(services: Services, conversation: Conversation, event: ChatEvent) -> Answer:
    """Carries out a button. It stays on the screen for ever, so it counts only while the presser has its list open."""
    if event.shared and not services.bot.may_write_shared(event.sender):
        return Answer(answers.not_a_writer(event.sender))
    incoming = Incoming.read(event.text, event.message_id)
    try:
        state = exchange_state(services, conversation, incoming)
    except DatabaseUnavailable:
        return Answer(answers.OUT_OF_REACH)
    if state.answer is not None:
        return Answer(state.answer)
    is_open = state.offer is not None and _list_name(state.offer) == event.offer
    outcome = follow_offer(services, conversation, incoming, state) if is_open else None
    return Answer(outcome.reply if outcome else notices.LIST_CLOSED)
