"""Messages and notes on their way to the store, or to the queue."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from operator import not_
from typing import Literal, NamedTuple

from pydantic import Field

from threadkeep.api.fields import Shape
from threadkeep.domain.conversation import Position, Quoted
from threadkeep.domain.offers import Offer
from threadkeep.errors import Conflict


class IdConflict(Conflict):
    """These ids already belong to other messages."""

    def __init__(self, ids: Sequence[str]) -> None:
        super().__init__(
            "id: it is taken by a message with another thread, role or content. Give each message its own."
        )
        self.ids = ids


def answer_id(message_id: str) -> str:
    """The id of our answer to a message. It follows from the message's, so that a retry finds the first answer."""
    return hashlib.sha256(f"answer:{message_id}".encode()).hexdigest()[:32]


class SpokenMessage(NamedTuple):
    """A message to be stored, with its secrets still unmasked."""

    role: Literal["user", "assistant"]
    content: str
    id: str | None = None
    author: str | None = None
    created_at: datetime | None = None
    trace: str | None = None


class TurnMessage(Shape):
    """One message of a turn. Secrets in its content are already masked."""

    id: str
    role: Literal["user", "assistant"]
    content: str
    author: str | None = None
    author_name: str | None = Field(default=None, exclude_if=not_)
    created_at: datetime
    timezone: str | None = None  # Where it differs from the turn's.
    remainder: str | None = None  # What it says beside something that was forgotten while it was queued.
    # Our own answer: of two with one id the first is kept, where a caller's message would conflict.
    is_answer: bool = False
    trace: str | None = Field(default=None, exclude_if=not_)  # Of the tool results of its turn.
    quoted: Quoted | None = Field(default=None, exclude_if=not_)
    # An answer that may repeat or translate other people's words. Like them, it is neither learned from nor recalled.
    retells: bool = Field(default=False, exclude_if=not_)


class Turn(Shape):
    """Messages that are stored together."""

    thread: str
    messages: list[TurnMessage]
    learn: bool | None = None
    timezone: str | None = None
    accepted_at: datetime
    late: bool = False  # Sorted into history by `accepted_at`, instead of being added at the end.
    held: bool = False  # Facts are extracted from it only on request, as for imported messages.
    command: bool = False  # A command and our answer, which are neither recalled nor learned from.
    offer: Offer | None = None  # What the answer asks its reader to pick from or confirm.
    # The version of the scope that the model's answer was written from; 0 if it is not known.
    answered_from: int | None = None
    position: Position | None = None


class Note(Shape):
    """Something that a person or a program asked to have remembered."""

    text: str
    author: str | None = None
    pinned: bool = False
    may_pin: bool = True  # Whether its words may pin it, as an allergy's do. Not if a model chose them.
    may_write_shared: bool  # Whether to save it even if the scope turns out to be shared.
    accepted_at: datetime


class Exchange(Shape):
    """A message that is about to be answered, with what is needed to tell whether it was sent before."""

    id: str
    answer_id: str
    content: str
    thread: str
    author: str | None
