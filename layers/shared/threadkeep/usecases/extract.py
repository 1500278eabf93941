"""Distil one batch of a scope's due messages into facts. No connection or lock is held across the model call."""

from collections.abc import Sequence

from threadkeep.errors import BadModelAnswer, ModelFailed
from threadkeep.prompts.extract import BatchMessage
from threadkeep.schemas import Json
from threadkeep.services import Services
from threadkeep.telemetry import logger
from threadkeep.text.cleaning import size
from threadkeep.usecases.facts import Fact, propose_facts, supported_facts
from threadkeep.usecases.notes import memory_row

MODEL_SECONDS = 60
LEASE_SECONDS = MODEL_SECONDS + 10
# Room for known facts grows with how much was said.
KNOWN_BYTES_AT_LEAST = 800
KNOWN_BYTES_AT_MOST = 4000


def extract_batch(services: Services, scope_id: int) -> bool:
    """False if there was nothing to do. A failure is recorded, then raised with the time to try again."""
    if (model := services.model) is None:
        return False
    batch = services.db.call("claim_batch", scope_id=scope_id, lease_seconds=LEASE_SECONDS)
    if batch is None:
        return False
    messages = [BatchMessage.model_validate(row) for row in batch["messages"]]
    said = sum(size(message.content) for message in messages if message.role == "user")
    known = _within(batch["known"], min(KNOWN_BYTES_AT_MOST, KNOWN_BYTES_AT_LEAST + said))
    texts = [memory["text"] for memory in known]
    try:
        proposed = propose_facts(model, texts, messages, services.bot.extract_focus, MODEL_SECONDS) if said else []
    except ModelFailed as error:
        blame_input = isinstance(error, BadModelAnswer)
        error.retry_after = services.db.call(
            "fail_batch", claim=batch["claim"], reason=error.message, blame_input=blame_input
        )
        raise
    facts = supported_facts(proposed, len(known), messages)
    committed = services.db.call("commit_batch", claim=batch["claim"], facts=[_row(fact, known) for fact in facts])
    counts = {"messages": len(messages), "proposed": len(proposed), "kept": len(facts)}
    logger().info("extracted", extra={"scope_id": scope_id, "committed": committed, **counts})
    return True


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
