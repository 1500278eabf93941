"""Read, fill and purge a thread's cached window and its scope's profile. No failure here fails a request."""

from threadkeep.api.answers import Message
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.limits import LONGEST_WINDOW, WINDOW_MESSAGE_BYTES
from threadkeep.domain.snapshot import Snapshot
from threadkeep.domain.time_budgets import CACHE_SECONDS, SHORTEST_CACHE_SECONDS
from threadkeep.domain.turns import Turn
from threadkeep.runtime.deadline import Pending
from threadkeep.services import Services
from threadkeep.usecases.outages import Outages

_KEPT_CHARS = WINDOW_MESSAGE_BYTES + 1  # One past what prompts show, so that they can tell that it was cut.


def start_read(
    services: Services, conversation: Conversation, thread: str | None, keep: float = 0
) -> Pending[Snapshot] | None:
    """Starts to read the cache, leaving `keep` seconds of the deadline. None if there is no cache or no time."""
    seconds = conversation.deadline.left(at_most=CACHE_SECONDS, keep=keep)
    if services.cache is None or seconds < SHORTEST_CACHE_SECONDS:
        return None
    return services.cache.read(conversation.scope.digest, thread, seconds)


def finish_read(reading: Pending[Snapshot] | None, outages: Outages) -> Snapshot:
    """Waits for the read. The snapshot is empty if there was none, or if it failed."""
    if reading is not None:
        with outages.tolerated("read cache"):
            return reading.result()
    return Snapshot()


def fill(services: Services, conversation: Conversation, thread: str, snapshot: Snapshot, outages: Outages) -> None:
    """Caches the snapshot, unless time is short or the cache has already failed in this request."""
    seconds = conversation.deadline.left(at_most=CACHE_SECONDS)
    if services.cache and "cache" not in outages and seconds >= SHORTEST_CACHE_SECONDS:
        with outages.tolerated("fill cache"):
            services.cache.fill(conversation.scope.digest, thread, snapshot, seconds).result()


def purge(
    services: Services, scope: Scope, version: int | None, outages: Outages, seconds: float = CACHE_SECONDS
) -> None:
    """Drops what is cached of the scope from before `version`. If that fails, the sweeper does it."""
    if services.cache and version is not None:
        with outages.tolerated("purge cache"):
            services.cache.purge([(scope.digest, version)], seconds)


def with_turn(before: Snapshot, turn: Turn, window_size: int = LONGEST_WINDOW) -> Snapshot:
    """The snapshot with the turn at the end of its window. With a queued turn, chat goes on while Postgres is down."""
    known = {message.id for message in before.window}
    added = [
        Message(
            **new.model_dump(exclude={"content", "quoted"}),
            content=new.content[:_KEPT_CHARS],
            quoted=new.quoted.text if new.quoted else None,
            thread=turn.thread,
        )
        for new in turn.messages[-window_size:]
        if new.id not in known
    ]
    window = before.window
    if turn.position and turn.messages[-1].trace:  # As `hold_trace` does in the store.
        asked = turn.messages[0]
        window = [m.model_copy(update={"trace": asked.trace}) if m.id == asked.id else m for m in window]
    people = before.people | {m.author: m.author_name for m in turn.messages if m.author and m.author_name}
    return before.model_copy(update={"window": [*window, *added][-window_size:], "people": people})
