"""The requests of OpenAI clients, kept for a few minutes so that a retry is recognised, and their edits."""

from collections.abc import Sequence
from typing import NamedTuple

from threadkeep.domain.branches import Branch, ThreadMessage
from threadkeep.domain.conversation import Scope
from threadkeep.search.passages import message_passages
from threadkeep.store.subject import Subject


class Attempt(NamedTuple):
    message_id: str  # For the request's new message. A retry gets that of its first attempt.
    recent_hashes: Sequence[str] = ()  # SHA-256 of the thread's last user messages, newest first.
    was_erased: bool = False  # The scope or the thread was, and nothing has been stored in it since.
    thread: Sequence[ThreadMessage] = ()  # Its last messages, oldest first.


class AttemptsStore(Subject):
    def begin_attempt(
        self,
        *,
        scope: bytes,
        thread: str | None,
        request: str,
        new_id: str,
        retry: bool,
        look_back: int,
        seconds: float,
    ) -> Attempt:
        """Record a request by its hash, and return the hashes of up to `look_back` earlier user messages."""
        found = self._db.call(
            "begin_attempt",
            seconds=seconds,
            scope=scope,
            thread=thread,
            request=request,
            new_id=new_id,
            retry=retry,
            look_back=look_back,
        )
        messages = [ThreadMessage(*row) for row in found.get("thread", ())]
        return Attempt(found["id"], found["said"], bool(found.get("erased")), messages)

    def switch_branch(self, scope: Scope, branch: Branch, *, seconds: float) -> int | None:
        """Withdraw and restore the branch's messages. Returns the version to purge the cache at."""
        version: int | None = self._db.call(
            "switch_branch",
            seconds=seconds,
            scope=scope.digest,
            withdraw=[message.seq for message in branch.withdraw],
            restore=[{"seq": m.seq, "passages": message_passages(m.text or "", m.author)} for m in branch.restore],
        )
        return version
