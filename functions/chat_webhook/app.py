"""HTTP: verify a chat platform's event, queue it and acknowledge it."""

from typing import Any

from threadkeep.runtime import variables
from threadkeep.wiring import cold_start

with cold_start(*(["chat_queue"] if variables.CHAT_QUEUE_URL.value() else [])):
    from threadkeep.edge.webhook import answer_webhook


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return answer_webhook(event, context)
