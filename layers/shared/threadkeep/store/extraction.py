"""Batches of messages on their way to becoming memories."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple

from threadkeep.api.fields import Json
from threadkeep.domain.conversation import Scope
from threadkeep.prompts.extract import BatchMessage, KnownMemory
from threadkeep.store.memories import fingerprint, memory_row
from threadkeep.store.subject import Subject
from threadkeep.store.transfer import HeldThread
from threadkeep.text.names import labels_of


class NewFact(NamedTuple):
    """A fact, an event or a plan."""

    type: str
    text: str
    author: str | None
    quote: str
    source_seqs: list[int]
    proposal_seq: int | None
    on: date | None
    expires_at: datetime | None
    pinned: bool
    importance: int | None
    replaced_seqs: list[int]
    corrected_seqs: list[int]
    pin_passing_seqs: list[int]  # Of those two, the ones whose pin it takes over even if no owner set it.
    follows: "NewFact | None"  # Its earlier value, stored just before it.


class Batch:
    """Messages that one worker has leased, until it commits, splits or fails them.

    They are parsed only when asked for, so that a batch which cannot be read can still be failed.
    """

    def __init__(self, row: Json) -> None:
        self._row = row
        self.claim: Json = row["claim"]  # Goes back to the routines, which check that nothing has changed.

    def messages(self) -> list[BatchMessage]:
        """In order, after those from before the batch that it needs to be understood."""
        return [BatchMessage.model_validate(m | {"speaker": self._speaker(m["author"])}) for m in self._row["messages"]]

    def known_memories(self) -> list[KnownMemory]:
        """What the scope already remembers that the messages might change or repeat, most related first."""
        return [KnownMemory.model_validate(m | {"speaker": self._labels.get(m["author"])}) for m in self._row["known"]]

    @cached_property
    def _labels(self) -> dict[str, str]:
        return labels_of(self._row["people"] or {})

    def _speaker(self, author: str | None) -> str | None:
        """What the model calls an author. An id such as "slack:U1" says nothing in its own scope, "slack:T1:U1"."""
        if not author or author in self._labels:
            return self._labels.get(author or "")
        own = (self._row["personal_scope"] or "").split(":")
        return None if len(own) > 1 and author == f"{own[0]}:{own[-1]}" else author

    @property
    def is_partial(self) -> bool:
        """Whether its last message is one part of a longer one, which a later batch goes on with."""
        return self.claim["resume_at"] is not None

    def resume_at(self, offset: int) -> None:
        """Makes the next batch start this many characters into the part."""
        self.claim["resume_at"] = self.claim["done_chars"] + offset


class ExtractionStore(Subject):
    def claim_batch(self, scope_id: int, *, messages: int, chars: int, lease_seconds: float) -> Batch | None:
        """Leases the scope's next due messages. None if none is due, or if another worker has the scope."""
        row = self._db.call(
            "claim_batch", scope_id=scope_id, messages=messages, chars=chars, lease_seconds=lease_seconds
        )
        return None if row is None else Batch(row)

    def commit_batch(self, batch: Batch, facts: Sequence[NewFact]) -> bool:
        """Stores the facts and takes the batch off the backlog. False if what they rest on has changed meanwhile."""
        claim = batch.claim | {"read_for_events": True}  # The first release commits through the same routine.
        return bool(self._db.call("commit_batch", claim=claim, facts=[_fact_row(fact) for fact in facts]))

    def split_batch(self, batch: Batch, sizes: Sequence[int]) -> bool:
        """Halves a batch, given the length of each user's message in it. False if it cannot get smaller."""
        return bool(self._db.call("split_batch", claim=batch.claim, sizes=list(sizes)))

    def fail_batch(self, batch: Batch, reason: str, *, blame_input: bool) -> float:
        """Records a failure, and returns the seconds until the next try. Messages blamed too often are set aside."""
        delay: float = self._db.call("fail_batch", claim=batch.claim, reason=reason, blame_input=blame_input)
        return delay

    def history_to_reread(self, scope: Scope, *, assistant_chars: int, seconds: float) -> list[HeldThread]:
        """Measures the messages that `start_rereading` would have read."""
        rows = self._db.call("history_to_reread", seconds=seconds, scope=scope.digest, assistant_chars=assistant_chars)
        return [HeldThread(**row) for row in rows]

    def start_rereading(self, scope: Scope, *, seconds: float) -> None:
        """Makes history that gave only facts due again, for events and plans. Raises Conflict if learning is off."""
        self._db.call("start_rereading", seconds=seconds, scope=scope.digest)


def _fact_row(fact: NewFact) -> Json:
    return memory_row(fact.text, fact.author, fact.on) | {
        "type": fact.type,
        "quote": fact.quote,
        "sources": fact.source_seqs,
        "proposal": fact.proposal_seq,
        "on": fact.on and fact.on.isoformat(),
        "expires_at": fact.expires_at,
        "pinned": fact.pinned,
        "importance": fact.importance,
        "replaces": fact.replaced_seqs,
        "corrects": fact.corrected_seqs,
        "takes_pin_of": fact.pin_passing_seqs,
        "follows": fact.follows and fingerprint(fact.follows.text, fact.follows.author),
    }
