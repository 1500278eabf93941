"""What every embedder behind a network call shares: the time limit, who is to blame, and the vectors' form."""

import math
from abc import ABC, abstractmethod

from pydantic_core import to_json

from threadkeep.errors import EmbeddingRefused, EmbeddingsUnavailable
from threadkeep.runtime.deadline import Pending

# llama.cpp and Ollama answer 500 to a text that they cannot take.
_MAY_BLAME_THE_INPUT = (400, 413, 422, 500)


class NoVector(EmbeddingsUnavailable):
    """The embedder answered, and other texts may work."""


class RemoteEmbedder(ABC):
    """Implements `Embedder`, given one provider's request."""

    def embed(self, texts: list[str], seconds: float) -> Pending[list[str]]:
        return Pending(lambda: self._post(texts, seconds), seconds, EmbeddingsUnavailable, "The embedder")

    def embed_unless_refused(self, texts: list[str], seconds: float) -> list[str] | None:
        try:
            return self.embed(texts, seconds).result()
        except NoVector:
            return None
        except EmbeddingRefused as refusal:
            if refusal.answered in _MAY_BLAME_THE_INPUT:
                return None
            raise

    @abstractmethod
    def _post(self, texts: list[str], seconds: float) -> list[str]: ...


def unit_text(vector: list[float]) -> str:
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        raise ValueError("The vector has no direction.")
    return to_json(vector if abs(length - 1) < 1e-3 else [value / length for value in vector]).decode()
