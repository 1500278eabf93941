"""Export and import."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter

from threadkeep.api.fields import Json
from threadkeep.api.records import ForgottenRecord, Imported, MemoryRecord, MessageRecord, Record, ScopeRecord
from threadkeep.domain.access import ScopeFilter
from threadkeep.domain.conversation import Scope
from threadkeep.domain.turns import Turn
from threadkeep.runtime.deadline import Deadline
from threadkeep.store.memories import memory_row
from threadkeep.store.pages import Page, read_page
from threadkeep.store.subject import Subject
from threadkeep.store.turns import turn_row
from threadkeep.text.folding import first_name

# A scope's name, and the last of its removals, messages and memories that went out.
ExportPosition = tuple[str, int, int, int]


class ImportedTurn(NamedTuple):
    """Neighbouring messages of one thread, which are stored together."""

    turn: Turn
    records: Sequence[MessageRecord]  # One for each of the turn's messages.
    stored_at: Sequence[datetime]  # The place of each in history.
    extracted: bool  # Its facts were learned before the export, and come as memories.


class ScopeImport(NamedTuple):
    """One scope's part of an imported page, with its secrets masked."""

    settings: ScopeRecord | None
    removals: list[ForgottenRecord]
    turns: list[ImportedTurn]
    memories: list[MemoryRecord]
    exported_at: datetime | None


class ImportResult(NamedTuple):
    counts: Imported
    scope_id: int | None  # None if nothing was left to write.
    purge_version: int | None  # The scope's cache must be purged up to this version.


class HeldThread(NamedTuple):
    """How much imported text one thread has that was never extracted."""

    messages: int
    user_bytes: int
    assistant_bytes: int
    scope_memory_bytes: int


class TransferStore(Subject):
    def export_page(
        self, scopes: ScopeFilter, *, after: ExportPosition | None, limit: int, max_bytes: int, seconds: float
    ) -> Page[Record, ExportPosition]:
        """The next records of these scopes. There is always one if any is left, however large."""
        start = list(after or ("", 0, 0, 0))
        rows = self._db.call(
            "export_page", seconds=seconds, **scopes._asdict(), after=start, limit=limit, bytes=max_bytes
        )
        return read_page(rows, limit, _records().validate_python)

    def import_records(
        self, scope: Scope, part: ScopeImport, *, restore: bool, at: datetime, seconds: float
    ) -> ImportResult:
        """Writes the records in one transaction. Those that an erasure of the scope covers need `restore`."""
        deadline = Deadline(seconds)  # Indexing a large page uses up a part of it.
        turns = [_imported_turn_row(turn) for turn in part.turns]
        memories = [_imported_memory_row(memory, at) for memory in part.memories]
        result = self._db.call(
            "import_records",
            seconds=deadline.left(),
            scope=scope.row(),
            settings=part.settings,
            removals=part.removals,
            turns=turns,
            memories=memories,
            exported_at=part.exported_at,
            at=at,
            restore=restore,
        )
        counts = Imported(**result["counts"], erased=result["erased"])
        counts.forgotten += counts.erased
        return ImportResult(counts, result.get("scope_id"), result["purge"])

    def held_history(self, scope: Scope, *, assistant_chars: int, seconds: float) -> list[HeldThread]:
        """Measures the imported messages that await extraction. Only the end of each of the bot's messages counts."""
        rows = self._db.call("held_history", seconds=seconds, scope=scope.digest, assistant_chars=assistant_chars)
        return [HeldThread(**row) for row in rows]


@cache
def _records() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def _imported_turn_row(imported: ImportedTurn) -> Json:
    row = turn_row(imported.turn)
    for message, record, stored_at in zip(row["messages"], imported.records, imported.stored_at, strict=True):
        said_at = _earliest(record.created_at, record.stored_at)
        message.update(forgotten=record.forgotten, answers=record.answers, said_at=said_at)
        message.update(withdrawn=record.withdrawn, follows=record.follows, accepted_at=stored_at)
    read_ids = [record.id for record in imported.records if record.read_for_events]
    return row | {"extracted": imported.extracted, "read_for_events": read_ids}


def _imported_memory_row(memory: MemoryRecord, at: datetime) -> Json:
    created_at = memory.created_at or memory.stated_at or at
    dates = {
        "created_at": created_at,
        "said_at": _earliest(memory.created_at, memory.stated_at),
        "stated_at": min(memory.stated_at or created_at, at),
    }
    name = {"first_name": first_name(memory.author_name)}
    return memory.model_dump() | memory_row(memory.text, memory.author, memory.on) | dates | name


def _earliest(*times: datetime | None) -> datetime | None:
    return min(filter(None, times), default=None)
