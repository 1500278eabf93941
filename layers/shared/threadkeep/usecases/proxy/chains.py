"""A chain of responses: what the provider already holds when a request has `previous_response_id`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from threadkeep.api.answers import Message
from threadkeep.api.ids import new_id
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import LONGEST_WINDOW
from threadkeep.domain.time_budgets import ATTEMPT_SECONDS
from threadkeep.errors import NotFound
from threadkeep.services import Services
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.proxy.signed_ids import Signer

_MARK_BYTES = 3
_MARKED_CHARS = 1000  # The window holds only the start of a long message.
_MOST_MARKS = LONGEST_WINDOW // 2 + 1
_NOTHING_HELD = "resp"


@dataclass(frozen=True)
class Chain:
    """All that we know of a chain, which travels in its last response's id."""

    signer: Signer
    provider_id: str | None = None  # Of the last response that the provider wrote.
    marks: tuple[bytes, ...] = ()  # Short hashes of its last user messages, oldest first.

    @classmethod
    def ending_in(cls, response_id: object, signer: Signer, field: str = "previous_response_id") -> "Chain":
        if response_id is None:
            return cls(signer)
        if (signed := signer.open(response_id)) is None or len(signed.note) < _MARK_BYTES:
            raise NotFound(f"{field}: this scope has no response with this id. Send the history as `input` instead.")
        marks = tuple(signed.note[at : at + _MARK_BYTES] for at in range(_MARK_BYTES, len(signed.note), _MARK_BYTES))
        return cls(signer, None if signed.id == _NOTHING_HELD else signed.id, marks)

    def next_id(self, provider_id: str, user_texts: Sequence[str]) -> str:
        """The client's id for the provider's next response, which these messages were sent for."""
        marks = [*self.marks, *map(self._mark, user_texts[-_MOST_MARKS:])][-_MOST_MARKS:]
        return self.signer.sign(provider_id, bytes(_MARK_BYTES) + b"".join(marks))

    def own_id(self) -> str:
        """A new id for an answer that the provider never saw. The chain goes on from it as from the one before."""
        salt = self.signer.hash(new_id())[:_MARK_BYTES]
        return self.signer.sign(self.provider_id or _NOTHING_HELD, salt + b"".join(self.marks))

    def lacks(self, window: Sequence[Message]) -> list[Message]:
        """The part of the window that is not in the chain. An answer goes with its question."""
        held = Counter(self.marks)
        lacking: list[Message] = []
        answers: list[Message] = []
        for message in reversed(window):
            if message.role != "user":
                answers.append(message)
                continue
            if held[mark := self._mark(message.content)] > 0:
                held[mark] -= 1
            else:
                lacking += [*answers, message]
            answers = []
        # The window may begin with an answer whose question has left it.
        return [*lacking, *([] if held.total() else answers)][::-1]

    def last_question(self, services: Services, conversation: Conversation) -> Message | None:
        """The chain's last user message, if the thread has it. A request with tool results does not repeat it."""
        if not self.marks:
            return None
        outages, newest_first = Outages(), []
        with outages.tolerated("find question"):
            seconds = conversation.deadline.left(at_most=ATTEMPT_SECONDS)
            newest_first = services.store.history.list_messages(
                conversation.scope, conversation.thread, before=None, limit=LONGEST_WINDOW, seconds=seconds
            ).rows
        if (question := self._question_among(newest_first)) is None:  # It may still be on the queue.
            cached = caching.finish_read(caching.start_read(services, conversation, conversation.thread), outages)
            question = self._question_among(cached.window[::-1])
        return None if question is None or question.forgotten else question

    def _question_among(self, messages: Sequence[Message]) -> Message | None:
        return next((m for m in messages if m.role == "user" and self._mark(m.content) == self.marks[-1]), None)

    def _mark(self, text: str) -> bytes:
        return self.signer.hash(f"message {text[:_MARKED_CHARS]}")[:_MARK_BYTES]
