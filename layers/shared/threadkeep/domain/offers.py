"""What a person was asked to pick from or confirm, and what is known of a message before it is answered."""

from typing import Literal

from threadkeep.api.fields import Shape


class Choice(Shape):
    kind: Literal["fact", "note", "message"]
    id: str


class Offer(Shape):
    """What a person was asked to pick from, or to confirm."""

    action: Literal["forget", "list", "erase"]
    choices: list[Choice] = []  # noqa: RUF012
    counted: list[Choice] = []  # noqa: RUF012  # Not shown, but "all" takes them too.
    words: list[int] = []  # noqa: RUF012  # The ids of the distinctive terms of the request to forget.
    command_id: str | None = None  # The message that held that request.


class ExchangeState(Shape):
    shared: bool
    learn: bool  # The scope's setting.
    conflicts: bool
    answer: str | None
    offer: Offer | None
