"""Find a user's message that was stored without an answer: at a tool loop's first step, or when the client left."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from threadkeep.api.answers import Message
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import LONGEST_WINDOW
from threadkeep.domain.time_budgets import ATTEMPT_SECONDS, CACHE_SECONDS, STORING_SECONDS
from threadkeep.domain.turns import answer_id
from threadkeep.services import Services
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


class StoredQuestion(NamedTuple):
    message: Message
    is_answered: bool


def find_question(
    services: Services, conversation: Conversation, has_text: Callable[[str], bool]
) -> StoredQuestion | None:
    """The newest of the thread's last user messages that has the wanted text, be it stored or still queued."""
    outages, stored = Outages(), []
    with outages.tolerated("find question"):
        seconds = conversation.deadline.left(at_most=ATTEMPT_SECONDS, keep=STORING_SECONDS + CACHE_SECONDS)
        stored = services.store.history.list_messages(
            conversation.scope, conversation.thread, before=None, limit=LONGEST_WINDOW, seconds=seconds
        ).rows
    if question := _first_among(stored, has_text):
        return question
    reading = caching.start_read(services, conversation, conversation.thread, keep=STORING_SECONDS)
    return _first_among(caching.finish_read(reading, outages).window[::-1], has_text)


def _first_among(newest_first: Sequence[Message], has_text: Callable[[str], bool]) -> StoredQuestion | None:
    ids = {message.id for message in newest_first}
    for following, message in zip([None, *newest_first], newest_first, strict=False):
        if message.role == "user" and has_text(message.content):
            is_followed = following is not None and following.role == "assistant"
            return StoredQuestion(message, is_followed or answer_id(message.id) in ids)
    return None
