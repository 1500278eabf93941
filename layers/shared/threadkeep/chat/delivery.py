"""Post an answer's parts in order, each once."""

import time
from collections.abc import Sequence

from threadkeep.chat.event_record import EventRecord
from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.chat.platforms.outbound import CALL_SECONDS, NoAnswer, PlatformError, Post, Sender
from threadkeep.errors import Unavailable
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure

_ATTEMPTS = 3
_LONGEST_PAUSE_SECONDS = 10  # A longer wait is spent on the queue, where it costs nothing.


def deliver(
    sender: Sender, event: ChatEvent, posts: Sequence[Post], posted: int, record: EventRecord, time_limit: Deadline
) -> list[str]:
    """Returns the ids that `Sender.post` gave."""
    ids = []
    for position in range(posted, len(posts)):
        if post_id := _post(sender, event, posts[position], position, time_limit):
            ids.append(post_id)
        if position + 1 < len(posts):
            record.mark_posted(position + 1)
    return ids


def _post(sender: Sender, event: ChatEvent, post: Post, position: int, time_limit: Deadline) -> str | None:
    for attempt in range(1, _ATTEMPTS + 1):
        if time_limit.left() < CALL_SECONDS:
            raise Unavailable("No time is left for another post.", retry_after=0)
        try:
            return sender.post(event, post, position)
        except NoAnswer as error:
            # No platform can tell a repeat from a new post, and a slow one has most likely shown it.
            log_failure("post", error, event=event.key)
            break
        except PlatformError as error:
            longest = time_limit.left(at_most=_LONGEST_PAUSE_SECONDS, keep=CALL_SECONDS)
            if error.retry_after is None or error.retry_after > longest or attempt == _ATTEMPTS:
                raise
            time.sleep(error.retry_after)
    return None
