"""Delete messages by id, without looking for others that repeat them. For that, see forget_matter.py."""

from collections.abc import Sequence

from threadkeep.domain.conversation import Conversation
from threadkeep.domain.time_budgets import CACHE_SECONDS, LAST_QUEUE_SECONDS, QUEUE_SECONDS
from threadkeep.services import Services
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
