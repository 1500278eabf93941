"""Passages that lack a vector, and the models that give them one.

`embedding` is always a model's label, which names the model and its dimensions.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from threadkeep.store.subject import Subject

if TYPE_CHECKING:
    from threadkeep.search.calibration import Calibration


class Unembedded(NamedTuple):
    passage_ids: list[int]
    texts: list[str]
    dimensions: int | None  # None if the model has not been used here before.
    is_calibrated: bool


class EmbeddingStore(Subject):
    def claim_unembedded(
        self, scope_id: int, embedding: str, *, memories_only: bool, limit: int, seconds: float
    ) -> Unembedded | None:
        """The next passages to embed. None if there are none, or if another worker has the scope.

        Unless `memories_only`, the scope is leased for `seconds`, or until `release_unembedded`.
        """
        batch = self._db.call(
            "claim_unembedded",
            seconds=seconds,
            scope_id=scope_id,
            embedding=embedding,
            memories_only=memories_only,
            limit=limit,
            lease=seconds,
        )
        if batch is None:
            return None
        return Unembedded(batch["spots"], batch["texts"], batch["dimensions"], batch["is_calibrated"])

    def store_embeddings(
        self,
        scope_id: int,
        embedding: str,
        passage_ids: Sequence[int],
        vectors: Sequence[str | None],
        *,
        seconds: float,
    ) -> None:
        """Each vector is in pgvector's text form, or None for a passage that the model refused."""
        self._db.call(
            "store_embeddings",
            seconds=seconds,
            scope_id=scope_id,
            embedding=embedding,
            spots=list(passage_ids),
            vectors=list(vectors),
        )

    def release_unembedded(self, scope_id: int, embedding: str, *, stored: bool) -> bool:
        """Ends the lease, and says whether more passages are waiting."""
        return bool(self._db.call("release_unembedded", scope_id=scope_id, embedding=embedding, stored=stored))

    def add_embedding_model(self, embedding: str, calibration: "Calibration", *, seconds: float) -> None:
        """Records a model and its calibration, unless it is known."""
        self._db.call(
            "add_embedding_model",
            seconds=seconds,
            embedding=embedding,
            dimensions=len(calibration.centre),
            note_cutoff=calibration.note_cutoff,
            deviation=calibration.deviation,
            centre=calibration.centre,
        )
