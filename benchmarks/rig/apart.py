"""Keep a contestant in a process of its own, so that it shares no interpreter lock with the servers or its rival."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

_side: Any = None


def _build(kind: type, *arguments: Any) -> None:
    global _side
    _side = kind(*arguments)


def _time(method: str, calls: list[tuple[Any, ...]]) -> list[tuple[float, Any]]:
    timed = []
    for arguments in calls:
        started = time.perf_counter()
        result = getattr(_side, method)(*arguments)
        timed.append((time.perf_counter() - started, result))
    return timed


class Apart(ProcessPoolExecutor):
    def __init__(self, kind: type, *arguments: Any) -> None:
        super().__init__(1, multiprocessing.get_context("spawn"), _build, (kind, *arguments))

    def time(self, method: str, calls: list[tuple[Any, ...]]) -> list[tuple[float, Any]]:
        """The seconds and the result of each call, clocked inside the process."""
        return self.submit(_time, method, calls).result()

    def call(self, method: str, *arguments: Any) -> Any:
        return self.time(method, [arguments])[0][1]
