"""Distil one batch of a scope's due messages into facts. No connection or lock is held across the model call."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from threadkeep.domain.limits import EXTRACTION_CHARS, EXTRACTION_MESSAGES, KNOWN_BYTES_AT_LEAST, KNOWN_BYTES_AT_MOST
from threadkeep.domain.time_budgets import EXTRACTION_LEASE_SECONDS, EXTRACTION_SECONDS
from threadkeep.errors import AnswerCutOff, BadModelAnswer, ContextOverflow, ModelFailed, ThreadkeepError
from threadkeep.prompts.extract import BatchMessage
from threadkeep.runtime.telemetry import logger
from threadkeep.services import Services
from threadkeep.store.extraction import Batch, KnownMemory, NewFact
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
    said = sum(size(message.content) for message in messages if message.role == "user")
    known = _within(batch.known_memories(), min(KNOWN_BYTES_AT_MOST, KNOWN_BYTES_AT_LEAST + said))
    texts = [memory.text for memory in known]
    try:
        proposed = propose_facts(model, texts, messages, services.bot.extract_focus, EXTRACTION_SECONDS) if said else []
    except (AnswerCutOff, ContextOverflow):
        sizes = [len(message.content) for message in messages if message.role == "user"]
        if not services.store.extraction.split_batch(batch, sizes):
            raise
        logger().info("split", extra={"scope_id": scope_id, "messages": len(messages)})
        return
    facts = supported_facts(proposed, len(known), messages)
    committed = services.store.extraction.commit_batch(batch, [_to_store(fact, known) for fact in facts])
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


def _within(related: Sequence[KnownMemory], room: int) -> list[KnownMemory]:
    """The memories that fit in `room` bytes. The first is kept whatever its size."""
    known: list[KnownMemory] = []
    for memory in related:
        if size(memory.text) <= room or not known:
            known.append(memory)
            room -= size(memory.text)
    return known


def _to_store(fact: Fact, known: Sequence[KnownMemory]) -> NewFact:
    return NewFact(
        text=fact.text,
        author=fact.sources[-1].author,
        quote=fact.quote,
        source_seqs=[source.seq for source in fact.sources],
        replaced_seqs=[known[index].seq for index in fact.replaces],
        pinned=fact.pinned,
        expires_at=fact.expires_at,
    )
