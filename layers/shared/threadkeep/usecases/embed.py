"""Give vectors to the passages that lack one from the current model."""

from threadkeep.deadline import Deadline
from threadkeep.services import Services


def embed_batch(services: Services, scope_id: int, deadline: Deadline, *, memories_only: bool = False) -> bool:
    """Embeds one batch, and says whether more may be waiting."""
    if services.embedder is None:
        return False
    where = {"scope_id": scope_id, "embedding": services.embedding_label}
    rows = services.db.call("unembedded_passages", seconds=deadline.left(), **where, memories_only=memories_only)
    if not rows:
        return False
    vectors = services.embedder.embed([row["text"] for row in rows], deadline.left()).result()
    embedded = [{"seq": r["seq"], "start": r["start"], "vector": v} for r, v in zip(rows, vectors, strict=True)]
    services.db.call("store_embeddings", seconds=deadline.left(), **where, rows=embedded)
    return len(rows) == 64
