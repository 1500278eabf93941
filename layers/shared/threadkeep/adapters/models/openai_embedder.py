"""Embeddings over OpenAI's protocol, as one POST: recall does not pay to import the SDK."""

import math

import urllib3
from pydantic_core import from_json, to_json

from threadkeep.errors import EmbeddingsUnavailable
from threadkeep.runtime.deadline import Pending
from threadkeep.runtime.settings import EmbeddingSettings

# llama.cpp and Ollama answer 500 to a text that they cannot take.
_MAY_BLAME_THE_INPUT = (400, 413, 422, 500)


class _InputRefused(Exception):
    """The embedder was reached, and other texts may work."""


class OpenAIEmbedder:
    """Implements `Embedder`."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._url = f"{settings.base_url}/embeddings"
        self._options: dict[str, str | int] = {"model": settings.model, "encoding_format": "float"}
        if settings.dimensions:
            self._options["dimensions"] = settings.dimensions
        self._headers = {"Content-Type": "application/json"}
        if key := settings.key:
            self._headers["Authorization"] = f"Bearer {key}"
        # One more try, because a kept connection may have died while the function was frozen.
        retries = urllib3.Retry(1, allowed_methods=None, respect_retry_after_header=False)
        self._http = urllib3.PoolManager(retries=retries, maxsize=4)

    def embed(self, texts: list[str], seconds: float) -> Pending[list[str]]:
        def call() -> list[str]:
            try:
                return self._post(texts, seconds)
            except _InputRefused as refusal:
                raise EmbeddingsUnavailable(str(refusal)) from refusal

        return Pending(call, seconds, EmbeddingsUnavailable, "The embedder")

    def embed_unless_refused(self, texts: list[str], seconds: float) -> list[str] | None:
        try:
            return self.embed(texts, seconds).result()
        except EmbeddingsUnavailable as error:
            if isinstance(error.__cause__, _InputRefused):
                return None
            raise

    def _post(self, texts: list[str], seconds: float) -> list[str]:
        body = to_json(self._options | {"input": texts})
        try:
            # Longer than the caller waits, so that a slow answer is not asked for twice.
            answer = self._http.request(
                "POST", self._url, body=body, headers=self._headers, timeout=seconds + 1, redirect=False
            )
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise EmbeddingsUnavailable(f"The embedder could not be reached ({type(error).__name__}).") from error
        if answer.status != 200:
            failure = _InputRefused if answer.status in _MAY_BLAME_THE_INPUT else EmbeddingsUnavailable
            raise failure(f"The embedder answered with status {answer.status}.")
        try:
            vectors = {row["index"]: _unit_text(row["embedding"]) for row in from_json(answer.data)["data"]}
            return [vectors[index] for index in range(len(texts))]
        except (ValueError, TypeError, KeyError, OverflowError) as error:
            raise _InputRefused("The embedder's answer lacks a usable vector.") from error


def _unit_text(vector: list[float]) -> str:
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        raise ValueError("The vector has no direction.")
    return to_json(vector if abs(length - 1) < 1e-3 else [value / length for value in vector]).decode()
