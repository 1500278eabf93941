"""What the current request or job has done, for its log line and its metrics. It holds no chat text."""

import time
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Protocol

from threadkeep.runtime.usage import Counts, Purpose, tally


class Budget(Protocol):
    """What a signed-in user's request may spend."""

    @property
    def answer_tokens(self) -> int | None:
        """The most that the model may write in one call of a reply."""

    def set_aside(self, tokens: int) -> None:
        """Sets aside what the next model call can use. Raises `RateLimited` if the user's day is spent."""

    def settle(self) -> None:
        """Charges the user for the request, once it has ended."""


@dataclass
class Activity:
    route: str
    request_id: str | None = None
    status: int | str = "ok"
    started: float = field(default_factory=time.monotonic)
    degraded: set[str] = field(default_factory=set)
    errors: set[str] = field(default_factory=set)
    searched: bool = False  # Somebody waits for a search, so saving the count of its embedding may not hold it up.
    recalled: dict[str, int] | None = None
    model_calls: list[tuple[Purpose, str, Counts]] = field(default_factory=list)
    estimated_tokens: list[int] = field(default_factory=list)  # Of our own chat calls that told none.
    answer_bytes: int = 0  # Of an answer that is not streamed.
    budget: Budget | None = None

    def tokens_used(self) -> int:
        measured = sum(counts.input_tokens + counts.output_tokens for _, _, counts in self.model_calls)
        return measured + sum(self.estimated_tokens)

    def milliseconds(self) -> int:
        return round((time.monotonic() - self.started) * 1000)


current: ContextVar[Activity] = ContextVar("activity")


def activity() -> Activity:
    """The current activity. Outside a handler, one that nobody reads."""
    return current.get(None) or Activity("")


def count_call(purpose: Purpose, model: str, counts: Counts) -> None:
    activity().model_calls.append((purpose, model, counts))
    tally.add(purpose, model, counts)
