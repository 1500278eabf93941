"""Erase all that a scope holds."""

from threadkeep.api.answers import ErasedCounts
from threadkeep.domain.conversation import Scope, now
from threadkeep.domain.time_budgets import CACHE_SECONDS, CLEARING_BATCH_SECONDS, MANAGING_SECONDS, QUEUE_SECONDS
from threadkeep.runtime.deadline import Deadline
from threadkeep.services import Services
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


def erase(services: Services, scope: Scope, deadline: Deadline, outages: Outages) -> ErasedCounts:
    """Makes the scope unreadable at once, then deletes its rows. Those left at the deadline go to the worker."""
    seconds = deadline.left(at_most=MANAGING_SECONDS, keep=CACHE_SECONDS)
    erased = services.store.forgetting.erase_scope(scope, at=now(), seconds=seconds)
    caching.purge(services, scope, erased.purge_version, outages)
    uncleared = list(erased.uncleared)
    with outages.tolerated("clear erased scope"):
        while uncleared and clear_erased(services, uncleared[0], deadline):
            del uncleared[0]
    if uncleared and (seconds := deadline.left(at_most=QUEUE_SECONDS)):
        learn_jobs.wait_until_sent(learn_jobs.send(services, uncleared[0], seconds), outages)
    return ErasedCounts(messages=erased.messages, memories=erased.memories, finished=not uncleared)


def clear_erased(services: Services, scope_id: int, deadline: Deadline) -> bool:
    """Deletes an erased scope's rows, or another scope's deleted threads, batch by batch. False if time ran out."""
    while deadline.left() > CLEARING_BATCH_SECONDS:
        if services.store.forgetting.clear_erased(scope_id, seconds=deadline.left(keep=QUEUE_SECONDS)):
            return True
    return False
