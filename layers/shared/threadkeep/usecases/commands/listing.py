"""Choose what answers "what do you remember?". Events are many, and must not crowd out what holds today."""

from threadkeep.api.answers import Memory, MemoryType
from threadkeep.api.requests import MemoryFilter
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import LISTED_EVENTS, LISTED_MEMORIES
from threadkeep.domain.time_budgets import QUEUE_SECONDS
from threadkeep.services import Services
from threadkeep.store.pages import Page


def what_is_remembered(services: Services, conversation: Conversation) -> tuple[list[Memory], bool]:
    """The newest facts, plans and notes, then a few events, and whether more is remembered."""

    def newest(limit: int, *types: MemoryType) -> Page[Memory, int]:
        seconds = conversation.deadline.left(keep=QUEUE_SECONDS)
        wanted = MemoryFilter(type=list(types))
        return services.store.history.list_memories(conversation.scope, wanted, limit=limit, seconds=seconds)

    standing, events = newest(LISTED_MEMORIES, "fact", "plan", "note"), newest(LISTED_EVENTS, "event")
    found = standing.rows + events.rows
    has_more = len(found) > LISTED_MEMORIES or standing.continues_from is not None or events.continues_from is not None
    return found[:LISTED_MEMORIES], has_more
