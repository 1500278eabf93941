"""Delete messages by id or by thread, without looking for others that repeat them. For that, see forget_matter.py."""

from collections.abc import Sequence

from threadkeep.api.answers import ThreadDeletion
from threadkeep.domain.conversation import Conversation, Scope, now
from threadkeep.domain.time_budgets import CACHE_SECONDS, CLEARING_BATCH_SECONDS, LAST_QUEUE_SECONDS, QUEUE_SECONDS
from threadkeep.runtime.deadline import Deadline
from threadkeep.services import Services
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


def delete_messages(
    services: Services, conversation: Conversation, message_ids: Sequence[str], outages: Outages
) -> int:
    """Deletes messages and the memories that rest on them alone. Returns how many of the messages there were."""
    scope, deadline = conversation.scope, conversation.deadline
    deleted = services.store.forgetting.forget(
        scope, message_ids, at=conversation.accepted_at, seconds=deadline.left(keep=QUEUE_SECONDS)
    )
    seconds = deadline.left(at_most=CACHE_SECONDS, keep=LAST_QUEUE_SECONDS)
    caching.purge(services, scope, deleted.purge_version, outages, seconds)
    return deleted.found


def delete_thread(
    services: Services, scope: Scope, thread: str, deadline: Deadline, outages: Outages
) -> ThreadDeletion:
    """Deletes a thread's messages as `delete_messages` would. Those left at the deadline go to the worker."""
    store = services.store.forgetting
    deleted = store.delete_thread(scope, thread, at=now(), seconds=deadline.left(keep=CACHE_SECONDS))
    part = deleted.first_part
    caching.purge(services, scope, part.purge_version, outages)
    with outages.tolerated("clear deleted thread"):
        while not part.was_last and deadline.left() > CLEARING_BATCH_SECONDS:
            part = store.clear_deleted_threads(deleted.scope_id, seconds=deadline.left(keep=QUEUE_SECONDS))
    if part != deleted.first_part:  # A reply may have cached the profile between two parts.
        caching.purge(services, scope, part.purge_version, outages)
    if not part.was_last:
        learn_jobs.wait_until_sent(learn_jobs.send(services, deleted.scope_id, QUEUE_SECONDS), outages)
    return ThreadDeletion(messages=deleted.messages, finished=part.was_last)
