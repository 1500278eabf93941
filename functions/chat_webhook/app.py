"""HTTP: verify a chat platform's event, queue it and acknowledge it."""

from typing import Any

from threadkeep.edge.webhook import answer_webhook


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return answer_webhook(event)
