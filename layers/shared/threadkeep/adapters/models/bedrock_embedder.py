"""Embeddings from Amazon's Titan models on Bedrock, which take one text in each call."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from botocore.exceptions import BotoCoreError, ClientError
from pydantic_core import from_json, to_json

from threadkeep.adapters.models.bedrock_client import PARALLEL_CALLS, BedrockClient, status_of, words_of
from threadkeep.adapters.models.metering import count, usage_in
from threadkeep.adapters.models.reasons import reason_for
from threadkeep.adapters.models.remote_embedder import NoVector, RemoteEmbedder, unit_text
from threadkeep.errors import EmbeddingRefused, EmbeddingsUnavailable
from threadkeep.runtime import activity
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.settings import EmbeddingSettings


class BedrockEmbedder(RemoteEmbedder):
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._model = settings.model
        self._options = {"dimensions": settings.dimensions} if settings.dimensions else {}
        self._bedrock = BedrockClient(longest_seconds=30)

    def _post(self, texts: list[str], seconds: float) -> list[str]:
        # After a failure, `map` drops the calls that have not begun.
        with ThreadPoolExecutor(
            PARALLEL_CALLS, initializer=activity.current.set, initargs=(activity.activity(),)
        ) as pool:
            return list(pool.map(partial(self._embed_one, Deadline(seconds)), texts))

    def _embed_one(self, deadline: Deadline, text: str) -> str:
        if deadline.left() <= 0:
            raise EmbeddingsUnavailable("The embedder did not answer in time.")
        body = to_json({"inputText": text} | self._options)
        try:
            answer = self._bedrock.call("invoke_model", modelId=self._model, body=body, contentType="application/json")
            embedded = from_json(answer["body"].read())
            tokens = embedded.get("inputTextTokenCount")
            count("embedding", self._model, usage_in({"usage": {"input_tokens": tokens}}))
            return unit_text(embedded["embedding"])
        except ClientError as error:
            refusal = EmbeddingRefused(status_of(error))
            refusal.provider_reason = reason_for({"message": words_of(error)}, None, text)
            raise refusal from error
        except BotoCoreError as error:
            raise EmbeddingsUnavailable(f"The embedder could not be reached ({type(error).__name__}).") from error
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
            raise NoVector("The embedder's answer lacks a usable vector.") from error
