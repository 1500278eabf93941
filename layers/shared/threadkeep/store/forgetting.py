"""Finding what to forget, forgetting it, and erasing scopes."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from threadkeep.domain.conversation import Scope, thread_mark
from threadkeep.domain.writes import ClearedPart, DeletedMessages, DeletedThread, ErasedScope, MessageTerms, MessageText
from threadkeep.search.holders import Holder, Holders, Said, TermSearch
from threadkeep.store.subject import Subject

if TYPE_CHECKING:
    from threadkeep.search.matter import Picked, Plan
    from threadkeep.search.pool import Entry


class ForgettingStore(Subject):
    def term_holders(self, scope: Scope, search: TermSearch, *, seconds: float) -> Holders | None:
        """The messages and memories that the search asks for.

        None while the terms of some of the scope's messages are missing: see `messages_without_terms`.
        """
        row = self._db.call("term_holders", seconds=seconds, scope=scope.digest, search=search)
        return None if row is None else Holders(list(map(Holder._make, row["holders"])), set(row["common"]))

    def read_said(self, scope: Scope, seqs: Sequence[int], *, seconds: float) -> list[Said]:
        """The whole messages and memories that have these numbers in the scope."""
        rows = self._db.call("read_said", seconds=seconds, scope=scope.digest, seqs=list(seqs))
        return [Said.model_validate(row) for row in rows]

    def last_seq_of(self, scope: Scope, *, seconds: float) -> int:
        """The number of the scope's newest message or memory."""
        return int(self._db.call("last_seq_of", seconds=seconds, scope=scope.digest))

    def forgetting_pool(
        self, scope: Scope, weights: Mapping[int, int], found: Sequence[int], searched: Sequence[int], *, seconds: float
    ) -> "list[Entry]":
        """The texts that a model may be asked about, newest first. None of them is text that is not learned from.

        They are measured against the weighted terms, the numbers of what was `found`, and the `searched` positions.
        """
        from threadkeep.search.pool import Entry

        rows = self._db.call(
            "forgetting_pool",
            seconds=seconds,
            scope=scope.digest,
            terms={str(term): weight for term, weight in weights.items()},
            found=list(found),
            spots=list(searched),
        )
        return list(map(Entry._make, rows))

    def read_picked(
        self,
        scope: Scope,
        *,
        memory_ids: Sequence[str],
        message_ids: Sequence[str],
        command_id: str | None,
        seconds: float,
    ) -> "Picked":
        """What someone chose to forget. `command_id` is the message in which they asked, which goes too."""
        from threadkeep.search.matter import Picked  # Here, so that recall does not load it at a cold start.

        row = self._db.call(
            "read_picked",
            seconds=seconds,
            scope=scope.digest,
            memories=list(memory_ids),
            messages=list(message_ids),
            command_id=command_id,
        )
        return Picked.model_validate(row)

    def forget_matter(
        self, scope: Scope, plan: "Plan", *, delete: bool, even_if_outdated: bool, at: datetime, seconds: float
    ) -> int | None:
        """Carries out the plan and returns the version to purge the cache at. Messages are deleted, or else hidden.

        None, with nothing done, if the plan is outdated: the scope's memories have changed since it was made.
        """
        purge_version: int | None = self._db.call(
            "forget_matter",
            seconds=seconds,
            scope=scope.digest,
            plan=plan,
            delete=delete,
            anyway=even_if_outdated,
            at=at,
        )
        return purge_version

    def words_forgotten_since(self, scope: Scope, terms: Collection[int], at: datetime) -> set[int]:
        """Those of the terms that are rare words of something forgotten since that moment."""
        return set(self._db.call("words_forgotten_since", scope=scope.digest, terms=list(terms), at=at))

    def messages_without_terms(self, scope: Scope | None, *, seconds: float) -> list[MessageText]:
        """One batch of the messages that cannot be found by their words yet, from one scope or from any."""
        rows = self._db.call("messages_without_terms", seconds=seconds, scope=scope.digest if scope else None)
        return list(map(MessageText._make, rows))

    def store_terms(self, messages: Sequence[MessageTerms], *, seconds: float) -> None:
        """Gives messages their missing terms. It skips any that another request has locked."""
        self._db.call("store_terms", seconds=seconds, rows=[message._asdict() for message in messages])

    def forget(self, scope: Scope, message_ids: Sequence[str], *, at: datetime, seconds: float) -> DeletedMessages:
        """Deletes messages and the memories that rest on them alone. One that is still queued will not be kept."""
        row = self._db.call(
            "forget", seconds=seconds, scope=scope.digest, memories=[], messages=list(message_ids), at=at
        )
        return DeletedMessages(row["count"], row["purge"])

    def delete_thread(self, scope: Scope, thread: str, *, at: datetime, seconds: float) -> DeletedThread:
        """Frees the thread's name and deletes one batch of its messages. `clear_deleted_threads` deletes the rest."""
        mark = thread_mark(thread).hex()
        row = self._db.call("delete_thread", seconds=seconds, scope=scope.digest, thread=thread, mark=mark, at=at)
        return DeletedThread(row.get("scope_id", 0), row["messages"], ClearedPart(row["finished"], row["purge"]))

    def clear_deleted_threads(self, scope_id: int, *, seconds: float) -> ClearedPart:
        """Deletes one batch of the messages that the scope's deleted threads have left."""
        row = self._db.call("clear_deleted_threads", seconds=seconds, scope_id=scope_id)
        return ClearedPart(row["finished"], row["purge"])

    def erase_scope(self, scope: Scope, *, at: datetime, seconds: float) -> ErasedScope:
        """Makes all that the scope holds unreadable at once. `clear_erased` then deletes its rows."""
        row = self._db.call("erase_scope", seconds=seconds, scope=scope.row(), at=at)
        return ErasedScope(row["messages"], row["memories"], row["uncleared"], row["purge"])

    def clear_erased(self, scope_id: int, *, seconds: float) -> bool:
        """Deletes one batch of an erased scope's rows, or of another scope's deleted threads. True if none is left."""
        return bool(self._db.call("clear_erased", seconds=seconds, scope_id=scope_id))
