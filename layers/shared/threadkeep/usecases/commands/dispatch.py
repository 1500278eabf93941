"""Tell commands, such as "remember that …" and "forget …", from chat, and have them carried out."""

from dataclasses import replace

from threadkeep.api.requests import MAIN_THREAD
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.offers import ExchangeState, Offer
from threadkeep.domain.time_budgets import PICK_SECONDS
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
)
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.commands.command_run import CommandRun
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on, exchange_state
from threadkeep.usecases.commands.outcome import CommandOutcome
from threadkeep.usecases.commands.past_answers import repeated_outcome
from threadkeep.usecases.commands.reminders import save_note_in_chat
from threadkeep.usecases.outages import Outages


def run_command(services: Services, conversation: Conversation, incoming: Incoming) -> CommandOutcome | None:
    """Carries out a command that stands by itself. None for chat, and for a reply to a list or a question."""
    is_command = isinstance(incoming.command, Remember | Forget | ListMemories | EraseAll)
    if not (is_command and commands_are_on(services, conversation)):
        return None
    return CommandRun(services, conversation, incoming).start()


def follow_offer(
    services: Services, conversation: Conversation, incoming: Incoming, state: ExchangeState
) -> CommandOutcome | None:
    """Carries out a reply to the list or question that the same person was given in this thread. None for all else."""
    if not (commands_are_on(services, conversation) and answers_offer(incoming.command, state.offer)):
        return None
    return CommandRun(services, conversation, incoming).start(state)


def offer_to_forget(
    services: Services,
    conversation: Conversation,
    incoming: Incoming,
    query: str,
    state: ExchangeState | None,
    pick_seconds: float = PICK_SECONDS,
) -> CommandOutcome:
    """Treats a message as "Forget: `query`", because the model has read it so. That only opens the menu."""
    asked = replace(incoming, command=Forget(mask_secrets(query)))
    outcome = CommandRun(services, conversation, asked, pick_seconds).start(state)
    assert outcome is not None  # Only a forget that may be chat, or a message that was answered as chat, has none.
    return outcome


def repeat_menu(
    services: Services, conversation: Conversation, incoming: Incoming, state: ExchangeState
) -> CommandOutcome | None:
    """Shows its menu again to a message that is sent again while the menu is open. None for all else."""
    offer = state.offer
    if not (offer and offer.query and offer.command_id == incoming.id and repeated_outcome(state)):
        return None
    is_on = commands_are_on(services, conversation)
    return offer_to_forget(services, conversation, incoming, offer.query, state) if is_on else None


def answers_offer(command: Command | None, offer: Offer | None) -> bool:
    """Whether the command replies to the offer. A list of memories asked nothing, so "2" does not; "forget 2" does."""
    if offer is not None and offer.action == "list":
        return isinstance(command, Pick) and command.has_verb
    return offer is not None and isinstance(command, Pick | Confirm | Cancel)


def handle_command(services: Services, conversation: Conversation, incoming: Incoming) -> CommandOutcome | None:
    """Carries out a command of any kind, for a bot that calls its own model. None for chat.

    Chat still closes its author's open offer, and a note that it asks for is saved.
    """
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
