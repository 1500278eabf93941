"""A chain of responses: what the provider already holds when a request has `previous_response_id`."""

import os
import struct
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from threadkeep.api.answers import Message
from threadkeep.domain.conversation import Conversation, thread_mark
from threadkeep.domain.limits import LONGEST_WINDOW, MARKED_CHARS, THREAD_MARK_BYTES
from threadkeep.domain.time_budgets import ATTEMPT_SECONDS
from threadkeep.errors import NotFound
from threadkeep.services import Services
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.proxy.questions import find_question
from threadkeep.usecases.proxy.signed_ids import Signer
from threadkeep.usecases.proxy.transcript import without_turns

_MARK_BYTES = 3
_MOST_MARKS = LONGEST_WINDOW // 2 + 1
_NOTHING_HELD = "resp"
_MOST_THREADS = 16
# An id's note has a salt, when the chain began and the number of its threads; then their marks, and its messages'.
_HEAD = struct.Struct("!4sdB")


@dataclass(frozen=True)
class Chain:
    """All that we know of a chain, which travels in its last response's id."""

    signer: Signer
    began_at: datetime
    threads: tuple[bytes, ...]  # The marks of the threads that it has run in, which is seldom more than one.
    provider_id: str | None = None  # Of the last response that the provider wrote.
    marks: tuple[bytes, ...] = ()  # Short hashes of its last user messages, oldest first.

    @classmethod
    def ending_in(cls, services: Services, conversation: Conversation, response_id: object, field: str) -> "Chain":
        """The chain that a request's `field` names, or with no id a new one."""
        here = (thread_mark(conversation.thread),) if conversation.thread else ()
        new = cls(Signer(conversation.scope), conversation.accepted_at, here)
        if response_id is None:
            return new
        missing = NotFound(f"{field}: this scope has no response with this id. Start a new chain without it.")
        if (signed := new.signer.open(response_id)) is None or len(signed.note) < _HEAD.size:
            raise missing
        if signed.id == _NOTHING_HELD:
            return new
        _, timestamp, thread_count = _HEAD.unpack_from(signed.note)
        began_at, marks_start = datetime.fromtimestamp(timestamp, UTC), _HEAD.size + thread_count * THREAD_MARK_BYTES
        earlier = _split(signed.note[_HEAD.size : marks_start], THREAD_MARK_BYTES)
        threads = tuple(dict.fromkeys([*earlier, *here]))[-_MOST_THREADS:]
        with Outages().tolerated("check chain"):  # The provider would show the model all that was erased.
            seconds = conversation.deadline.left(at_most=ATTEMPT_SECONDS)
            if services.store.scopes.was_erased_since(conversation.scope, threads, began_at, seconds=seconds):
                raise missing
        return cls(new.signer, began_at, threads, signed.id, _split(signed.note[marks_start:], _MARK_BYTES))

    def next_id(self, provider_id: str, user_texts: Sequence[str]) -> str:
        """The client's id for the provider's next response, which these messages were sent for."""
        marks = [*self.marks, *map(self._mark, user_texts[-_MOST_MARKS:])][-_MOST_MARKS:]
        return self._id(provider_id, b"", marks)

    def own_id(self, *, starts_anew: bool) -> str:
        """A new id for an answer that the provider never saw. The chain goes on from it as from the one before."""
        if starts_anew or self.provider_id is None:
            return self._id(_NOTHING_HELD, os.urandom(_HEAD.size), [])
        return self._id(self.provider_id, os.urandom(_HEAD.size), self.marks)

    def _id(self, provider_id: str, salt: bytes, marks: Sequence[bytes]) -> str:
        head = _HEAD.pack(salt, self.began_at.timestamp(), len(self.threads))
        return self.signer.sign(provider_id, b"".join([head, *self.threads, *marks]))

    def lacks(self, window: Sequence[Message]) -> list[Message]:
        """The part of the window that is not in the chain."""
        held = Counter(self.marks)
        leading, rest = without_turns(window, held, self._mark)
        return rest if held.total() else [*leading, *rest]  # A chain that goes back further has those answers too.

    def questions(self) -> list[Callable[[str], bool]]:
        """For each of its last user messages, a test of whether a text is that message."""
        return [partial(self._has_mark, mark) for mark in self.marks]

    def _has_mark(self, mark: bytes, text: str) -> bool:
        return self._mark(text) == mark

    def last_question(self, services: Services, conversation: Conversation) -> Message | None:
        """The chain's last user message, if the thread has it. A request with tool results does not repeat it."""
        if not self.marks:
            return None
        question = find_question(services, conversation, self.questions()[-1])
        return None if question is None or question.message.forgotten else question.message

    def _mark(self, text: str) -> bytes:
        return self.signer.hash(f"message {text[:MARKED_CHARS]}")[:_MARK_BYTES]


def _split(joined: bytes, size: int) -> tuple[bytes, ...]:
    return tuple(joined[at : at + size] for at in range(0, len(joined), size))
