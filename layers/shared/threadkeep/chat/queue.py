"""The FIFO queue between the webhook and the worker."""

from functools import cache

from threadkeep.clients.queue import Queue
from threadkeep.errors import QueueUnavailable
from threadkeep.settings import setting

_queue_at = cache(Queue)


def chat_queue() -> Queue:
    if not (url := setting("THREADKEEP_CHAT_QUEUE_URL")):
        raise QueueUnavailable("There is no chat queue. Deploy with this platform turned on.")
    return _queue_at(url)
