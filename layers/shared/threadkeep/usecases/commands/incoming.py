"""A person's message: what it asks for, and what the store already knows of it."""

from dataclasses import dataclass

from threadkeep.domain.conversation import Conversation
from threadkeep.domain.offers import ExchangeState
from threadkeep.domain.time_budgets import EXCHANGE_SECONDS, STORING_SECONDS
from threadkeep.services import Services
from threadkeep.text.commands import (
    Command,
    parse_command,
    reminder_in,
)
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.conversation import turns


@dataclass(frozen=True)
class Incoming:
    """A person's message, with its secrets masked."""

    id: str
    text: str
    had_secret: bool
    command: Command | None
    reminder: str | None  # What it asks to have remembered, though it is no command.
    forwarded: bool = False  # Someone else wrote it, so it may ask nothing of memory.
    trace: str | None = None  # Of what the caller's tools have returned for it. It is stored with the answer.

    @classmethod
    def read(cls, message: str, message_id: str, had_secret: bool = False) -> "Incoming":
        """Masks and parses a message. `had_secret` says that the caller has already masked one in it."""
        text = mask_secrets(message)
        command = parse_command(text)
        return cls(message_id, text, had_secret or text != message, command, None if command else reminder_in(text))


def commands_are_on(services: Services, conversation: Conversation) -> bool:
    return conversation.commands and conversation.store and services.bot.commands


def exchange_state(services: Services, conversation: Conversation, incoming: Incoming) -> ExchangeState:
    """Whether the message was answered before, and what its author has been offered."""
    exchange = turns.exchange_of(conversation, incoming.id, incoming.text)
    seconds = conversation.deadline.left(at_most=EXCHANGE_SECONDS, keep=STORING_SECONDS)
    return services.store.turns.exchange_state(conversation.scope, exchange, seconds=seconds)
