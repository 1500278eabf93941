"""Storing messages, and what is known of one before it is answered."""

from threadkeep.api.fields import Json
from threadkeep.domain.conversation import Scope
from threadkeep.domain.offers import ExchangeState
from threadkeep.domain.snapshot import Snapshot
from threadkeep.domain.turns import Exchange, IdConflict, Turn
from threadkeep.domain.writes import SnapshotUpdate, StoredTurn, WorkLeft
from threadkeep.domain.zones import zone_of
from threadkeep.search.passages import message_index
from threadkeep.search.words import term_ids
from threadkeep.store.subject import Subject
from threadkeep.text.folding import first_name


class TurnsStore(Subject):
    def append_turn(self, scope: Scope, turn: Turn, *, seconds: float, known_version: int | None = None) -> StoredTurn:
        """Stores those of the turn's messages that are new. Raises IdConflict or Erased, and then stores none.

        With `known_version`, the version of the caller's snapshot, the result says how to bring that up to date.
        """
        row = self._db.call(
            "append_turn",
            seconds=seconds,
            scope=scope.row(),
            turn=turn_row(turn),
            known_version=known_version,
            with_usage=True,
        )
        work, snapshot = work_left(row), None
        if "snapshot" in row:
            return StoredTurn(row["stored"], work, Snapshot.model_validate(row["snapshot"]), row["answer"])
        if "version" in row:
            snapshot = SnapshotUpdate(row["version"], row["shared"], row["window_size"])
        return StoredTurn(row["stored"], work, snapshot, None)

    def exchange_state(self, scope: Scope, exchange: Exchange, *, seconds: float) -> ExchangeState:
        """Whether the message was sent before, and what its author has been asked to pick from or confirm."""
        row = self._db.call("exchange_state", seconds=seconds, scope=scope.digest, exchange=exchange)
        return ExchangeState.model_validate(row)

    def close_offer(self, scope: Scope, thread: str, author: str | None, *, seconds: float) -> None:
        """Drops the author's open list or question, so that a later "2" or "yes" is ordinary chat."""
        self._db.call("close_offer", seconds=seconds, scope=scope.digest, thread=thread, author=author)


def turn_row(turn: Turn) -> Json:
    """A turn as the routines take it: each message comes with what it will be found by."""
    row = turn.model_dump()
    searchable = turn.learn is not False and not turn.command
    for message in row["messages"]:
        message.update(message_index(message["content"], message["author"], searchable and "retells" not in message))
        if name := message.get("author_name"):
            message["first_name"] = first_name(name)
        if quoted := message.pop("quoted", None):
            message.update(trace=quoted["text"], quoted_ids=quoted["ids"])
        if trace := message.get("trace"):
            message["trace_terms"] = term_ids(trace)
        if not (turn.timezone or message["timezone"]):
            # The offset is the speaker's own, and Postgres does not keep it.
            message["timezone"] = zone_of(message["created_at"])
    return row


def work_left(row: Json) -> WorkLeft:
    """Reads the answer of a routine that stores a turn. Raises IdConflict if the turn was refused."""
    if "conflicts" in row:
        raise IdConflict(row["conflicts"])
    return WorkLeft(row["scope_id"], bool(row.get("work")), bool(row.get("behind")), bool(row.get("due")))
