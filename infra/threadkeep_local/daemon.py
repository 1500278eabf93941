"""Runs a server program that cannot outlive this process."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from threadkeep_local.errors import StackError

START_SECONDS = 120  # Long enough for Postgres to replay its log after a crash.
STOP_SECONDS = 30

# A watcher waits on a pipe that only this process holds. When the pipe closes, by an orderly stop or by kill -9,
# the watcher interrupts its own new process group, which holds nothing but itself and the server.
# The pipe comes in as descriptor 1: a shell closes a background job's 0, and any higher one may be the server's.
_LIFELINE = '(read _ <&1; kill -INT 0) & exec "$@" >&2'


@contextmanager
def run_daemon(command: Sequence[str | Path], log: Path, is_ready: Callable[[], bool], **popen: Any) -> Iterator[None]:
    reading, writing = os.pipe()
    with log.open("wb") as output, os.fdopen(reading) as lifeline:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _LIFELINE, "sh", *command],
            stdin=subprocess.DEVNULL,
            stdout=lifeline,
            stderr=output,
            start_new_session=True,
            **popen,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                ending = log.read_text(errors="replace")[-1500:]
                raise StackError(f"{Path(command[0]).name} did not start. {log} ends with:\n{ending}")
            time.sleep(0.02)
        yield
    finally:
        os.close(writing)
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
