"""An OpenAI-compatible server that takes no time to think, so that only the memory system is measured."""

import json
import re
import zlib
from functools import cache

import numpy

from tests.fakes import responses_api
from threadkeep_local.loopback import Request, Response, json_response

DIMENSIONS = 512  # The deployed default.
_USER_LINE = re.compile(r"^user: (.+)$", re.MULTILINE)
_FACT_WORDS = 10
ANSWER = "That sounds good. Tell me more about it."
SEARCH_FOR = "Search for "  # A message that has this makes the model call `search_memory` with what follows.
SEARCHED = "I have searched."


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


def _stream(events: list[dict], ending: str = "") -> Response:
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + ending
    return Response(200, body.encode(), {"Content-Type": "text/event-stream"})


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
        if request.target.endswith("/responses"):
            whole = responses_api.response(asked, responses_api.output_items({"content": ANSWER}))
            events = responses_api.events(whole, lambda text: [text])
            return _stream(events) if asked.get("stream") else json_response(200, whole)
        message = {"role": "assistant"} | self._message(asked)
        reason = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"index": 0, "delta" if asked.get("stream") else "message": message, "finish_reason": reason}
        completion = {"id": "instant", "object": "chat.completion", "created": 0, "model": asked["model"]}
        if asked.get("stream"):
            return _stream([completion | {"choices": [choice]}], "data: [DONE]\n\n")
        return json_response(200, completion | {"choices": [choice]})

    def _message(self, asked: dict) -> dict:
        last = asked["messages"][-1]
        if last["role"] == "tool":
            return {"content": SEARCHED}
        if asked.get("tools") and SEARCH_FOR in last["content"]:
            arguments = json.dumps({"query": last["content"].rpartition(SEARCH_FOR)[2]})
            call = {"id": "instant", "type": "function", "function": {"name": "search_memory", "arguments": arguments}}
            return {"content": None, "tool_calls": [call]}
        if asked.get("response_format", {}).get("json_schema", {}).get("name") == "pick":
            # It takes the first line as the matter to forget, and then no more.
            return {"content": json.dumps({"numbers": [] if "Already found:" in last["content"] else [1]})}
        return {"content": self._answer(asked)}

    def _answer(self, asked: dict) -> str:
        if not (shape := asked.get("response_format")):
            return ANSWER
        self.extraction_calls += 1
        self.extraction_bytes += sum(len(message["content"].encode()) for message in asked["messages"])
        self.extraction_bytes += len(json.dumps(shape, separators=(",", ":")))  # The model is billed for it too.
        prompt = asked["messages"][-1]["content"]
        if shape["type"] == "json_schema":
            return json.dumps({"facts": [{"text": f"User: {said}", "quote": said} for said in statements(prompt)]})
        new = statements(prompt.rpartition("## New Messages")[2])
        return json.dumps({"memory": [{"text": f"User: {said}"} for said in new]})
