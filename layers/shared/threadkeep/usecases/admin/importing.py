"""Take in a page of records. Each scope's part is one transaction, and sending it again adds nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby

from threadkeep.api.fields import Json
from threadkeep.api.foreign_history import set_apart
from threadkeep.api.records import (
    ForgottenRecord,
    Imported,
    ImportRequest,
    MemoryRecord,
    MessageRecord,
    Record,
    ScopeRecord,
)
from threadkeep.domain.access import Access
from threadkeep.domain.conversation import Scope
from threadkeep.domain.time_budgets import NUDGE_SECONDS
from threadkeep.domain.turns import Turn, TurnMessage
from threadkeep.errors import Conflict, InvalidInput
from threadkeep.runtime.deadline import Deadline
from threadkeep.services import Services
from threadkeep.store.memories import memory_row
from threadkeep.store.turns import turn_row
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


def import_page(services: Services, access: Access, page: ImportRequest, at: datetime, deadline: Deadline) -> Imported:
    counts: Counter[str] = Counter()
    outages, nudges = Outages(), []
    for scope, records in _by_scope(access, page).items():
        messages, repeats = _once_each([r for r in records if isinstance(r, MessageRecord)])
        if page.exported_at is None:
            messages = [set_apart(message) for message in messages]
        rows = {
            "settings": next((r for r in records if isinstance(r, ScopeRecord)), None),
            "removals": [r for r in records if isinstance(r, ForgottenRecord)],
            "turns": list(_turn_rows(messages, at)),
            "memories": [_memory_row(r, at) for r in records if isinstance(r, MemoryRecord)],
        }
        seconds = deadline.left(keep=NUDGE_SECONDS)
        routine = "import_records" if page.restore else "import_unless_erased"
        result = services.db.call(
            routine, seconds=seconds, scope=scope.row(), **rows, exported_at=page.exported_at, at=at
        )
        counts.update(result["counts"], duplicates=repeats)
        if erased := result.get("erased"):
            counts.update(erased=erased, forgotten=erased)
        caching.purge(services, scope, result["purge"], outages)
        if result["counts"]["messages"] or result["counts"]["memories"]:
            nudges.append(learn_jobs.send(services, result["scope_id"], NUDGE_SECONDS))
    for nudge in nudges:
        learn_jobs.wait_until_sent(nudge, outages)
    return Imported(**counts)


def _by_scope(access: Access, page: ImportRequest) -> dict[Scope, list[Record]]:
    """Checks the key against all of them before any is written."""
    access.require_write()
    if page.scope is not None and len({record.scope for record in page.records}) > 1:
        raise InvalidInput("scope: the records are of several scopes, which one scope would mix. Leave it out.")
    grouped = defaultdict(list)
    for record in page.records:
        grouped[access.scope(page.scope or record.scope, write=True)].append(record)
    return grouped


def _once_each(messages: Sequence[MessageRecord]) -> tuple[list[MessageRecord], int]:
    by_id: dict[str, MessageRecord] = {}
    for message in messages:
        if by_id.setdefault(message.id, message) != message:
            raise Conflict("id: two different messages of one scope have the same id. Give each its own.")
    return list(by_id.values()), len(messages) - len(by_id)


def _turn_rows(messages: Sequence[MessageRecord], at: datetime) -> Iterator[Json]:
    def turn_of(message: MessageRecord) -> tuple[Turn, bool]:
        # A place in the future would stay at the end of its window, whatever is said next.
        place = min(max(message.stored_at or message.created_at or at, datetime.fromtimestamp(0, UTC)), at)
        kept = message.model_dump(include={"thread", "learn", "timezone", "command"})
        turn = Turn(**kept, messages=[], accepted_at=place, late=True, held=message.extraction != "pending")
        return turn, message.extraction == "done"

    for (turn, extracted), run in groupby(messages, turn_of):
        together = list(run)
        stored = [
            TurnMessage(
                id=m.id, role=m.role, content=mask_secrets(m.content), author=m.author, created_at=m.created_at or at
            )
            for m in together
        ]
        row = turn_row(turn.model_copy(update={"messages": stored}))
        for message, given in zip(row["messages"], together, strict=True):
            message.update(
                forgotten=given.forgotten, answers=given.answers, said_at=_earliest(given.created_at, given.stored_at)
            )
        yield row | {"extracted": extracted}


def _earliest(*times: datetime | None) -> datetime | None:
    return min(filter(None, times), default=None)


def _memory_row(memory: MemoryRecord, at: datetime) -> Json:
    created_at = memory.created_at or memory.stated_at or at
    return (
        memory.model_dump()
        | memory_row(mask_secrets(memory.text.strip()), memory.author)
        | {
            "created_at": created_at,
            "said_at": _earliest(memory.created_at, memory.stated_at),
            "stated_at": min(memory.stated_at or created_at, at),
            "sources": [{"id": s.id, "quote": s.quote and mask_secrets(s.quote)} for s in memory.sources],
        }
    )
