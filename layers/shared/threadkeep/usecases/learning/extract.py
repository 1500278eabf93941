"""Distil one batch of a scope's due messages into facts. No connection or lock is held across the model call."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from threadkeep.api.fields import Json
from threadkeep.domain.limits import EXTRACTION_CHARS, EXTRACTION_MESSAGES, KNOWN_BYTES_AT_LEAST, KNOWN_BYTES_AT_MOST
from threadkeep.domain.time_budgets import EXTRACTION_SECONDS
from threadkeep.errors import AnswerCutOff, BadModelAnswer, ContextOverflow, ModelFailed, ThreadkeepError
from threadkeep.prompts.extract import BatchMessage
from threadkeep.runtime.telemetry import logger
from threadkeep.services import Services
from threadkeep.store.memories import memory_row
from threadkeep.text.cleaning import size
from threadkeep.text.parts import cut_part
from threadkeep.usecases.learning.facts import Fact, propose_facts, supported_facts

if TYPE_CHECKING:
    from threadkeep.domain.chat_model import ChatModel

LEASE_SECONDS = EXTRACTION_SECONDS + 10


def extract_batch(services: Services, scope_id: int) -> bool:
    """False if there was nothing to do. A failure is recorded, then raised with the time to try again."""
    if (model := services.model) is None:
        return False
    batch = services.db.call(
        "claim_batch",
        scope_id=scope_id,
        messages=EXTRACTION_MESSAGES,
        chars=EXTRACTION_CHARS,
        lease_seconds=LEASE_SECONDS,
    )
    if batch is None:
        return False
    try:
        _extract(services, model, scope_id, batch)
    except Exception as error:
        # A batch that can never be committed must be split as well, or it would be paid for again and again.
        # When the database is down, this call fails too and nothing is blamed.
        known = isinstance(error, ThreadkeepError)
        delay = services.db.call(
            "fail_batch",
            claim=batch["claim"],
            reason=str(error) if known else f"Extraction failed ({type(error).__name__}).",
            blame_input=isinstance(error, BadModelAnswer) or not isinstance(error, ModelFailed),
        )
        if isinstance(error, ThreadkeepError):
            error.retry_after = delay
        raise
    return True


def _extract(services: Services, model: "ChatModel", scope_id: int, batch: Json) -> None:
    claim, messages = _with_clean_cut(batch["claim"], [BatchMessage.model_validate(row) for row in batch["messages"]])
    said = sum(size(message.content) for message in messages if message.role == "user")
    known = _within(batch["known"], min(KNOWN_BYTES_AT_MOST, KNOWN_BYTES_AT_LEAST + said))
    texts = [memory["text"] for memory in known]
    try:
        proposed = propose_facts(model, texts, messages, services.bot.extract_focus, EXTRACTION_SECONDS) if said else []
    except (AnswerCutOff, ContextOverflow):
        sizes = [len(message.content) for message in messages if message.role == "user"]
        if not services.db.call("split_batch", claim=claim, sizes=sizes):
            raise
        logger().info("split", extra={"scope_id": scope_id, "messages": len(messages)})
        return
    facts = supported_facts(proposed, len(known), messages)
    committed = services.db.call("commit_batch", claim=claim, facts=[_row(fact, known) for fact in facts])
    counts = {"messages": len(messages), "proposed": len(proposed), "kept": len(facts)}
    logger().info("extracted", extra={"scope_id": scope_id, "committed": committed, **counts})


def _with_clean_cut(claim: Json, messages: list[BatchMessage]) -> tuple[Json, list[BatchMessage]]:
    """Where the batch is one part of a longer message, ends it between sentences and says where the next starts."""
    if claim["resume_at"] is None:
        return claim, messages
    *question, part = messages
    end, next_start = cut_part(part.content)
    part = part.model_copy(update={"content": part.content[:end]})
    return claim | {"resume_at": claim["done_chars"] + next_start}, [*question, part]


def _within(related: Sequence[Json], room: int) -> list[Json]:
    known: list[Json] = []
    for memory in related:
        if size(memory["text"]) <= room or not known:
            known.append(memory)
            room -= size(memory["text"])
    return known


def _row(fact: Fact, known: Sequence[Json]) -> Json:
    return memory_row(fact.text, fact.sources[-1].author) | {
        "quote": fact.quote,
        "sources": [source.seq for source in fact.sources],
        "pinned": fact.pinned,
        "replaces": [known[index]["seq"] for index in fact.replaces],
        "expires_at": fact.expires_at,
    }
