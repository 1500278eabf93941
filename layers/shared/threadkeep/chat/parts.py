"""Give one answer to what a platform delivers in parts: an album, a split paste, forwards and their comment.

The queue hands out a conversation's events one at a time, so the first part cannot wait for the others. It is held in
Postgres, and after a pause it goes to the back of the queue. The parts ahead of it join it there, and it is answered
when it comes round and finds no new ones.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from time import sleep, time

from pydantic import TypeAdapter

from threadkeep.chat.event_record import EventRecord
from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.chat.queueing import queue_event
from threadkeep.domain.conversation import Part
from threadkeep.domain.limits import MESSAGE_PARTS
from threadkeep.domain.time_budgets import (
    BACKGROUND_CALL_SECONDS,
    CHAT_COMMENT_PAUSE_SECONDS,
    CHAT_PARTS_GAP_SECONDS,
    CHAT_PARTS_PAUSE_SECONDS,
)
from threadkeep.errors import QueueUnavailable
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services
from threadkeep.store.chat_events import Claim
from threadkeep.text.commands import parse_command


@cache
def _events() -> TypeAdapter[list[ChatEvent]]:
    return TypeAdapter(list[ChatEvent])


def held_parts(claim: Claim) -> list[ChatEvent]:
    """The sender's parts that wait in this conversation, in the order in which they came."""
    return _events().validate_python(claim.parts) if claim.parts else []


def wait_for_more(services: Services, record: EventRecord, first: ChatEvent, held: Sequence[ChatEvent]) -> bool:
    """Sends the first part round the queue again. False if it is to be answered now."""
    if not held and not record.hold(first.key, asdict(first)):
        return False
    parts = held or [first]
    if first.parts_seen == len(parts):
        return False
    quiet_for = time() - max(part.accepted_at for part in parts)
    pause = CHAT_COMMENT_PAUSE_SECONDS if _are_only_comments(parts) else CHAT_PARTS_PAUSE_SECONDS
    sleep(max(0, pause - max(0, quiet_for)))
    try:
        queue_event(services.chat_queue, replace(first, parts_seen=len(parts)), BACKGROUND_CALL_SECONDS).result()
    except QueueUnavailable as error:
        log_failure("wait for more parts", error)
        return False
    return True


def continues(held: Sequence[ChatEvent], event: ChatEvent) -> bool:
    """Whether the event is one more part, and not the sender's next message."""
    last = max(held, key=_order)
    if len(held) >= MESSAGE_PARTS or _are_only_comments([*held, event]):
        return False
    if event.album and any(part.album == event.album for part in held):
        return True
    if min(abs(_sent_at(event) - _sent_at(part)) for part in held) > CHAT_PARTS_GAP_SECONDS:
        return False
    if _order(event) < _order(last) and event.open_end:
        return True
    if last.open_end == "forwards":
        return event.forwarded
    if last.open_end == "items":  # Words that come with them are about them, unless they are a command.
        return not event.only_as_part and (event.forwarded or parse_command(event.text) is None)
    return last.open_end == "text"


def joined(parts: Sequence[ChatEvent]) -> tuple[ChatEvent, tuple[Part, ...]]:
    """The last part that has words of the sender's, with what all the parts bring, and the words before its own.

    Each part's words keep their id, so that an edit or a deletion finds them.
    """
    ordered = [part.with_forward_as_quote() for part in sorted(parts, key=_order)]
    *earlier, last = [part for part in ordered if part.text] or [parts[0].with_forward_as_quote()]
    whole = replace(
        last,
        # Every part of a reply names the same message, while two forwards may say the same.
        quotes=(
            *dict.fromkeys(quote for part in ordered for quote in part.quotes if quote.how != "forward"),
            *(quote for part in ordered for quote in part.quotes if quote.how == "forward"),
        ),
        addressed=any(part.addressed for part in parts),
        has_media=any(part.has_media for part in parts),
        had_secret=any(part.had_secret for part in parts),
    )
    return whole, tuple(Part(id=part.message_id, text=part.text) for part in earlier)


def _are_only_comments(parts: Sequence[ChatEvent]) -> bool:
    return all(part.open_end == "forwards" for part in parts)


def _order(event: ChatEvent) -> tuple[int, float, float]:
    return event.number, event.sent_at, event.accepted_at


def _sent_at(event: ChatEvent) -> float:
    return event.sent_at or event.accepted_at
