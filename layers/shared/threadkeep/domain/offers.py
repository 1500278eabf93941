"""What a person was asked to pick from or confirm, and what is known of a message before it is answered."""

from typing import Literal

from threadkeep.api.fields import Shape


class Choice(Shape):
    """A memory or a message that can be picked."""

    kind: Literal["fact", "note", "message"]
    id: str


class Offer(Shape):
    """What a person was asked to pick from, or to confirm."""

    action: Literal["forget", "list", "erase"]
    choices: list[Choice] = []  # noqa: RUF012
    counted: list[Choice] = []  # noqa: RUF012  # Not shown, but "all" takes them too.
    words: list[int] = []  # noqa: RUF012  # The ids of the distinctive terms of the request to forget.
    # By a message's id, the places of its clauses that a model took for the matter.
    clauses: dict[str, list[int]] = {}  # noqa: RUF012
    cleared: list[str] = []  # noqa: RUF012  # The bot's messages that a model read and did not pick.
    last_seq: int | None = None  # The scope's, when the search began. No later memory could be offered.
    command_id: str | None = None  # The message that made that request.
    query: str | None = None  # What a model took that message to mean, so that a retry needs no model.


class ExchangeState(Shape):
    """What the store knows of a message, its scope and its author before the message is answered."""

    shared: bool
    learn: bool  # The scope's setting.
    conflicts: bool  # Its id belongs to another message.
    answer: str | None  # What we answered, if it was sent before.
    offer: Offer | None  # Its author's open one, in this thread.
