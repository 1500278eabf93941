"""Turn another system's rows into records, with ids that come out the same each time."""

import hashlib
import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from threadkeep.fields import MAX_MESSAGE_BYTES, MAX_NOTE_CHARS
from threadkeep.records import MemoryRecord, MessageRecord
from threadkeep.schemas import MAIN_THREAD
from threadkeep.text.cleaning import fold, size, storable
from threadkeep.text.masking import mask_secrets
from threadkeep_cli.transfer import cells
from threadkeep_cli.transfer.rows import TEXT_FIELDS, Choices, Row

T = TypeVar("T")

_ROLES = dict.fromkeys(("user", "human"), "user") | dict.fromkeys(("assistant", "ai", "bot", "model"), "assistant")
_NOT_KEPT = ("system", "developer", "tool", "function")
# Stands in until it is known whether the file names any user.
NO_USER = "\ufffd"


class LeftOut(Exception):
    """A sound row that is not for keeping. The message says what sort it is."""


class Fields:
    """A row, by what its columns mean."""

    def __init__(self, row: Row, choices: Choices) -> None:
        self._cells = row.cells
        self.columns = choices.columns_by_field(row.cells)

    def get(self, field: str, read: Callable[[Any], T]) -> T | None:
        value = self._cells[self.columns[field]] if field in self.columns else None
        # "None" is something that people say.
        if value is None or (field not in TEXT_FIELDS and cells.is_empty(value)):
            return None
        try:
            return read(value)
        except ValueError as error:
            raise ValueError(f"{self.columns[field]} {error}") from None

    def word(self, field: str) -> str:
        return (self.get(field, str) or "").strip().lower()

    def user(self) -> str | None:
        """mem0 also keeps memories for an agent or a run alone."""
        for field, label in (("scope", ""), ("agent", "agent:"), ("run", "run:")):
            if name := self.get(field, cells.name):
                return label + name
        return None


class Converter:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._last_ids: dict[tuple[str, str], str] = {}
        self._seen: Counter[str] = Counter()
        self._serials: dict[object, int] = {}
        self._conversations: dict[str, dict[int, int]] = defaultdict(dict)

    def record(self, fields: Fields, conversation: int) -> MessageRecord | MemoryRecord:
        """Its scope is the row's user. Raises ValueError for a bad row."""
        gone = fields.get("deleted", cells.is_set) or fields.word("status") in ("replaced", "deleted")
        if gone or fields.get("active", cells.flag) is False:
            raise LeftOut("deleted, forgotten or replaced")
        if not fields.columns.keys() & set(TEXT_FIELDS):
            if fields.word("role") in ("assistant", *_NOT_KEPT):
                raise LeftOut("without text")
            raise ValueError(
                "it has no content, message, text, fact, memory or note; name it with --column content=NAME"
            )
        texts = {field: fields.get(field, cells.text) or "" for field in TEXT_FIELDS}
        if (field := next((field for field, text in texts.items() if text.strip()), None)) is None:
            raise LeftOut("without text")
        # The ids are hashes of this text, so it must hold no secret, and not depend on how accents were saved.
        text = mask_secrets(unicodedata.normalize("NFC", storable(texts[field].strip())))
        kind = self._kind(fields, field)
        common = {
            "scope": fields.user() or NO_USER,
            "author": fields.get("author", cells.name),
            "created_at": fields.get("created_at", partial(cells.moment, choices=self._choices)),
        }
        if kind in ("fact", "note"):
            return self._memory(fields, kind, text, common)
        return self._message(fields, kind, text, common, conversation)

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

    def _kind(self, fields: Fields, text_field: str) -> str:
        """A memory's kind or a message's role."""
        kind = fields.word("kind")
        if kind in ("fact", "note"):
            return kind
        role = fields.word("role") or (kind if kind in (*_ROLES, *_NOT_KEPT) else "")
        if text_field == "content" and role:
            if role in _NOT_KEPT:
                raise LeftOut("from the system or a tool")
            if role not in _ROLES:
                raise ValueError(f"role {role[:40]!r} is unknown; write user or assistant")
            return _ROLES[role]
        if self._choices.kind or text_field != "content":
            return self._choices.kind or text_field
        raise ValueError("it has no role; give it user or assistant, or add --kind fact or --kind note")

    def _memory(self, fields: Fields, kind: str, text: str, common: dict[str, Any]) -> MemoryRecord:
        if len(text) > MAX_NOTE_CHARS:
            raise ValueError(f"its text is over {MAX_NOTE_CHARS:,} characters; split it")
        return MemoryRecord.model_validate(
            common
            | {
                "type": "memory",
                "id": UUID(_digest(common["scope"], fold(text), common["author"]), version=4),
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
        digest = _digest(
            scope, thread, role, text, own_id or common["created_at"] or self._last_ids.get((scope, thread))
        )
        self._seen[digest] += own_id is None
        id = self._last_ids[scope, thread] = _digest(digest, self._seen[digest])
        if own_id and own_id.isdecimal():
            self._serials[id] = int(own_id)
        message = {"type": "message", "id": id, "thread": thread, "role": role, "content": text}
        zone = self._choices.timezone if self._choices.timezone != "UTC" else None
        return MessageRecord.model_validate(common | message | {"timezone": zone})


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]
