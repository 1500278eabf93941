"""What a use case asks of an embedding model, whoever the provider is."""

from typing import Protocol

from threadkeep.runtime.deadline import Pending


class Embedder(Protocol):
    """Turns texts into vectors of length 1, in pgvector's text form. A failure raises `EmbeddingsUnavailable`."""

    def embed(self, texts: list[str], seconds: float) -> Pending[list[str]]:
        """Start embedding, so that the caller can do other work meanwhile."""

    def embed_unless_refused(self, texts: list[str], seconds: float) -> list[str] | None:
        """Embed and wait. None if the call failed in a way that these texts may have caused."""
