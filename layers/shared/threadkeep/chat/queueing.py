"""Put an event on the chat queue, in the group that keeps its order."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from threadkeep.chat.platforms.events import ChatEvent, digest
from threadkeep.runtime.deadline import Pending

if TYPE_CHECKING:
    from threadkeep.adapters.queue import Queue


def queue_event(queue: "Queue", event: ChatEvent, seconds: float) -> Pending[None]:
    # A copy that will be ignored must not shadow one that will be answered.
    copy = str(event.parts_seen or event.addressed)
    return queue.send(
        asdict(event), seconds, MessageGroupId=group_of(event), MessageDeduplicationId=digest(event.key, copy)
    )


def group_of(event: ChatEvent) -> str:
    """The queue's group. An edit may wait for Postgres, so it must not hold up replies."""
    return digest(event.place, "changes", event.message_id) if event.is_change else event.conversation
