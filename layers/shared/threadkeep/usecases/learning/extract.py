"""Distil one batch of a scope's due messages into memories. No connection or lock is held across the model call."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from threadkeep.domain.limits import (
    EXTRACTION_CHARS,
    EXTRACTION_MESSAGES,
    FEW_KNOWN,
    KNOWN_BYTES_A_MESSAGE,
    KNOWN_BYTES_AT_LEAST,
    KNOWN_BYTES_AT_MOST,
)
from threadkeep.domain.time_budgets import EXTRACTION_LEASE_SECONDS, EXTRACTION_SECONDS
from threadkeep.errors import AnswerCutOff, BadModelAnswer, ContextOverflow, ModelFailed, ThreadkeepError
from threadkeep.prompts.extract import BatchMessage, KnownMemory, known_line
from threadkeep.runtime.telemetry import logger
from threadkeep.search.needs import is_about_health
from threadkeep.services import Services
from threadkeep.store.extraction import Batch, NewFact
from threadkeep.text.cleaning import size
from threadkeep.text.parts import cut_part
from threadkeep.usecases.learning.facts import Fact, propose_facts, supported_facts

if TYPE_CHECKING:
    from threadkeep.domain.chat_model import ChatModel


def extract_batch(services: Services, scope_id: int) -> bool:
    """Learns the facts in the scope's next batch. False if there was nothing to do.

    A failure is recorded, then raised with the time to try again.
    """
    if (model := services.model) is None:
        return False
    batch = services.store.extraction.claim_batch(
        scope_id,
        messages=EXTRACTION_MESSAGES,
        chars=EXTRACTION_CHARS,
        lease_seconds=EXTRACTION_LEASE_SECONDS,
    )
    if batch is None:
        return False
    try:
        _extract(services, model, scope_id, batch)
    except Exception as error:
        # A batch that can never be committed must be split as well, or it would be paid for again and again.
        # When the database is down, this call fails too and nothing is blamed.
        known = isinstance(error, ThreadkeepError)
        delay = services.store.extraction.fail_batch(
            batch,
            reason=str(error) if known else f"Extraction failed ({type(error).__name__}).",
            blame_input=isinstance(error, BadModelAnswer) or not isinstance(error, ModelFailed),
        )
        if isinstance(error, ThreadkeepError):
            error.retry_after = delay
        raise
    return True


def _extract(services: Services, model: "ChatModel", scope_id: int, batch: Batch) -> None:
    messages = _with_clean_cut(batch)
    known = _within(batch.known_memories(), messages)
    focus, any_said = services.bot.extract_focus, any(message.is_quotable for message in messages)
    try:
        proposed = propose_facts(model, known, messages, focus, EXTRACTION_SECONDS) if any_said else []
    except (AnswerCutOff, ContextOverflow):
        sizes = [len(message.content) for message in messages if message.is_quotable]
        if not services.store.extraction.split_batch(batch, sizes):
            raise
        logger().info("split", extra={"scope_id": scope_id, "messages": len(messages)})
        return
    facts = supported_facts(proposed, len(known), messages)
    committed = services.store.extraction.commit_batch(batch, _to_store(facts, known))
    counts = {"messages": len(messages), "proposed": len(proposed), "kept": len(facts)}
    logger().info("extracted", extra={"scope_id": scope_id, "committed": committed, **counts})


def _with_clean_cut(batch: Batch) -> list[BatchMessage]:
    """The batch's messages. A part of a longer message is ended between sentences, and the next part starts there."""
    messages = batch.messages()
    if not batch.is_partial:
        return messages
    *question, part = messages
    end, next_start = cut_part(part.content)
    batch.resume_at(next_start)
    return [*question, part.model_copy(update={"content": part.content[:end]})]


def _within(related: Sequence[KnownMemory], messages: Sequence[BatchMessage]) -> list[KnownMemory]:
    """The memories that fit the prompt for these messages. The first is kept whatever its size."""
    known: list[KnownMemory] = []
    room, zone = KNOWN_BYTES_AT_MOST, messages[-1].zone
    if sum(memory.type != "event" for memory in related) > FEW_KNOWN:
        room = min(room, KNOWN_BYTES_AT_LEAST + KNOWN_BYTES_A_MESSAGE * sum(m.is_quotable for m in messages))
    for memory in related:
        if known and len(memory.text) > room:  # Most are, and their lines take time to write.
            continue
        if (cost := size(known_line(memory, zone))) <= room or not known:
            known.append(memory)
            room -= cost
    return known


def _to_store(facts: Sequence[Fact], known: Sequence[KnownMemory]) -> list[NewFact]:
    stored: dict[Fact, NewFact] = {}
    for fact in facts:
        ended = [known[index] for index in fact.replaces + fact.corrects]
        stored[fact] = NewFact(
            type=fact.type,
            text=fact.text,
            author=fact.sources[-1].author,
            quote=fact.quote,
            source_seqs=[source.seq for source in fact.sources],
            proposal_seq=fact.proposal.seq if fact.proposal else None,
            on=fact.on,
            expires_at=fact.expires_at,
            pinned=bool(fact.pinned),
            importance=fact.importance,
            replaced_seqs=[known[index].seq for index in fact.replaces],
            corrected_seqs=[known[index].seq for index in fact.corrects],
            pin_passing_seqs=[old.seq for old in ended if fact.pinned is None or _may_be_owners_pin(old)],
            follows=stored[fact.follows] if fact.follows else None,
        )
    return list(stored.values())


def _may_be_owners_pin(memory: KnownMemory) -> bool:
    """Whether nobody recorded who pinned it, and it is no matter of health, which is pinned without being asked."""
    return memory.pinned and memory.pinned_by is None and not is_about_health(memory.text)
