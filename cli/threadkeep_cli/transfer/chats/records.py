"""Turn conversations and saved memories into records, with ids that a later export repeats."""

import re
from collections.abc import Iterator
from typing import Any

from threadkeep.api.fields import MAX_MESSAGE_BYTES, MAX_NOTE_CHARS
from threadkeep.api.records import MemoryRecord, MessageRecord
from threadkeep.text.cleaning import size
from threadkeep_cli.transfer.chats.conversation import Conversation
from threadkeep_cli.transfer.chats.times import moment
from threadkeep_cli.transfer.foreign import digest_of, memory_id, one_form, safe_text

_BLOCK_CHARS = 1_000_000
_LONGEST_SECRET = 20_000


def message_records(conversation: Conversation, scope: str) -> Iterator[MessageRecord]:
    """An id does not depend on the text, so a deleted message stays out even if a later export words it otherwise."""
    thread = _thread(conversation)
    times = [moment(said.time) for said in conversation.said]
    begun, changed = map(moment, conversation.times)
    place = None
    for said, time in zip(conversation.said, times, strict=True):
        time = time or place or begun or next(filter(None, times), changed)
        place = time and max(time, place or time)  # An answer may be dated before its question.
        for number, part in enumerate(_message_parts(said.text.strip())):
            yield MessageRecord.model_validate(
                {
                    "type": "message",
                    "scope": scope,
                    "id": digest_of(thread, said.id, number),
                    "thread": thread,
                    "role": said.role,
                    "content": part,
                    "created_at": time,
                    "stored_at": place if place != time else None,
                    "learn": conversation.learn,
                }
            )


def memory_records(text: str, time: Any, scope: str) -> Iterator[MemoryRecord]:
    for part in _parts(safe_text(text), MAX_NOTE_CHARS):
        fact = {"type": "memory", "scope": scope, "kind": "fact", "text": part, "created_at": moment(time)}
        yield MemoryRecord.model_validate(fact | {"id": memory_id(scope, part, None)})


def _thread(conversation: Conversation) -> str:
    """Not the title: that can be changed, and would outlast the messages that it sums up."""
    id = conversation.id
    if not re.fullmatch(r"(?a)[\w-]{1,100}", id):
        first = conversation.said[0]
        id = digest_of(id or [conversation.times[0], first.id, safe_text(first.text[:_BLOCK_CHARS])])
    return f"{conversation.service.lower()}:{id}"


def _message_parts(text: str) -> Iterator[str]:
    """The service masks each message, so only one that is split is masked here: a cut could hide a secret from it."""
    if len(text) <= MAX_MESSAGE_BYTES and size(whole := one_form(text)) <= MAX_MESSAGE_BYTES:
        yield whole
    else:
        for block in _blocks(text):
            yield from _parts(safe_text(block), MAX_MESSAGE_BYTES)


def _blocks(text: str) -> Iterator[str]:
    """Cuts a huge text where that parts no secret, since masking takes many times a text's size in memory."""
    start = 0
    for near in range(_BLOCK_CHARS, len(text), _BLOCK_CHARS):
        cut = text.rfind(" ", near - _LONGEST_SECRET, near) + 1 or near
        before, after = text[cut - _LONGEST_SECRET : cut], text[cut : cut + _LONGEST_SECRET]
        if safe_text(before) + safe_text(after) == safe_text(before + after):
            yield text[start:cut]
            start = cut
    yield text[start:]


def _parts(text: str, max_bytes: int) -> Iterator[str]:
    """Splits a long text, at a line's end or a space where one is near."""
    start = 0
    while start < len(text):
        part = text[start : start + max_bytes].encode()[:max_bytes].decode(errors="ignore")
        if start + len(part) < len(text):
            ends = (part.rfind(gap, len(part) // 2) + 1 for gap in ("\n", " "))
            part = part[: next(filter(None, ends), len(part))]
        start += len(part)
        if part.strip():
            yield part
