"""Make turns of messages, and keep those that a caller sends."""

from collections.abc import Sequence
from datetime import datetime

from threadkeep.api.answers import Stored
from threadkeep.api.ids import new_id
from threadkeep.api.requests import MAIN_THREAD
from threadkeep.domain.conversation import Conversation, Quoted
from threadkeep.domain.time_budgets import BULK_CHARS_PER_SECOND, BULK_SECONDS
from threadkeep.domain.turns import Exchange, IdConflict, SpokenMessage, Turn, TurnMessage, answer_id
from threadkeep.errors import DatabaseUnavailable
from threadkeep.services import Services
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.conversation.store_or_queue import keep_turn
from threadkeep.usecases.outages import Outages


def append_messages(services: Services, conversation: Conversation, given: Sequence[SpokenMessage]) -> Stored:
    """Stores or queues the users' and the assistant's messages, each id once."""
    messages, repeats = _prepare(conversation, given)
    if not messages:
        return Stored(stored=0, duplicates=0, degraded=[])
    turn, outages, deadline = new_turn(conversation, messages), Outages(), conversation.deadline
    deadline.extend(min(BULK_SECONDS, sum(len(message.content) for message in messages) // BULK_CHARS_PER_SECOND))
    kept = keep_turn(services, conversation, turn, outages)
    if stored := kept.result:
        learn_jobs.wait_until_sent(learn_jobs.send_if_needed(services, stored.work, deadline), outages)
        return Stored(stored=stored.new_messages, duplicates=len(messages) + repeats - stored.new_messages, degraded=[])
    if not kept.queued:
        raise DatabaseUnavailable("The messages could be neither stored nor queued. Send them again.", retry_after=5)
    if reading := caching.start_read(services, conversation, turn.thread):
        window = caching.with_turn(caching.finish_read(reading, outages), turn)
        caching.fill(services, conversation, turn.thread, window, outages)
    return Stored(stored=len(messages), duplicates=repeats, degraded=outages.names())


def _prepare(conversation: Conversation, given: Sequence[SpokenMessage]) -> tuple[list[TurnMessage], int]:
    """The messages to store, and how many more were repeats within the request."""
    by_id: dict[str, TurnMessage] = {}
    repeats = 0
    for new in given:
        created_at = new.created_at or conversation.accepted_at
        message = TurnMessage(
            id=new.id or new_id(),
            role=new.role,
            content=mask_secrets(new.content),
            author=new.author,
            created_at=created_at.replace(tzinfo=created_at.tzinfo or conversation.zone),
            trace=new.trace,
        )
        first = by_id.setdefault(message.id, message)
        if (first.role, first.content) != (message.role, message.content):
            raise IdConflict([message.id])
        repeats += first is not message
    return list(by_id.values()), repeats


def new_turn(conversation: Conversation, messages: list[TurnMessage]) -> Turn:
    return Turn(
        thread=conversation.thread or MAIN_THREAD,
        messages=messages,
        learn=conversation.learn,
        timezone=conversation.timezone,
        accepted_at=conversation.accepted_at,
        position=conversation.position,
    )


def exchange_turn(
    conversation: Conversation, message_id: str, masked_message: str, answer: str, trace: str | None = None
) -> Turn:
    """A person's message and our answer to it."""
    at = conversation.accepted_at
    earlier = [said_by_author(conversation, part.id, part.text, at) for part in conversation.earlier_parts]
    asked = said_by_author(conversation, message_id, masked_message, at, conversation.quoted)
    answered = TurnMessage(
        id=answer_id(message_id),
        role="assistant",
        content=mask_secrets(answer),
        created_at=at,
        is_answer=True,
        trace=trace,
        retells=bool(conversation.quoted and conversation.quoted.is_by_others),
    )
    return new_turn(conversation, [*earlier, asked, answered])


def said_by_author(
    conversation: Conversation, message_id: str, masked_text: str, at: datetime, quoted: Quoted | None = None
) -> TurnMessage:
    """A message of the person who is speaking."""
    author, name = conversation.author, conversation.author_name
    return TurnMessage(
        id=message_id, role="user", content=masked_text, author=author, author_name=name, created_at=at, quoted=quoted
    )


def exchange_of(conversation: Conversation, message_id: str, masked_message: str) -> Exchange:
    """What the store is asked about, to learn whether this message was sent before."""
    return Exchange(
        id=message_id,
        answer_id=answer_id(message_id),
        content=masked_message,
        thread=conversation.thread or MAIN_THREAD,
        author=conversation.author,
    )
