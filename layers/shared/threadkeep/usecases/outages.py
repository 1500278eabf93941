"""Carry on without a service that failed, and keep count of which did."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadkeep.api.answers import Degraded
from threadkeep.errors import CacheUnavailable, DatabaseUnavailable, EmbeddingsUnavailable, Unavailable
from threadkeep.runtime.activity import activity
from threadkeep.runtime.telemetry import log_failure

_NAMES: dict[type[Unavailable], Degraded] = {
    CacheUnavailable: "cache",
    DatabaseUnavailable: "database",
    EmbeddingsUnavailable: "embeddings",
}


class Outages:
    """The services that have failed during one request. Its answer reports them as `degraded`."""

    def __init__(self) -> None:
        self._down: set[Degraded] = set()

    @contextmanager
    def tolerated(self, step: str) -> Iterator[None]:
        """If a service is unavailable inside the block, logs that under `step` and goes on after the block."""
        try:
            yield
        except Unavailable as error:
            log_failure(step, error)
            self._down.update(name for kind, name in _NAMES.items() if isinstance(error, kind))
            activity().degraded.update(self._down)

    def include(self, other: "Outages") -> None:
        self._down |= other._down

    def __contains__(self, name: Degraded) -> bool:
        return name in self._down

    def names(self) -> list[Degraded]:
        return sorted(self._down)
