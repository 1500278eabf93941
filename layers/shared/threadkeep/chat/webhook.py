"""Verify a platform's request and queue its events. The platforms wait only 3 s, so this imports very little."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from threadkeep.chat.platforms.events import ChatEvent, Quote
from threadkeep.chat.platforms.inbound import Receipt, WebhookRequest
from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep.chat.queueing import group_of, queue_event
from threadkeep.domain.limits import QUOTED_BYTES, QUOTED_MESSAGES
from threadkeep.domain.time_budgets import WEBHOOK_QUEUE_SECONDS, WEBHOOK_SECONDS, WEBHOOK_SECONDS_PER_EVENT
from threadkeep.errors import NotFound
from threadkeep.runtime.deadline import Deadline
from threadkeep.text.cleaning import cut, storable
from threadkeep.text.masking import mask_secrets
from threadkeep.text.names import clean_name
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
        groups.setdefault(group_of(event), []).append(_accepted(event))
    deadline = Deadline(min(WEBHOOK_SECONDS, WEBHOOK_QUEUE_SECONDS + WEBHOOK_SECONDS_PER_EVENT * len(events)))
    for fronts in zip_longest(*groups.values()):
        sending = [queue_event(queue, event, deadline.left()) for event in fronts if event]
        for pending in sending:
            pending.result()


def _accepted(event: ChatEvent) -> ChatEvent:
    """The event as it is queued: dated, and with its secrets masked."""
    text = storable(event.text)
    masked = mask_secrets(text)
    return replace(
        event,
        text=masked,
        had_secret=masked != text,
        accepted_at=time.time(),
        sender_name=clean_name(event.sender_name),
        forwarded_from=clean_name(event.forwarded_from),
        quotes=_accepted_quotes(event.quotes[:QUOTED_MESSAGES]),
    )


def _accepted_quotes(quotes: Sequence[Quote]) -> tuple[Quote, ...]:
    """They are masked before they are cut, as half a secret may not be recognized."""
    return tuple(
        replace(q, text=cut(mask_secrets(storable(q.text)), QUOTED_BYTES // len(quotes)), name=clean_name(q.name))
        for q in quotes
    )
