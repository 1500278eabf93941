"""Stops the clock behind the service's time limits, so that a pause on the machine is never taken for an outage."""

import threading
from concurrent.futures import wait

from threadkeep.runtime import deadline

PATIENCE_SECONDS = 60


class StoppedClock:
    """A call may take as long as it needs, unless its service is in `hanging` or `now` has been moved past its limit.

    A hanging service is given its real time, and a request that waits for it in vain is charged that time.
    """

    def __init__(self, set_attribute=setattr):
        self.now = 0.0
        self.hanging = set()
        result = deadline.Pending.result

        def awaited(pending):
            seconds = pending._deadline.left()
            if pending._service not in self.hanging:
                wait([pending._future], seconds and PATIENCE_SECONDS)
            elif not wait([pending._future], seconds).done and threading.current_thread() is threading.main_thread():
                self.now += seconds
            return result(pending)

        set_attribute(deadline, "time", self)
        set_attribute(deadline.Pending, "result", awaited)

    def monotonic(self):
        return self.now
