"""The requests of OpenAI clients, kept for a few minutes so that a retry is recognised."""

from collections.abc import Sequence
from typing import NamedTuple

from threadkeep.store.subject import Subject


class Attempt(NamedTuple):
    message_id: str  # For the request's new message. A retry gets that of its first attempt.
    recent_hashes: Sequence[str] = ()  # SHA-256 of the thread's last user messages, newest first.
    scope_was_erased: bool = False  # And nothing has been stored in it since.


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
        return Attempt(found["id"], found["said"], bool(found.get("erased")))
