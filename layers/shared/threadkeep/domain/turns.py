"""Messages and notes on their way to the store, or to the queue."""

import hashlib
from datetime import datetime
from typing import Literal

from threadkeep.api.fields import Shape
from threadkeep.domain.offers import Offer


def answer_id(message_id: str) -> str:
    return hashlib.sha256(f"answer:{message_id}".encode()).hexdigest()[:32]


class TurnMessage(Shape):
    """Its content is already masked."""

    id: str
    role: Literal["user", "assistant"]
    content: str
    author: str | None = None
    created_at: datetime
    timezone: str | None = None  # Where it differs from the turn's.
    remainder: str | None = None  # What it says beside something that was forgotten while it was queued.
    # Our own answer: of two with one id the first is kept, where a caller's message would conflict.
    is_answer: bool = False


class Turn(Shape):
    """Messages that are stored together."""

    thread: str
    messages: list[TurnMessage]
    learn: bool | None = None
    timezone: str | None = None
    accepted_at: datetime
    late: bool = False  # Placed in history by `accepted_at`, not at the end.
    held: bool = False  # Extracted only on request.
    command: bool = False
    offer: Offer | None = None
    # The version of the scope that the model's answer was written from; 0 if it is not known.
    answered_from: int | None = None


class Note(Shape):
    text: str
    author: str | None = None
    pinned: bool = False
    may_write_shared: bool
    accepted_at: datetime
