"""The invocations that no request makes: queue deliveries and the schedule."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from threadkeep_local.queues import Queues
from threadkeep_local.runtime import FunctionError, Invoke
from threadkeep_local.template import Function, Trigger

POLLERS = 4  # For each queue.
RECHECK_SECONDS = 1  # Only a message whose delay ends waits for this; a new one wakes a poller at once.
_WAKING_ACTIONS = ("SendMessage", "DeleteMessage", "ChangeMessageVisibility")


@contextmanager
def run_background(queues: Queues, invoke: Invoke) -> Iterator[None]:
    stopped = threading.Event()
    changed = threading.Condition(queues.aws.lock)

    def wake(action: str) -> None:
        if action.startswith(_WAKING_ACTIONS):
            changed.notify_all()

    def poll(trigger: Trigger) -> None:
        while not stopped.is_set():
            with changed:
                if not (records := queues.receive(trigger)):
                    changed.wait(RECHECK_SECONDS)
                    continue
            with suppress(FunctionError, TimeoutError):  # The messages come back when their visibility timeout ends.
                queues.deliver(trigger, records, invoke)

    def repeat(function: Function, seconds: int) -> None:
        while not stopped.is_set():
            with suppress(FunctionError, TimeoutError):  # The next run is the retry.
                invoke(function, {"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}})
            stopped.wait(seconds)

    queues.aws.listeners.append(wake)
    for trigger in queues.application.triggers * POLLERS:
        threading.Thread(target=poll, args=[trigger], daemon=True).start()
    for schedule in queues.application.schedules.items():
        threading.Thread(target=repeat, args=schedule, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
