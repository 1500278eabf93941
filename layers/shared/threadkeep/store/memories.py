"""Saving notes and correcting memories."""

import hashlib
import re
from datetime import date, datetime

from threadkeep.api.answers import Memory
from threadkeep.api.fields import Json
from threadkeep.domain.conversation import Scope
from threadkeep.domain.turns import Note, Turn
from threadkeep.domain.writes import SavedNote, UpdatedMemory, WorkLeft
from threadkeep.search.passages import memory_passages
from threadkeep.store.subject import Subject
from threadkeep.store.turns import turn_row, work_left
from threadkeep.text.cleaning import normalise

_FIRST_PERSON = re.compile(r"\b(i|me|my|mine)\b")


class MemoriesStore(Subject):
    def save_note(self, scope: Scope, note: Note, *, seconds: float) -> SavedNote:
        """Saves a note that rests on no message. A memory that already says the same becomes that note.

        Raises Forbidden if its author may not write to the scope, and Erased or Conflict if the scope was erased or
        the same text forgotten after the note was accepted.
        """
        row = self._db.call(
            "save_note", seconds=seconds, with_usage=True, scope=scope.row(), note=_note_row(note), turn=None
        )
        return SavedNote(row["scope_id"], Memory.model_validate(row["memory"]))

    def save_commanded_note(
        self, scope: Scope, note: Note, turn: Turn, *, standing_need: bool, seconds: float
    ) -> WorkLeft:
        """Stores a "remember that …" turn together with its note. Raises IdConflict, Forbidden or Erased.

        A `standing_need`, such as an allergy, is pinned unless the scope is shared.
        """
        given = _note_row(note) | {"standing_need": standing_need}
        row = self._db.call(
            "save_commanded_note", seconds=seconds, with_usage=True, scope=scope.row(), note=given, turn=turn_row(turn)
        )
        return work_left(row)._replace(to_embed=True)

    def update_memory(
        self,
        scope: Scope,
        memory_id: str,
        *,
        text: str | None,
        author: str | None,
        on: date | None,
        pinned: bool | None,
        if_text: str | None,
        at: datetime,
        seconds: float,
    ) -> UpdatedMemory:
        """Changes a memory's text, its pin or both; None leaves either as it is. `author` and `on` are its own.

        Raises Conflict if `if_text` is given and is no longer its text.
        """
        row = self._db.call(
            "update_memory",
            seconds=seconds,
            scope=scope.digest,
            id=memory_id,
            correction=None if text is None else memory_row(text, author, on),
            pinned=pinned,
            if_text=if_text,
            at=at,
        )
        return UpdatedMemory(row["scope_id"], Memory.model_validate(row["memory"]), row["purge"])


def memory_row(text: str, author: str | None, on: date | None = None) -> Json:
    """A memory's text as the routines take it, with its passages and fingerprint. Only an event has `on`."""
    return {"text": text, "fingerprint": fingerprint(text, author, on), "passages": memory_passages(text, author)}


def fingerprint(text: str, author: str | None, on: date | None = None) -> str:
    """What makes two memories one: the same words, and for events the same day."""
    folded = normalise(text).rstrip(" .!。")
    # "I am on call" says something else from another person.
    speaker = author if author and _FIRST_PERSON.search(folded) else ""
    day = f"\n{on}" if on else ""
    return hashlib.sha256(f"{speaker}\n{folded}{day}".encode()).hexdigest()[:32]


def _note_row(note: Note) -> Json:
    return note.model_dump() | memory_row(note.text, note.author)
