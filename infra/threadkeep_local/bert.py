"""Runs a BERT sentence model from its safetensors weights with NumPy, which spares `dev` an install of PyTorch."""

import json
from pathlib import Path

import numpy
from fastembed.common.preprocessor_utils import load_tokenizer
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray

Array = NDArray[numpy.float32]


class Bert:
    def __init__(self, repository: str, cache: Path) -> None:
        def fetch(name: str) -> Path:
            kept = try_to_load_from_cache(repository, name, cache_dir=cache)  # A later start needs no network.
            return Path(kept if isinstance(kept, str) else hf_hub_download(repository, name, cache_dir=cache))

        self._config = json.loads(fetch("config.json").read_bytes())
        paths = [fetch(name) for name in ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")]
        self._tokenizer, _ = load_tokenizer(paths[0].parent)
        self._tokenizer.enable_truncation(json.loads(fetch("sentence_bert_config.json").read_bytes())["max_seq_length"])
        self._weights = _mapped_weights(fetch("model.safetensors"))

    def embed(self, text: str) -> Array:
        """The mean of the tokens' last states, at length 1."""
        tokens, weights = self._tokenizer.encode(text).ids, self._weights
        states = self._normalized(
            "embeddings",
            weights["embeddings.word_embeddings.weight"][tokens]
            + weights["embeddings.position_embeddings.weight"][: len(tokens)]
            + weights["embeddings.token_type_embeddings.weight"][0],
        )
        for n in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{n}"
            attended = self._linear(f"{layer}.attention.output.dense", self._attend(f"{layer}.attention.self", states))
            states = self._normalized(f"{layer}.attention.output", states + attended)
            widened = _gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._normalized(f"{layer}.output", states + self._linear(f"{layer}.output.dense", widened))
        mean: Array = states.mean(axis=0)
        return mean / numpy.linalg.norm(mean)

    def _attend(self, name: str, states: Array) -> Array:
        by_head = (len(states), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(f"{name}.{part}", states).reshape(by_head).swapaxes(0, 1) for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = numpy.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Array = shares / shares.sum(axis=-1, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _linear(self, name: str, states: Array) -> Array:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalized(self, name: str, states: Array) -> Array:
        spread = numpy.sqrt(states.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        standard: Array = (states - states.mean(axis=-1, keepdims=True)) / spread
        return standard * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(x: Array) -> Array:
    """The usual approximation, as NumPy has no error function."""
    curved: Array = 0.5 * x * (1 + numpy.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
    return curved


def _mapped_weights(path: Path) -> dict[str, Array]:
    """Mapped, not read: four fifths of the file is the vocabulary, of which a language uses little."""
    content = numpy.asarray(numpy.memmap(path, mode="r"))
    header_end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    data = content[header_end:]
    return {
        name: data[slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in json.loads(content[8:header_end].tobytes()).items()
        if tensor.get("dtype") == "F32"
    }
