"""Finish whatever a lost job, a failed purge or the passing of time has left."""

from threadkeep.domain.jobs import CatchUpJob
from threadkeep.domain.time_budgets import BACKGROUND_CALL_SECONDS, SWEEP_EXPIRY_SECONDS, SWEEP_PURGE_SECONDS
from threadkeep.runtime import settings
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import metric
from threadkeep.services import Services
from threadkeep.store.sweeping import CachePurge
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.outages import Outages


def sweep(services: Services) -> None:
    left = services.store.sweeping.sweep(
        quiet_seconds=services.bot.quiet_seconds,
        extraction=services.model is not None,
        embedding=services.embedding_label,
    )
    metric("BacklogAgeSeconds", left.backlog_age_seconds, "Seconds")
    # One service being down must not keep the others waiting.
    outages = Outages()
    _purge(services, left.purges, outages)
    with outages.tolerated("requeue"):
        for scope_id in left.erased_scope_ids:
            learn_jobs.send(services, scope_id, BACKGROUND_CALL_SECONDS).result()
        if left.any_scope_behind:
            services.jobs.send(CatchUpJob().model_dump(), BACKGROUND_CALL_SECONDS).result()
    services.store.chat_events.sweep_chat()
    if _expire(services):
        _purge(services, services.store.sweeping.pending_purges(), outages)


def _expire(services: Services) -> bool:
    """Deletes what has outlived the retention period, oldest first, and says whether there was any."""
    days, deadline, expired = settings.retention_days(), Deadline(SWEEP_EXPIRY_SECONDS), False
    while days and services.store.sweeping.expire_oldest(days):
        expired = True
        if not deadline.left():
            break
    return expired


def _purge(services: Services, purges: list[CachePurge], outages: Outages) -> None:
    deadline = Deadline(SWEEP_PURGE_SECONDS)
    with outages.tolerated("purge cache"):
        while purges and deadline.left():
            if services.cache:
                services.cache.purge(purges, BACKGROUND_CALL_SECONDS)
            purges = services.store.sweeping.settle_purges(purges)
