"""Keep a turn whatever is down: store it in Postgres, or else queue it for the worker to store later."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from threadkeep.domain.conversation import Conversation
from threadkeep.domain.jobs import StoreJob
from threadkeep.domain.time_budgets import LAST_QUEUE_SECONDS, QUEUE_SECONDS
from threadkeep.domain.turns import Note, Turn, TurnMessage, answer_id
from threadkeep.domain.writes import StoredTurn
from threadkeep.errors import TooLarge
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services
from threadkeep.usecases.outages import Outages

Result = TypeVar("Result")


@dataclass(frozen=True)
class Kept(Generic[Result]):
    """Where a write ended up."""

    result: Result | None = None  # The store's answer, if Postgres took it.
    queued: bool = False

    @property
    def is_safe(self) -> bool:
        return self.result is not None or self.queued


def store_or_queue(
    services: Services,
    conversation: Conversation,
    outages: Outages,
    store: Callable[[float], Result],
    turn: Turn | None,
    note: Note | None = None,
) -> Kept[Result]:
    """Calls `store` with the seconds that it may take. If Postgres is down, queues `turn`, if any, with its `note`.

    Postgres is not tried again once it has failed in this request. Its refusals, such as Erased, are raised.
    """
    if "database" not in outages:
        with outages.tolerated("save note" if note else "store turn"):
            return Kept(store(conversation.deadline.left(keep=QUEUE_SECONDS)))
    return Kept(queued=turn is not None and _queue(services, conversation, turn, note, outages))


def keep_turn(
    services: Services,
    conversation: Conversation,
    turn: Turn,
    outages: Outages,
    *,
    known_version: int | None = None,
    may_queue: bool = True,
) -> Kept[StoredTurn]:
    """Stores or queues a turn that has no note."""

    def store(seconds: float) -> StoredTurn:
        return services.store.turns.append_turn(conversation.scope, turn, seconds=seconds, known_version=known_version)

    return store_or_queue(services, conversation, outages, store, turn if may_queue else None)


def _queue(services: Services, conversation: Conversation, turn: Turn, note: Note | None, outages: Outages) -> bool:
    job = StoreJob(scope=conversation.scope, turn=turn.model_copy(update={"late": True, "offer": None}), note=note)
    with outages.tolerated("queue turn"):
        try:
            seconds = max(conversation.deadline.left(), LAST_QUEUE_SECONDS)
            services.jobs.send(job.model_dump(mode="json"), seconds).result()
            return True
        except TooLarge as error:
            log_failure("queue turn", error)
    return False


def with_free_ids(turn: Turn, taken: Sequence[str]) -> Turn:
    """The turn with a new id for each message whose own is taken. A queued turn has no caller left to refuse."""
    answers = {answer_id(message_id) for message_id in taken}

    def renamed(message: TurnMessage) -> TurnMessage:
        if message.id not in taken and message.id not in answers:
            return message
        suffix = hashlib.sha256(f"{message.id}\n{turn.thread}\n{message.role}\n{message.content}".encode()).hexdigest()
        return message.model_copy(update={"id": f"{message.id[:180]}~{suffix[:16]}"})

    return turn.model_copy(update={"messages": [renamed(message) for message in turn.messages]})
