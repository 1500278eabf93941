"""Embeddings over OpenAI's protocol, as one POST: recall does not pay to import the SDK."""

import urllib3
from pgvector import HalfVector

from threadkeep.deadline import Pending
from threadkeep.errors import EmbeddingsUnavailable
from threadkeep.settings import EmbeddingSettings


class Embedder:
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        self._headers = {"Authorization": f"Bearer {key}"} if (key := settings.key) else {}
        self._http = urllib3.PoolManager(retries=False, maxsize=4)

    def embed(self, texts: list[str], seconds: float) -> Pending[list[str]]:
        """Vectors in pgvector's text form."""
        return Pending(lambda: self._post(texts, seconds), seconds, EmbeddingsUnavailable, "The embedder")

    def _post(self, texts: list[str], seconds: float) -> list[str]:
        body = {"model": self._settings.model, "input": texts, "encoding_format": "float"}
        sized = {"dimensions": self._settings.dimensions} if self._settings.dimensions else {}
        try:
            answer = self._http.request(
                "POST",
                f"{self._settings.base_url}/embeddings",
                json=body | sized,
                headers=self._headers,
                timeout=seconds,
            )
            vectors = {row["index"]: HalfVector(row["embedding"]).to_text() for row in answer.json()["data"]}
            return [vectors[index] for index in range(len(texts))]
        except Exception as error:
            raise EmbeddingsUnavailable(f"The embedder failed ({type(error).__name__}).") from error
