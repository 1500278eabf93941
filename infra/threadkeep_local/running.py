"""Lets the command line find a running `threadkeep dev`. Kept light, since every command may import it."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from threadkeep_local.private_files import write_private


class RunningDev(NamedTuple):
    url: str
    key: str


class DevQueues(NamedTuple):
    access_key: str
    urls: dict[str, str]  # Named as in a deployed stack's outputs.


def _folder() -> Path:
    return Path(os.environ.get("THREADKEEP_STATE_DIR") or platformdirs.user_state_path("threadkeep"))


def find_running_dev() -> RunningDev | None:
    """Returns this user's `dev`; of several, the one that started first."""
    state = _read_state()
    return RunningDev(*state["dev"]) if state else None


def find_dev_queues() -> DevQueues | None:
    state = _read_state()
    return DevQueues(*state["queues"]) if state and state["queues"] else None


def _read_state() -> Any:
    for path in sorted(_folder().glob("dev-*.json")):
        with suppress(FileNotFoundError), path.open() as state:
            try:
                fcntl.flock(state, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return json.load(state)
            path.unlink()  # Its lock went with its process, which was killed.
    return None


@contextmanager
def announce(dev: RunningDev, queues: DevQueues | None = None) -> Iterator[None]:
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = _folder() / f"dev-{time.time_ns()}.draft"
    path = draft.with_suffix(".json")
    write_private(draft, json.dumps({"dev": dev, "queues": queues}))
    with draft.open() as state:
        fcntl.flock(state, fcntl.LOCK_EX)
        draft.rename(path)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
