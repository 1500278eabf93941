"""Runs handlers as Lambda does: one invocation at a time in each process, and more processes under load."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from threadkeep_local.runtime import FunctionError
from threadkeep_local.template import Function

MAX_WORKERS = 64
WARM_WORKERS = 2
IDLE_SECONDS = 300
# While workers keep coming free, the processor is the limit and one more would only add to its load. So the pool grows
# when none has come free for a moment, as when all wait for a model, or when an invocation has waited too long.
STALL_SECONDS = 0.025
MAX_WAIT_SECONDS = 0.5


class _Worker:
    def __init__(self, zygote: socket.socket) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(zygote, [b"+"], [theirs.fileno()])
        self.connection = Connection(ours.detach())
        self.pid: int = self.connection.recv()
        self.idle_since = time.monotonic()


class WorkerPool:
    def __init__(self, environment: dict[str, str], log: Path) -> None:
        self._idle: list[_Worker] = []  # The most recently used is last.
        self._freed = threading.Condition()
        self._slots = threading.Semaphore(MAX_WORKERS)
        self._last_growth = self._last_freed = 0.0
        self._zygote, theirs = socket.socketpair()
        with theirs, log.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "threadkeep_local.zygote"],
                env=environment | {"AWS_LAMBDA_FUNCTION_NAME": "threadkeep"},
                stdin=theirs.fileno(),
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def close(self) -> None:
        self._zygote.close()
        self._process.wait()

    def invoke(self, function: Function, event: dict[str, Any]) -> Any:
        """Raises FunctionError if the handler crashes, and TimeoutError if it outruns its timeout."""
        with self._slots:
            try:
                worker = self._take()
                worker.connection.send((function, event))
                outcome = worker.connection.recv() if worker.connection.poll(function.timeout) else None
            except (EOFError, OSError) as error:
                raise FunctionError(f"the process of {function.name} ended") from error
            if outcome is None:
                with suppress(ProcessLookupError):
                    os.kill(worker.pid, signal.SIGKILL)
                raise TimeoutError(f"{function.name} ran for more than {function.timeout} s")
            self._give_back(worker)
        result, crash = outcome
        if crash:
            raise FunctionError(crash)
        return result

    def _take(self) -> _Worker:
        asked = time.monotonic()
        with self._freed:
            while True:
                while self._idle:
                    worker = self._idle.pop()
                    if not worker.connection.poll():  # An idle worker is readable only once it has died.
                        return worker
                stalled = min(max(asked, self._last_freed), asked + MAX_WAIT_SECONDS)
                wait = max(stalled, self._last_growth) + STALL_SECONDS - time.monotonic()
                if wait <= 0:
                    self._last_growth = time.monotonic()
                    break
                self._freed.wait(wait)
        return _Worker(self._zygote)

    def _give_back(self, worker: _Worker) -> None:
        worker.idle_since = self._last_freed = time.monotonic()
        with self._freed:
            self._idle.append(worker)
            while len(self._idle) > WARM_WORKERS and self._idle[0].idle_since < worker.idle_since - IDLE_SECONDS:
                self._idle.pop(0).connection.close()
            self._freed.notify()
