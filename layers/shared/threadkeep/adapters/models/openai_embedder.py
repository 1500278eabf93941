"""Embeddings over OpenAI's protocol, as one POST: recall does not pay to import the SDK."""

from functools import cached_property

import urllib3
from pydantic_core import from_json, to_json

from threadkeep.adapters.models.address import key_headers, url_of
from threadkeep.adapters.models.metering import count, usage_in
from threadkeep.adapters.models.reasons import error_in, reason_for
from threadkeep.adapters.models.remote_embedder import NoVector, RemoteEmbedder, unit_text
from threadkeep.api.fields import Json
from threadkeep.errors import EmbeddingRefused, EmbeddingsUnavailable
from threadkeep.runtime.settings import EmbeddingSettings


class OpenAIEmbedder(RemoteEmbedder):
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._url = url_of(settings.base_url, "/embeddings")
        self._options: dict[str, str | int] = {"model": settings.model, "encoding_format": "float"}
        if settings.dimensions:
            self._options["dimensions"] = settings.dimensions
        self._model, self._key = settings.model, settings.key
        self._headers = {"Content-Type": "application/json"} | key_headers(settings.base_url, self._key)

    @cached_property
    def _route(self) -> tuple[urllib3.HTTPConnectionPool, str]:
        """The connections to the provider and the path to ask for, so that the URL is not parsed for each text."""
        # One more try, because a kept connection may have died while the function was frozen.
        retries = urllib3.Retry(1, allowed_methods=None, respect_retry_after_header=False)
        pool = urllib3.PoolManager(retries=retries, maxsize=4).connection_from_url(self._url)
        return pool, urllib3.util.parse_url(self._url).request_uri

    def _post(self, texts: list[str], seconds: float) -> list[str]:
        body = to_json(self._options | {"input": texts})
        try:
            pool, path = self._route
            # Longer than the caller waits, so that a slow answer is not asked for twice.
            answer = pool.urlopen(
                "POST", path, body, self._headers, timeout=seconds + 1, redirect=False, assert_same_host=False
            )
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise EmbeddingsUnavailable(f"The embedder could not be reached ({type(error).__name__}).") from error
        if answer.status != 200:
            refusal = EmbeddingRefused(answer.status)
            refusal.provider_reason = reason_for(error_in(answer.data), self._key, texts)
            raise refusal
        try:
            embedded = from_json(answer.data)
            count("embedding", self._model, usage_in(embedded))
            rows = _by_index(embedded["data"])
            return [unit_text(rows[index]["embedding"]) for index in range(len(texts))]
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
            raise NoVector("The embedder's answer lacks a usable vector.") from error


def _by_index(rows: list[Json]) -> dict[int, Json]:
    """Gemini leaves out an index of 0. Rows without any index are in the order of the texts."""
    if all(row.get("index") is None for row in rows):
        return dict(enumerate(rows))
    return {row.get("index") or 0: row for row in rows}
