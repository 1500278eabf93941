"""The process that imports the handlers once and forks a worker on request. `workers.py` is its other end."""

import gc
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

from threadkeep_local.runtime import invoke_here, is_streamed, load_handler
from threadkeep_local.template import load_application
from threadkeep_local.workers import CRASH, END, PART


def _preload() -> None:
    """Runs every function's init, which builds its clients, so that a new worker has only to connect."""
    for function in load_application().functions.values():
        with suppress(Exception):  # As on Lambda, a function that cannot load fails alone, when it is invoked.
            load_handler(function)
    if threading.active_count() > 1 or psutil.Process().net_connections("tcp"):
        raise RuntimeError("A function's init started a thread or a connection, which forked workers cannot share.")
    gc.freeze()  # Or each worker's first collection would copy every page.


def _work(parent: Connection) -> None:
    parent.send(os.getpid())
    while True:
        function, event = parent.recv()
        try:
            result = invoke_here(function, event)
            if is_streamed(result):
                _stream(parent, result)
                result = None
            parent.send((END, result))
        except Exception as error:
            traceback.print_exc()
            parent.send((CRASH, f"{type(error).__name__}: {error}"))


def _stream(parent: Connection, result: dict[str, Any]) -> None:
    """Sends the status and headers, and then a chunk each time that the parent wants one."""
    with closing(result.pop("body")) as body:
        parent.send((PART, result))
        chunks = iter(body)
        while parent.recv() and (chunk := next(chunks, None)):
            parent.send((PART, chunk))


def main() -> None:
    _preload()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Workers that end leave no zombies.
    requests = socket.socket(fileno=sys.stdin.fileno())
    while descriptors := socket.recv_fds(requests, 1, 1)[1]:
        if os.fork() == 0:
            try:
                requests.close()
                _work(Connection(descriptors[0]))
            finally:
                os._exit(0)
        os.close(descriptors[0])
    # The stack has stopped or was killed. Our process group is this process and its workers.
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
