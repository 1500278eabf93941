"""Hard time limits on calls to other services.

Socket time-outs do not cover DNS, a server that drips bytes, or psycopg's queries, so each call runs on a thread
and the caller stops waiting for it.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Generic, TypeVar

from threadkeep.errors import Unavailable

T = TypeVar("T")


@cache
def _threads() -> ThreadPoolExecutor:
    # Threads start on demand. Calls that were given up on may linger, and must never make a new one wait.
    return ThreadPoolExecutor(max_workers=512, thread_name_prefix="call")


class Pending(Generic[T]):
    """A call that is under way. Starting several before asking for a result overlaps them."""

    def __init__(self, call: Callable[[], T], seconds: float, failure: type[Unavailable], service: str) -> None:
        self._future: Future[T] = _threads().submit(copy_context().run, call)
        self._deadline = Deadline(seconds)
        self._failure = failure
        self._service = service

    def result(self) -> T:
        """Wait for the call. Raises `failure` once its seconds are over; the call itself may still finish."""
        try:
            return self._future.result(self._deadline.left())
        except TimeoutError:
            self._future.cancel()
            raise self._failure(f"{self._service} did not answer in time.") from None


class Deadline:
    """Time shared by several calls."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self, *, at_most: float = float("inf"), keep: float = 0) -> float:
        """The seconds that the next call may take, with `keep` held back for the calls after it."""
        return max(0.0, min(at_most, self._end - time.monotonic() - keep))

    def extend(self, seconds: float) -> None:
        self._end += seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for a block, such as a wait for the chat model."""
        started = time.monotonic()
        try:
            yield
        finally:
            self.extend(time.monotonic() - started)
