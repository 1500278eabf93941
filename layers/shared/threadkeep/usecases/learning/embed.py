"""Give vectors to the passages that lack one from the current model."""

import json
from typing import TYPE_CHECKING

from threadkeep.domain.limits import EMBEDDING_BATCH
from threadkeep.errors import EmbeddingsUnavailable
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure
from threadkeep.search.passages import abridged
from threadkeep.services import Services
from threadkeep.store.embedding import EmbeddingStore

if TYPE_CHECKING:
    from threadkeep.domain.embedder import Embedder

TEXT_BYTES = 2400  # The longest passage of a message; only a long note is more.
SHORTENED_BYTES = 240


def embed_batch(services: Services, scope_id: int, deadline: Deadline, *, memories_only: bool = False) -> bool:
    """Embeds one batch, and says whether more may be waiting."""
    embedder, label, store = services.embedder, services.embedding_label, services.store.embedding
    if embedder is None or label is None:
        return False
    batch = store.claim_unembedded(
        scope_id, label, memories_only=memories_only, limit=EMBEDDING_BATCH, seconds=deadline.left()
    )
    if batch is None:
        return False
    more, stored = len(batch.passage_ids) == EMBEDDING_BATCH, False
    try:
        measured = 0 if batch.is_calibrated else _add_model(store, embedder, label, deadline)
        dimensions = batch.dimensions or measured
        vectors = _checked_vectors(embedder, batch.texts, dimensions, deadline)
        store.store_embeddings(scope_id, label, batch.passage_ids, vectors, seconds=deadline.left())
        stored = True
    finally:
        if not memories_only:
            more = store.release_unembedded(scope_id, label, stored=stored)
    return more


def _checked_vectors(embedder: "Embedder", texts: list[str], dimensions: int, deadline: Deadline) -> list[str | None]:
    vectors = _vectors(embedder, [abridged(text, TEXT_BYTES) for text in texts], deadline)
    if any(vector and vector.count(",") + 1 != dimensions for vector in vectors):
        raise EmbeddingsUnavailable(
            f"The embedder no longer gives {dimensions} dimensions. Name its new model in THREADKEEP_EMBEDDING_MODEL."
        )
    return vectors


def _add_model(store: EmbeddingStore, embedder: "Embedder", label: str, deadline: Deadline) -> int:
    """Calibrates a model on its first use, and returns its dimensions."""
    from threadkeep.search.calibration import SENTENCES, calibrate

    vectors: list[list[float]] = [
        json.loads(text) if text else [] for text in _vectors(embedder, list(SENTENCES), deadline)
    ]
    if len(set(map(len, vectors))) != 1 or not vectors[0]:
        raise EmbeddingsUnavailable("The embedder refused plain sentences.")
    store.add_embedding_model(label, calibrate(vectors), seconds=deadline.left())
    return len(vectors[0])


def _vectors(embedder: "Embedder", texts: list[str], deadline: Deadline) -> list[str | None]:
    """Embeds the texts, with None for each that the model refuses.

    One bad text fails a whole request, so a refused batch is halved until that text stands alone.
    """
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
