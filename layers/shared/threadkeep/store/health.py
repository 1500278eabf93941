"""What the doctor reads of a migrated database."""

from datetime import datetime

from threadkeep.api.fields import Shape
from threadkeep.store.subject import Subject


class LastFailure(Shape):
    at: datetime
    step: str
    reason: str


class BacklogHealth(Shape):
    """The background work that waits, over all scopes."""

    due: int  # Messages that are ready for extraction.
    due_seconds: float  # How long the oldest has waited.
    failed: int  # Messages set aside after repeated failures.
    unswept: int  # Messages that a running sweeper would have made due by now.
    unembedded: int  # Passages without a vector.
    unembedded_seconds: float
    late_purges: int  # Scopes whose cache should have been purged by now.
    last_failure: LastFailure | None


class HealthStore(Subject):
    def applied_migrations(self) -> set[int]:
        return set(self._db.call("applied_migrations"))

    def backlog_health(self, *, quiet_seconds: float, embedding: str | None) -> BacklogHealth:
        found = self._db.call("backlog_health", quiet_seconds=float(quiet_seconds), embedding=embedding)
        return BacklogHealth.model_validate(found)
