"""Runs handlers as Lambda does: one invocation at a time in each process, and more processes under load."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Iterator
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

# What a worker's message holds: the head or a chunk of a stream; the result, or a stream's end; the error.
PART, END, CRASH = "part", "end", "crash"
_Messages = Generator[tuple[str, Any], None, None]


class _Worker:
    def __init__(self, zygote: socket.socket) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(zygote, [b"+"], [theirs.fileno()])
        self.connection = Connection(ours.detach())
        self.pid: int = self.connection.recv()
        self.idle_since = time.monotonic()

    def ask(self, request: object, deadline: float) -> tuple[str, Any]:
        """The worker's next message. It is killed if none comes by the deadline."""
        self.connection.send(request)
        if not self.connection.poll(max(0, deadline - time.monotonic())):
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            raise TimeoutError
        kind, value = self.connection.recv()
        return kind, value


class _Body:
    """The chunks that a worker is making."""

    def __init__(self, messages: _Messages) -> None:
        self._messages = messages

    def __iter__(self) -> Iterator[bytes]:
        return (chunk for kind, chunk in self._messages if kind == PART)

    def close(self) -> None:
        self._messages.close()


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
        """Raises FunctionError if the handler crashes, and TimeoutError if it outruns its timeout.

        A streamed body keeps its worker until it is closed.
        """
        parts = self._run(function, event)
        kind, result = next(parts)
        if kind == PART:
            return result | {"body": _Body(parts)}
        parts.close()
        return result

    def _run(self, function: Function, event: dict[str, Any]) -> _Messages:
        """Yields the worker's messages. If it is closed before their end, the worker closes its stream too."""
        with self._slots:
            try:
                worker = self._take()
                deadline = time.monotonic() + function.timeout
                kind, value = worker.ask((function, event), deadline)
                while kind == PART:
                    try:
                        yield kind, value
                    except GeneratorExit:
                        worker.ask(False, deadline)
                        self._give_back(worker)
                        raise
                    kind, value = worker.ask(True, deadline)
            except TimeoutError:
                raise TimeoutError(f"{function.name} ran for more than {function.timeout} s") from None
            except (EOFError, OSError) as error:
                raise FunctionError(f"the process of {function.name} ended") from error
            self._give_back(worker)
        if kind == CRASH:
            raise FunctionError(value)
        yield kind, value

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
