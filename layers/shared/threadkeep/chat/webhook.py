"""Verify a platform's request and queue its events. The platforms wait only 3 s, so this imports very little."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import zip_longest

from threadkeep.chat.platforms.events import ChatEvent, digest
from threadkeep.chat.platforms.inbound import Receipt, WebhookRequest
from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep.domain.time_budgets import WEBHOOK_QUEUE_SECONDS, WEBHOOK_SECONDS, WEBHOOK_SECONDS_PER_EVENT
from threadkeep.errors import NotFound
from threadkeep.runtime.deadline import Deadline
from threadkeep.text.cleaning import storable
from threadkeep.text.masking import mask_secrets
from threadkeep.wiring import services

_RECEIVERS = {platform.name: platform.load_receiver() for platform in PLATFORMS}


def accept(platform: str, request: WebhookRequest) -> Receipt:
    """Checks the request's signature and queues its events. The receipt says what to answer the platform."""
    if (receive := _RECEIVERS.get(platform)) is None:
        raise NotFound(f"path: there is no such webhook. Use one of {', '.join(_RECEIVERS)}.")
    receipt = receive(request)
    _enqueue(receipt.events)
    return receipt


def _enqueue(events: Sequence[ChatEvent]) -> None:
    """Queues the events of each group in order, and the groups side by side."""
    if not events:
        return
    queue = services().chat_queue
    groups: dict[str, list[ChatEvent]] = {}
    for event in events:
        groups.setdefault(_group(event), []).append(_accepted(event))
    deadline = Deadline(min(WEBHOOK_SECONDS, WEBHOOK_QUEUE_SECONDS + WEBHOOK_SECONDS_PER_EVENT * len(events)))
    for fronts in zip_longest(*groups.values()):
        sending = [
            queue.send(
                asdict(event),
                deadline.left(),
                MessageGroupId=_group(event),
                # A copy that will be ignored must not shadow one that will be answered.
                MessageDeduplicationId=digest(event.key, str(event.addressed)),
            )
            for event in fronts
            if event
        ]
        for pending in sending:
            pending.result()


def _group(event: ChatEvent) -> str:
    """The queue's group, which keeps order. An edit may wait for Postgres, so it must not hold up replies."""
    return digest(event.place, "changes", event.message_id) if event.is_change else event.conversation


def _accepted(event: ChatEvent) -> ChatEvent:
    """The event as it is queued: dated, and with its secrets masked."""
    text = storable(event.text)
    masked = mask_secrets(text)
    return replace(event, text=masked, had_secret=masked != text, accepted_at=time.time())
