"""Moves the stopped clock while a call hangs, so that no test waits or depends on the machine."""

from concurrent.futures import wait

from threadkeep.runtime import deadline

_SERVICES = {
    "The database": "database",
    "The cache": "cache",
    "The queue": "queue",
    "The embedder": "embedder",
    "The chat model": "model",
}


class Killed(BaseException):
    """The end of a function's process."""


class Clock:
    """A call that its proxy stalls takes all the time that it is allowed; one to a `slow` service just makes it."""

    def __init__(self, proxies, stopped, patch):
        self.slow = set()
        self.calls_to_live = None  # After this many, the process is dead: no `finally` reaches a service either.
        self._proxies = proxies
        self._stopped = stopped
        self._under_way = []
        start, result = deadline.Pending.__init__, deadline.Pending.result

        def started(pending, call, seconds, failure, service):
            self._live_through_call()
            pending.name = _SERVICES[service]
            pending.stalls_before, pending.due = proxies[pending.name].stalls, self.now + seconds
            start(pending, call, seconds, failure, service)
            self._under_way.append(pending)

        def awaited(pending):
            if self._hangs(pending):
                self._advance(pending.due)
            elif pending.name in self.slow:
                self._advance(pending.due - 0.001)
            self._under_way.remove(pending)
            return result(pending)

        patch.setattr(deadline.Pending, "__init__", started)
        patch.setattr(deadline.Pending, "result", awaited)

    @property
    def now(self):
        return self._stopped.now

    def _hangs(self, pending):
        """Waits until the call has ended, or is known not to end in time."""
        while not wait([pending._future], 0.002).done:
            if self.now >= pending.due or self._proxies[pending.name].stalls > pending.stalls_before:
                return True
        return False

    def _advance(self, moment):
        for overlapping in list(self._under_way):
            if overlapping.name != "model":  # A test may be making this request from inside the model's script.
                self._hangs(overlapping)
        self._stopped.now = max(self.now, moment)

    def _live_through_call(self):
        if self.calls_to_live == 0:
            raise Killed
        if self.calls_to_live is not None:
            self.calls_to_live -= 1
