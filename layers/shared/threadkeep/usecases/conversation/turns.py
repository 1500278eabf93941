"""Store messages once: in Postgres, or on the queue until Postgres is back."""

import hashlib
from collections.abc import Sequence

from threadkeep.api.answers import Stored
from threadkeep.api.fields import Json
from threadkeep.api.ids import new_id
from threadkeep.api.requests import MAIN_THREAD, NewMessage
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.jobs import LearnJob, StoreJob
from threadkeep.domain.time_budgets import BULK_CHARS_PER_SECOND, BULK_SECONDS, NUDGE_SECONDS, QUEUE_SECONDS
from threadkeep.domain.turns import Note, Turn, TurnMessage, answer_id
from threadkeep.domain.zones import zone_of
from threadkeep.errors import Conflict, DatabaseUnavailable, TooLarge
from threadkeep.runtime.deadline import Deadline, Pending
from threadkeep.runtime.telemetry import log_failure
from threadkeep.search.passages import message_index
from threadkeep.services import Services
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


class IdConflict(Conflict):
    def __init__(self, ids: Sequence[str]) -> None:
        super().__init__(
            "id: it is taken by a message with another thread, role or content. Give each message its own."
        )
        self.ids = ids


def append_messages(services: Services, conversation: Conversation, given: Sequence[NewMessage]) -> Stored:
    messages, repeats = _prepare(conversation, given)
    if not messages:
        return Stored(stored=0, duplicates=0, degraded=[])
    turn, outages, deadline = new_turn(conversation, messages), Outages(), conversation.deadline
    deadline.extend(min(BULK_SECONDS, sum(len(message.content) for message in messages) // BULK_CHARS_PER_SECOND))
    with outages.tolerated("store turn"):
        result = write_turn(services, conversation.scope, turn, deadline.left(keep=QUEUE_SECONDS))
        wait_for_job(nudge(services, result, deadline), outages)
        return Stored(stored=result["stored"], duplicates=len(messages) + repeats - result["stored"], degraded=[])
    if not queue_turn(services, conversation.scope, turn, deadline, outages):
        raise DatabaseUnavailable("The messages could be neither stored nor queued. Send them again.", retry_after=5)
    if reading := caching.start_read(services, conversation, turn.thread):
        window = caching.with_turn(caching.finish_read(reading, outages), turn)
        caching.fill(services, conversation, turn.thread, window, outages)
    return Stored(stored=len(messages), duplicates=repeats, degraded=outages.names())


def _prepare(conversation: Conversation, given: Sequence[NewMessage]) -> tuple[list[TurnMessage], int]:
    """The messages to store, and how many more were repeats within the request."""
    by_id: dict[str, TurnMessage] = {}
    repeats = 0
    for new in given:
        if new.role not in ("user", "assistant"):
            continue
        created_at = new.created_at or conversation.accepted_at
        message = TurnMessage(
            id=new.id or new_id(),
            role=new.role,
            content=mask_secrets(new.content),
            author=new.author,
            created_at=created_at.replace(tzinfo=created_at.tzinfo or conversation.zone),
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
    )


def exchange_turn(conversation: Conversation, message_id: str, masked_message: str, answer: str) -> Turn:
    """A person's message and our answer to it."""
    at = conversation.accepted_at
    asked = TurnMessage(id=message_id, role="user", content=masked_message, author=conversation.author, created_at=at)
    answered = TurnMessage(
        id=answer_id(message_id), role="assistant", content=mask_secrets(answer), created_at=at, is_answer=True
    )
    return new_turn(conversation, [asked, answered])


def exchange_row(conversation: Conversation, message_id: str, masked_message: str) -> Json:
    """The `p_exchange` of the routines that ask whether a message was sent before."""
    return {
        "id": message_id,
        "answer_id": answer_id(message_id),
        "content": masked_message,
        "thread": conversation.thread or MAIN_THREAD,
        "author": conversation.author,
    }


def turn_row(turn: Turn) -> Json:
    row = turn.model_dump()
    searchable = turn.learn is not False and not turn.command
    for message in row["messages"]:
        message.update(message_index(message["content"], message["author"], searchable))
        if not (turn.timezone or message["timezone"]):
            # The offset is the speaker's own, and Postgres does not keep it.
            message["timezone"] = zone_of(message["created_at"])
    return row


def write_turn(services: Services, scope: Scope, turn: Turn, seconds: float, known_version: int | None = None) -> Json:
    row = turn_row(turn)
    return checked(
        services.db.call("append_turn", seconds=seconds, scope=scope.row(), turn=row, known_version=known_version)
    )


def checked(result: Json) -> Json:
    if "conflicts" in result:
        raise IdConflict(result["conflicts"])
    return result


def queue_turn(
    services: Services, scope: Scope, turn: Turn, deadline: Deadline, outages: Outages, note: Note | None = None
) -> bool:
    job = StoreJob(scope=scope, turn=turn.model_copy(update={"late": True, "offer": None}), note=note)
    with outages.tolerated("queue turn"):
        try:
            # Even past the deadline: a moment's delay is better than a lost turn.
            services.jobs.send(job.model_dump(mode="json"), max(deadline.left(), QUEUE_SECONDS / 2)).result()
            return True
        except TooLarge as error:
            log_failure("queue turn", error)
    return False


def with_free_ids(turn: Turn, taken: Sequence[str]) -> Turn:
    """A queued turn has no caller left to refuse, so a message whose id is taken is kept under a derived one."""
    answers = {answer_id(message_id) for message_id in taken}

    def renamed(message: TurnMessage) -> TurnMessage:
        if message.id not in taken and message.id not in answers:
            return message
        suffix = hashlib.sha256(f"{message.id}\n{turn.thread}\n{message.role}\n{message.content}".encode()).hexdigest()
        return message.model_copy(update={"id": f"{message.id[:180]}~{suffix[:16]}"})

    return turn.model_copy(update={"messages": [renamed(message) for message in turn.messages]})


def nudge(services: Services, stored: Json, deadline: Deadline) -> Pending[None] | None:
    """Tell the worker, if what was stored gives it something to do."""
    # A scope with many passages waiting for vectors has jobs on their way, and the first will do this as well.
    if stored.get("behind") and services.embedding:
        return None
    if stored.get("due") or (stored.get("work") and services.embedding):
        return send_learn_job(services, stored["scope_id"], deadline.left(at_most=NUDGE_SECONDS))
    return None


def send_learn_job(services: Services, scope_id: int, seconds: float) -> Pending[None]:
    return services.jobs.send(LearnJob(scope_id=scope_id).model_dump(), seconds)


def wait_for_job(sending: Pending[None] | None, outages: Outages) -> None:
    """A lost nudge only delays the work until the next sweep."""
    if sending is not None:
        with outages.tolerated("nudge"):
            sending.result()
