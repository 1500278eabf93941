"""Turn another system's rows into records, with ids that come out the same each time."""

import hashlib
import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC
from functools import partial
from typing import Any
from uuid import UUID

from threadkeep.api.fields import MAX_MESSAGE_BYTES, MAX_NOTE_CHARS
from threadkeep.api.records import MemoryRecord, MessageRecord
from threadkeep.api.requests import MAIN_THREAD
from threadkeep.text.cleaning import normalise, size, storable
from threadkeep.text.masking import mask_secrets
from threadkeep_cli.transfer import cells
from threadkeep_cli.transfer.fields import Fields
from threadkeep_cli.transfer.people import People, scope_of
from threadkeep_cli.transfer.rows import Choices, LeftOut
from threadkeep_cli.transfer.states import check_live
from threadkeep_cli.transfer.texts import MEMORY_KINDS, read_texts


class Converter:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._last_ids: dict[tuple[str, str], str] = {}
        self._seen: Counter[str] = Counter()
        self._serials: dict[object, int] = {}
        self._conversations: dict[str, dict[int, int]] = defaultdict(dict)
        self._times: dict[str, dict[object, int]] = defaultdict(dict)
        self.people = People(choices)
        self.unknown_states: Counter[str] = Counter()

    def records(self, fields: Fields, conversation: int) -> list[MessageRecord | MemoryRecord]:
        """Their scope is the row's user. Raises LeftOut, or ValueError for a bad row."""
        check_live(fields, is_memory=False)  # Nothing else about a deleted row has to be sound.
        texts = read_texts(fields)
        unknown_state = check_live(fields, is_memory=texts[0].kind in MEMORY_KINDS)
        common = {
            "scope": (scope := scope_of(fields)),
            "author": fields.get("author", cells.name),
            "created_at": fields.get("created_at", partial(cells.moment, choices=self._choices)),
        }
        records: list[MessageRecord | MemoryRecord] = []
        for kind, column, written in texts:
            text = safe_text(written)
            if kind in MEMORY_KINDS:
                records.append(self._memory(fields, kind, text, common))
            else:
                author = {"author": None} if column in fields.columns.get("reply", []) else {}
                records.append(self._message(fields, kind, text, common | author, conversation))
        self.people.see(fields, scope, is_assistant=texts[0].kind == "assistant")
        self.unknown_states.update(filter(None, [unknown_state]))
        return records

    def in_order(self, records: Iterable[MessageRecord | MemoryRecord]) -> list[MessageRecord | MemoryRecord]:
        """Each scope together, once each, and by time where all its rows have one: a table's dump is in no order.

        A question and its answer are often stored at one instant, and then their rows' serial ids tell which was first.
        """
        by_scope: dict[str, dict[object, MessageRecord | MemoryRecord]] = defaultdict(dict)
        for record in records:
            by_scope[record.scope].setdefault(record.id, record)
        ordered = []
        for found in by_scope.values():
            rows = list(found.values())
            if all(record.created_at for record in rows):
                if found.keys() <= self._serials.keys():
                    rows.sort(key=lambda record: self._serials[record.id])
                rows.sort(key=lambda record: record.created_at or 0)
            ordered += rows
        return ordered

    def _memory(self, fields: Fields, kind: str, text: str, common: dict[str, Any]) -> MemoryRecord:
        if len(text) > MAX_NOTE_CHARS:
            raise ValueError(f"its text is over {MAX_NOTE_CHARS:,} characters; split it")
        return MemoryRecord.model_validate(
            common
            | {
                "type": "memory",
                "id": memory_id(common["scope"], text, common["author"]),
                "kind": kind,
                "text": text,
                "pinned": bool(fields.get("pinned", cells.flag)),
                "stated_at": fields.get("updated_at", partial(cells.moment, choices=self._choices)),
                "expires_at": fields.get("expires_at", partial(cells.expiry, choices=self._choices)),
            }
        )

    def _message(
        self, fields: Fields, role: str, text: str, common: dict[str, Any], conversation: int
    ) -> MessageRecord:
        if size(text) > MAX_MESSAGE_BYTES:
            raise ValueError(f"its text is over {MAX_MESSAGE_BYTES:,} bytes; split it")
        if fields.word("command") == "true":
            raise LeftOut("commands")
        scope, thread = common["scope"], fields.get("thread", cells.name)
        if thread is None:
            numbers = self._conversations[scope]
            number = numbers.setdefault(conversation, len(numbers) + 1)
            thread = MAIN_THREAD if number == 1 else str(number)
        # With neither id nor time, one "yes" is told from another by all that was said before it.
        own_id = fields.get("id", cells.name)
        said_at = common["created_at"] and common["created_at"].astimezone(UTC)
        digest = digest_of(scope, thread, role, text, own_id or said_at or self._last_ids.get((scope, thread)))
        if own_id is None:
            self._seen[digest] += 1
            repeat = self._seen[digest]
        else:  # An id that comes again at another time is not a message's own.
            repeat = self._times[digest].setdefault(common["created_at"], len(self._times[digest]))
        id = self._last_ids[scope, thread] = digest_of(digest, repeat)
        if own_id and own_id.isdecimal():
            self._serials[id] = int(own_id)
        message = {"type": "message", "id": id, "thread": thread, "role": role, "content": text}
        zone = self._choices.timezone if self._choices.timezone != "UTC" else None
        return MessageRecord.model_validate(common | message | {"timezone": zone})


def safe_text(written: str) -> str:
    """Ids may be hashes of a text, so it must hold no secret, and not depend on how accents were saved."""
    return mask_secrets(one_form(written))


def one_form(written: str) -> str:
    return unicodedata.normalize("NFC", storable(written))


def memory_id(scope: str, text: str, author: str | None) -> UUID:
    return UUID(digest_of(scope, normalise(text), author), version=4)


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]
