"""Give vectors to the passages that lack one from the current model."""

from typing import TYPE_CHECKING

from threadkeep.api.fields import Json
from threadkeep.domain.limits import EMBEDDING_BATCH
from threadkeep.errors import EmbeddingsUnavailable
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure
from threadkeep.search.passages import abridged
from threadkeep.services import Services

if TYPE_CHECKING:
    from threadkeep.domain.embedder import Embedder

TEXT_BYTES = 2400  # The longest passage of a message; only a long note is more.
SHORTENED_BYTES = 240


def embed_batch(services: Services, scope_id: int, deadline: Deadline, *, memories_only: bool = False) -> bool:
    """Embeds one batch, and says whether more may be waiting."""
    if services.embedder is None:
        return False
    where: Json = {"scope_id": scope_id, "embedding": services.embedding_label}
    left = deadline.left()
    batch = services.db.call(
        "claim_unembedded", seconds=left, **where, memories_only=memories_only, limit=EMBEDDING_BATCH, lease=left
    )
    if batch is None:
        return False
    more, stored = len(batch["spots"]) == EMBEDDING_BATCH, False
    try:
        _embed_and_store(services, services.embedder, scope_id, batch, deadline)
        stored = True
    finally:
        if not memories_only:
            more = services.db.call("release_unembedded", **where, stored=stored)
    return more


def _embed_and_store(services: Services, embedder: "Embedder", scope_id: int, batch: Json, deadline: Deadline) -> None:
    dimensions = batch["dimensions"] or _add_model(services, embedder, deadline)
    vectors = _vectors(embedder, [abridged(text, TEXT_BYTES) for text in batch["texts"]], deadline)
    if any(vector and vector.count(",") + 1 != dimensions for vector in vectors):
        raise EmbeddingsUnavailable(
            f"The embedder no longer gives {dimensions} dimensions. Name its new model in THREADKEEP_EMBEDDING_MODEL."
        )
    services.db.call(
        "store_embeddings",
        seconds=deadline.left(),
        scope_id=scope_id,
        embedding=services.embedding_label,
        spots=batch["spots"],
        vectors=vectors,
    )


def _add_model(services: Services, embedder: "Embedder", deadline: Deadline) -> int:
    """Calibrates a model on its first use, and returns its dimensions."""
    from pgvector import Vector

    from threadkeep.search.calibration import SENTENCES, calibrate

    vectors = [
        Vector.from_text(text).to_list() if text else [] for text in _vectors(embedder, list(SENTENCES), deadline)
    ]
    if len(set(map(len, vectors))) != 1 or not vectors[0]:
        raise EmbeddingsUnavailable("The embedder refused plain sentences.")
    services.db.call(
        "add_embedding_model",
        seconds=deadline.left(),
        embedding=services.embedding_label,
        dimensions=len(vectors[0]),
        **calibrate(vectors)._asdict(),
    )
    return len(vectors[0])


def _vectors(embedder: "Embedder", texts: list[str], deadline: Deadline) -> list[str | None]:
    """One bad text fails a whole request, so a refused batch is halved until that text stands alone."""
    if vectors := embedder.embed_unless_refused(texts, deadline.left()):
        return list(vectors)
    # If this fails as well, no text is to blame, and the error stands.
    embedder.embed(["Are you there?"], deadline.left()).result()
    if half := len(texts) // 2:
        return _vectors(embedder, texts[:half], deadline) + _vectors(embedder, texts[half:], deadline)
    if vectors := embedder.embed_unless_refused([abridged(texts[0], SHORTENED_BYTES)], deadline.left()):
        return list(vectors)
    log_failure("embed", EmbeddingsUnavailable("The embedder refused a passage, which is left to keyword search."))
    return [None]
