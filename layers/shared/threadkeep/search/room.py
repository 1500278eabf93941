"""How much of a recall's ceiling a query may use, in bytes."""

from threadkeep.domain.limits import LOOKUP_BYTES, LOOKUP_BYTES_WITH_EVENTS
from threadkeep.search.demand import Demand


def most_bytes(demand: Demand, ceiling: int) -> int:
    """A wide question may use all of it. A lookup gets a third of a large one."""
    return ceiling if demand.wide or demand.last_time else min(ceiling, max(LOOKUP_BYTES, ceiling // 3))


def timeline_bytes(room: int, *, has_events: bool) -> int:
    """The timeline's part. One of facts alone leaves most of the telling to messages."""
    if not has_events:
        return room * 2 // 5
    return min(room * 5 // 6, max(LOOKUP_BYTES, room * 3 // 5))


def ranked_bytes(demand: Demand, room: int, spent: int, *, has_events: bool) -> int:
    """What is left for ranked memories and messages, once the timeline has spent its part.

    Events and plans take fewer words than messages, which then only fill in what extraction missed.
    """
    if not has_events:
        return room - spent
    wanted = LOOKUP_BYTES if demand.last_time else max(LOOKUP_BYTES_WITH_EVENTS, room // 8)
    return min(room - spent, max(wanted - spent // 2, wanted // 3))
