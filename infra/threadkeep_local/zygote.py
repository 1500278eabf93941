"""The process that imports the handlers once and forks a worker on request. `workers.py` is its other end."""

import gc
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

import psutil

from threadkeep_local.runtime import invoke_here, load_handler
from threadkeep_local.template import load_application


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
        outcome: tuple[object, str | None]
        try:
            outcome = invoke_here(function, event), None
        except Exception as error:
            traceback.print_exc()
            outcome = None, f"{type(error).__name__}: {error}"
        parent.send(outcome)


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
