"""An OpenAI-compatible server that takes no time to think, so that only the memory system is measured."""

import json
import re
import zlib
from functools import cache

import numpy

from threadkeep_local.loopback import Request, Response, json_response

DIMENSIONS = 512  # The deployed default.
_USER_LINE = re.compile(r"^user: (.+)$", re.MULTILINE)
_FACT_WORDS = 10


@cache
def _word_vector(word: str, dimensions: int) -> numpy.ndarray:
    return numpy.random.default_rng(zlib.crc32(word.encode())).standard_normal(dimensions)


@cache
def vector_json(text: str, dimensions: int = DIMENSIONS) -> str:
    """Texts that share words lie close together, as with a real model."""
    total = sum(_word_vector(word, dimensions) for word in ["", *re.findall(r"\w+", text.lower())])
    return json.dumps((total / numpy.linalg.norm(total)).round(9).tolist())


def statements(text: str) -> list[str]:
    return [" ".join(line.split()[:_FACT_WORDS]) for line in _USER_LINE.findall(text)]


class InstantModels:
    """Finds one fact in each new message of a user, for either system."""

    def __init__(self) -> None:
        self.extraction_calls = 0
        self.extraction_bytes = 0

    def __call__(self, request: Request) -> Response:
        asked = json.loads(request.body)
        if request.target.endswith("/embeddings"):
            texts = [asked["input"]] if isinstance(asked["input"], str) else asked["input"]
            vectors = (vector_json(text, asked.get("dimensions", DIMENSIONS)) for text in texts)
            rows = ",".join(f'{{"index":{n},"embedding":{vector}}}' for n, vector in enumerate(vectors))
            return Response(200, f'{{"data":[{rows}]}}'.encode(), {"Content-Type": "application/json"})
        message = {"role": "assistant", "content": self._answer(asked)}
        choice = {"index": 0, "delta" if asked.get("stream") else "message": message, "finish_reason": "stop"}
        completion = {"id": "instant", "object": "chat.completion", "created": 0, "model": asked["model"]}
        if asked.get("stream"):
            events = f"data: {json.dumps(completion | {'choices': [choice]})}\n\ndata: [DONE]\n\n"
            return Response(200, events.encode(), {"Content-Type": "text/event-stream"})
        return json_response(200, completion | {"choices": [choice]})

    def _answer(self, asked: dict) -> str:
        if not (shape := asked.get("response_format")):
            return "That sounds good. Tell me more about it."
        self.extraction_calls += 1
        self.extraction_bytes += sum(len(message["content"].encode()) for message in asked["messages"])
        self.extraction_bytes += len(json.dumps(shape, separators=(",", ":")))  # The model is billed for it too.
        prompt = asked["messages"][-1]["content"]
        if shape["type"] == "json_schema":
            return json.dumps({"facts": [{"text": f"User: {said}", "quote": said} for said in statements(prompt)]})
        new = statements(prompt.rpartition("## New Messages")[2])
        return json.dumps({"memory": [{"text": f"User: {said}"} for said in new]})
