"""Verify, queue, acknowledge. The platforms wait 3 s, cold start included, so this imports as little as it can."""

import json
import time
from base64 import b64decode
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import zip_longest
from typing import Any

from threadkeep.chat.platforms.discord import receive as discord
from threadkeep.chat.platforms.events import ChatEvent, digest
from threadkeep.chat.platforms.inbound import Receipt, WebhookRequest
from threadkeep.chat.platforms.slack import receive as slack
from threadkeep.chat.platforms.telegram import receive as telegram
from threadkeep.chat.platforms.whatsapp import receive as whatsapp
from threadkeep.errors import NotFound
from threadkeep.runtime.deadline import Deadline
from threadkeep.text.cleaning import storable
from threadkeep.text.masking import mask_secrets
from threadkeep.wiring import services

_RECEIVERS: dict[str, Callable[[WebhookRequest], Receipt]] = {
    "slack": slack.receive,
    "telegram": telegram.receive,
    "discord": discord.receive,
    "whatsapp": whatsapp.receive,
}
_QUEUE_SECONDS = 2
# WhatsApp can bring a thousand messages in one request.
_SECONDS_PER_EVENT = 0.1
_MOST_SECONDS = 8


def answer_webhook(http: dict[str, Any]) -> dict[str, Any]:
    """Takes and returns API Gateway's shapes."""
    try:
        if (receive := _RECEIVERS.get(http["pathParameters"]["platform"])) is None:
            raise NotFound(f"path: there is no such webhook. Use one of {', '.join(_RECEIVERS)}.")
        receipt = receive(_request(http))
        _enqueue(receipt.events)
    except Exception as error:
        from threadkeep.edge.http_errors import error_answer

        return error_answer(error)
    if isinstance(receipt.answer, str):
        headers = {"Content-Type": "text/plain; charset=utf-8", "X-Content-Type-Options": "nosniff"}
        return {"statusCode": 200, "headers": headers, "body": receipt.answer}
    return {"statusCode": 200, "headers": {"Content-Type": "application/json"}, "body": json.dumps(receipt.answer)}


def _request(http: dict[str, Any]) -> WebhookRequest:
    body = http.get("body") or ""
    return WebhookRequest(
        method=http["requestContext"]["http"]["method"],
        headers=http.get("headers") or {},
        query=http.get("queryStringParameters") or {},
        body=b64decode(body) if http.get("isBase64Encoded") else body.encode(errors="replace"),
    )


def _enqueue(events: Sequence[ChatEvent]) -> None:
    """Each line's events go one after another, and the lines side by side."""
    if not events:
        return
    queue = services().chat_queue
    lines: dict[str, list[ChatEvent]] = {}
    for event in events:
        lines.setdefault(_line(event), []).append(_accepted(event))
    deadline = Deadline(min(_MOST_SECONDS, _QUEUE_SECONDS + _SECONDS_PER_EVENT * len(events)))
    for fronts in zip_longest(*lines.values()):
        sending = [
            queue.send(
                asdict(event),
                deadline.left(),
                MessageGroupId=_line(event),
                # A copy that will be ignored must not shadow one that will be answered.
                MessageDeduplicationId=digest(event.key, str(event.addressed)),
            )
            for event in fronts
            if event
        ]
        for pending in sending:
            pending.result()


def _line(event: ChatEvent) -> str:
    """An edit or a deletion has to wait for Postgres, so it does not stand in its conversation's line."""
    return digest(event.place, "changes", event.message_id) if event.is_change else event.conversation


def _accepted(event: ChatEvent) -> ChatEvent:
    text = storable(event.text)
    masked = mask_secrets(text)
    return replace(event, text=masked, had_secret=masked != text, accepted_at=time.time())
