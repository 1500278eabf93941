"""Correct a memory, withdraw messages and erase a scope. Each also purges the cache, or else the sweeper does."""

from collections.abc import Sequence

from threadkeep.api.answers import ErasedCounts, Memory
from threadkeep.api.requests import MemoryChange
from threadkeep.domain.conversation import Conversation, Scope, now
from threadkeep.domain.time_budgets import CACHE_SECONDS, QUEUE_SECONDS
from threadkeep.runtime.deadline import Deadline
from threadkeep.services import Services
from threadkeep.usecases.commands.notes import embed_memories, memory_row, refuse_secret
from threadkeep.usecases.conversation import turns
from threadkeep.usecases.outages import Outages


def purge_cache(
    services: Services, scope: Scope, version: int | None, outages: Outages, seconds: float = CACHE_SECONDS
) -> None:
    if services.cache and version is not None:
        with outages.tolerated("purge cache"):
            services.cache.purge([(scope.digest, version)], seconds)


def withdraw(services: Services, conversation: Conversation, message_ids: Sequence[str], outages: Outages) -> int:
    """Deletes messages and what rested on them alone, and returns how many of them there were."""
    deadline = conversation.deadline
    result = services.db.call(
        "forget",
        seconds=deadline.left(keep=QUEUE_SECONDS),
        scope=conversation.scope.digest,
        memories=[],
        messages=list(message_ids),
        at=conversation.accepted_at,
    )
    seconds = deadline.left(at_most=CACHE_SECONDS, keep=QUEUE_SECONDS / 2)
    purge_cache(services, conversation.scope, result["purge"], outages, seconds)
    return int(result["count"])


def change_memory(services: Services, conversation: Conversation, memory_id: str, change: MemoryChange) -> Memory:
    """The conversation's author is the memory's."""
    if change.text is not None:
        refuse_secret(change.text)
    result = services.db.call(
        "update_memory",
        seconds=conversation.deadline.left(),
        scope=conversation.scope.digest,
        id=memory_id,
        correction=None if change.text is None else memory_row(change.text.strip(), conversation.author),
        pinned=change.pinned,
        at=conversation.accepted_at,
    )
    outages = Outages()
    purge_cache(services, conversation.scope, result["purge"], outages)
    if change.text is not None:
        embed_memories(services, result["scope_id"], conversation.deadline, outages)
    return Memory.model_validate(result["memory"])


def erase(services: Services, scope: Scope, deadline: Deadline, outages: Outages) -> ErasedCounts:
    """The scope is unreadable at once. Rows that are not deleted by the deadline are left to the worker."""
    seconds = deadline.left(at_most=10, keep=CACHE_SECONDS)
    result = services.db.call("erase_scope", seconds=seconds, scope=scope.row(), at=now())
    purge_cache(services, scope, result["purge"], outages)
    uncleared = result["uncleared"]
    with outages.tolerated("clear erased scope"):
        while uncleared and clear_erased(services, uncleared[0], deadline):
            del uncleared[0]
    if uncleared and (seconds := deadline.left(at_most=QUEUE_SECONDS)):
        turns.wait_for_job(turns.send_learn_job(services, uncleared[0], seconds), outages)
    return ErasedCounts(messages=result["messages"], memories=result["memories"], finished=not uncleared)


def clear_erased(services: Services, scope_id: int, deadline: Deadline) -> bool:
    while deadline.left() > 1:
        if services.db.call("clear_erased", seconds=deadline.left(keep=QUEUE_SECONDS), scope_id=scope_id):
            return True
    return False
