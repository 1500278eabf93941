"""What the current request or job has done, for its log line and its metrics. It holds no chat text."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from threadkeep.runtime.usage import Counts, Purpose, tally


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
    unmeasured_prompt_bytes: list[int] = field(default_factory=list)  # Of our own chat calls that told no tokens.
    charge: Callable[[], None] | None = None  # Charges a signed-in user for the request, once it has ended.

    def milliseconds(self) -> int:
        return round((time.monotonic() - self.started) * 1000)


current: ContextVar[Activity] = ContextVar("activity")


def activity() -> Activity:
    """The current activity. Outside a handler, one that nobody reads."""
    return current.get(None) or Activity("")


def count_call(purpose: Purpose, model: str, counts: Counts) -> None:
    activity().model_calls.append((purpose, model, counts))
    tally.add(purpose, model, counts)
