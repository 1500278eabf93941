"""Take in a page of records. Each scope's part is one transaction, and sending it again adds nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby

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
from threadkeep.domain.conversation import Quoted, Scope
from threadkeep.domain.limits import QUOTED_BYTES, TRACE_BYTES
from threadkeep.domain.time_budgets import NUDGE_SECONDS
from threadkeep.domain.turns import Turn, TurnMessage
from threadkeep.errors import Conflict, InvalidInput
from threadkeep.runtime.deadline import Deadline
from threadkeep.services import Services
from threadkeep.store.transfer import ImportedTurn, ScopeImport
from threadkeep.text.cleaning import cut
from threadkeep.text.masking import mask_secrets
from threadkeep.text.names import clean_name
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


def import_page(services: Services, access: Access, page: ImportRequest, at: datetime, deadline: Deadline) -> Imported:
    counts: Counter[str] = Counter()
    outages, jobs = Outages(), []
    for scope, records in _by_scope(access, page).items():
        messages, repeats = _once_each([r for r in records if isinstance(r, MessageRecord)])
        if page.exported_at is None:
            messages = [set_apart(message) for message in messages]
        part = ScopeImport(
            settings=next((r for r in records if isinstance(r, ScopeRecord)), None),
            removals=[r for r in records if isinstance(r, ForgottenRecord)],
            turns=list(_as_turns(messages, at)),
            memories=[_masked(r) for r in records if isinstance(r, MemoryRecord)],
            exported_at=page.exported_at,
        )
        seconds = deadline.left(keep=NUDGE_SECONDS)
        result = services.store.transfer.import_records(scope, part, restore=page.restore, at=at, seconds=seconds)
        counts.update(result.counts.model_dump(), duplicates=repeats)
        caching.purge(services, scope, result.purge_version, outages)
        if result.scope_id is not None and (result.counts.messages or result.counts.memories):
            jobs.append(learn_jobs.send(services, result.scope_id, NUDGE_SECONDS))
    for job in jobs:
        learn_jobs.wait_until_sent(job, outages)
    return Imported(**counts)


def _by_scope(access: Access, page: ImportRequest) -> dict[Scope, list[Record]]:
    """Groups the records by scope, and checks the key against every scope before any is written."""
    access.require_write()
    if page.scope is not None and len({record.scope for record in page.records}) > 1:
        raise InvalidInput("scope: the records are of several scopes, which one scope would mix. Leave it out.")
    grouped = defaultdict(list)
    for record in page.records:
        grouped[access.scope(page.scope or record.scope, write=True)].append(record)
    return grouped


def _once_each(messages: Sequence[MessageRecord]) -> tuple[list[MessageRecord], int]:
    """The messages without their exact repeats, and how many repeats there were."""
    by_id: dict[str, MessageRecord] = {}
    for message in messages:
        if by_id.setdefault(message.id, message) != message:
            raise Conflict("id: two different messages of one scope have the same id. Give each its own.")
    return list(by_id.values()), len(messages) - len(by_id)


def _as_turns(messages: Sequence[MessageRecord], at: datetime) -> Iterator[ImportedTurn]:
    """Groups neighbouring messages that share a thread and their settings, and masks their secrets."""

    def stored_at(message: MessageRecord) -> datetime:
        # A message stored in the future would stay at the end of its window, whatever is said next.
        return min(max(message.stored_at or message.created_at or at, datetime.fromtimestamp(0, UTC)), at)

    def settings(m: MessageRecord) -> tuple[object, ...]:
        # One that is about to be learned from is checked against what was forgotten, by the time of its turn.
        return m.thread, m.learn, m.timezone, m.command, m.extraction, m.extraction == "pending" and stored_at(m)

    for _, run in groupby(messages, settings):
        together = list(run)
        first, times = together[0], list(map(stored_at, together))
        stored = [
            TurnMessage(
                id=m.id,
                role=m.role,
                content=mask_secrets(m.content),
                author=m.author,
                author_name=_name_in(m),
                created_at=m.created_at or at,
                trace=_trace_of(m),
                quoted=_quoted_by(m),
            )
            for m in together
        ]
        kept = first.model_dump(include={"thread", "learn", "timezone", "command"})
        turn = Turn(**kept, messages=stored, accepted_at=max(times), late=True, held=first.extraction != "pending")
        yield ImportedTurn(turn, together, times, extracted=first.extraction == "done")


def _trace_of(message: MessageRecord) -> str | None:
    return cut(mask_secrets(message.trace), TRACE_BYTES) if message.trace else None


def _quoted_by(message: MessageRecord) -> Quoted | None:
    if message.quoted and message.role == "user" and not message.trace:
        return Quoted(text=cut(mask_secrets(message.quoted), QUOTED_BYTES), ids=message.quoted_ids)
    return None


def _name_in(record: MessageRecord | MemoryRecord) -> str | None:
    return (clean_name(record.author_name) or None) if record.author and record.author_name else None


def _masked(memory: MemoryRecord) -> MemoryRecord:
    sources = [s.model_copy(update={"quote": s.quote and mask_secrets(s.quote)}) for s in memory.sources]
    text = mask_secrets(memory.text.strip())
    return memory.model_copy(update={"text": text, "sources": sources, "author_name": _name_in(memory)})
