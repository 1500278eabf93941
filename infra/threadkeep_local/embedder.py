"""The embedding models of `threadkeep dev`, behind OpenAI's embeddings protocol."""

import json
import os
import threading
from base64 import b64encode
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import nullcontext
from typing import Any, NamedTuple

from threadkeep_local.binaries import cache_folder
from threadkeep_local.loopback import Request, Response, json_response
from threadkeep_local.private_files import new_secret

DIMENSIONS = 384

Embed = Callable[[list[str]], Iterable[Any]]


def _error(status: int, message: str) -> Response:
    return json_response(status, {"error": {"message": message}})


def embeddings_response(asked: dict[str, Any], vectors: list[Any]) -> Response:
    import numpy

    arrays = [numpy.asarray(vector, dtype="<f4") for vector in vectors]
    as_base64 = asked.get("encoding_format") == "base64"
    encoded = [b64encode(array.tobytes()).decode() if as_base64 else array.tolist() for array in arrays]
    data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(encoded)]
    usage = {"prompt_tokens": 0, "total_tokens": 0}
    return json_response(200, {"object": "list", "model": asked.get("model"), "data": data, "usage": usage})


def _load_onnx(repository: str) -> Embed:
    import onnxruntime
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from loguru import logger

    logger.disable("fastembed")  # Offline, it would print its errors again for every request.
    onnxruntime.disable_telemetry_events()
    if all(known["model"] != repository for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            repository,
            pooling=PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=repository),
            dim=DIMENSIONS,
            model_file="onnx/model_quantized.onnx",
        )
    model = TextEmbedding(repository, cache_dir=str(cache_folder() / "models"), threads=1)
    # One by one, because the quantized model scales by the whole batch, and a text's vector must not depend on its
    # neighbours.
    return lambda texts: model.embed(texts, batch_size=1)


def _load_safetensors(repository: str) -> Embed:
    # Read when NumPy is first imported. On a busy computer its threads spin, and make each text 20 times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from threadkeep_local.bert import Bert

    model = Bert(repository, cache_folder() / "models")
    return lambda texts: map(model.embed, texts)


class LocalModel(NamedTuple):
    repository: str
    megabytes: int
    load: Callable[[str], Embed]
    """Downloads the model on first use."""


# By their names in THREADKEEP_EMBEDDING_MODEL.
LOCAL_MODELS = {
    "local": LocalModel("Xenova/all-MiniLM-L6-v2", 23, _load_onnx),
    "local-multilingual": LocalModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 480, _load_safetensors
    ),
}


class LocalEmbedder:
    def __init__(self, name: str = "local") -> None:
        self._chosen = LOCAL_MODELS[name]
        self.key = new_secret()
        self._model: Future[Embed] | None = None
        self._starting = threading.Lock()
        self._batch_turn = threading.Lock()

    def start_loading(self) -> Future[Embed]:
        """Loads the model in the background, unless it is loaded or on its way."""

        def load(model: Future[Embed]) -> None:
            try:
                model.set_result(self._chosen.load(self._chosen.repository))
            except Exception as error:  # fastembed passes on whatever its downloader raised.
                model.set_exception(error)

        with self._starting:
            if self._model is None or (self._model.done() and self._model.exception()):
                self._model = Future()
                # Not an executor, whose threads would keep Ctrl-C waiting for a download.
                threading.Thread(target=load, args=[self._model], daemon=True).start()
            return self._model

    def embed(self, texts: list[str]) -> list[Any]:
        embed = self.start_loading().result()
        # Batches take turns on one core, which leaves the others to queries.
        with self._batch_turn if len(texts) > 1 else nullcontext():
            return list(embed(texts))

    def __call__(self, request: Request) -> Response:
        if not request.has_bearer(self.key):
            return _error(401, "Incorrect API key.")
        if (request.method, request.target) != ("POST", "/v1/embeddings"):
            return _error(404, "Only POST /v1/embeddings is served here.")
        try:
            asked = json.loads(request.body)
            texts = [asked["input"]] if isinstance(asked["input"], str) else list(asked["input"])
            "".join(texts).encode()  # Fails for what is not text, and for half a surrogate pair.
        except (ValueError, TypeError, KeyError):
            return _error(400, "input must be a text or a list of texts.")
        if asked.get("dimensions") not in (None, DIMENSIONS):
            return _error(400, f"dimensions must be {DIMENSIONS} for this model.")
        model = self.start_loading()
        if not model.done() or model.exception():
            return _error(503, f"{self._chosen.repository} is not loaded yet.")
        return embeddings_response(asked, self.embed(texts))
