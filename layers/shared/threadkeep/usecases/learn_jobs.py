"""Tell the worker that a scope has something to embed, extract or delete."""

from threadkeep.domain.jobs import LearnJob
from threadkeep.domain.time_budgets import NUDGE_SECONDS
from threadkeep.domain.writes import WorkLeft
from threadkeep.runtime.deadline import Deadline, Pending
from threadkeep.services import Services
from threadkeep.usecases.outages import Outages


def send(services: Services, scope_id: int, seconds: float) -> Pending[None]:
    """Starts to send the job, and returns at once."""
    return services.jobs.send(LearnJob(scope_id=scope_id).model_dump(), seconds)


def send_if_needed(services: Services, work: WorkLeft, deadline: Deadline) -> Pending[None] | None:
    """Starts to send the job, if a write has given the worker something to do."""
    # A scope whose embedding is behind has jobs on their way, and the first of them will do this work as well.
    if work.embedding_is_behind and services.embedding:
        return None
    if work.to_extract or (work.to_embed and services.embedding):
        return send(services, work.scope_id, deadline.left(at_most=NUDGE_SECONDS))
    return None


def wait_until_sent(sending: Pending[None] | None, outages: Outages) -> None:
    """Waits for the queue to take the job. If it does not, the work is only delayed until the next sweep."""
    if sending is not None:
        with outages.tolerated("nudge"):
            sending.result()
