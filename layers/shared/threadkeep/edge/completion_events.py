"""A finished chat completion as server-sent events. API Gateway cannot stream, so they leave all at once."""

import json
from collections.abc import Iterator

from threadkeep.api.fields import Json


def as_events(completion: Json, *, include_usage: bool) -> str:
    return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, _chunks(completion, include_usage)), "[DONE]"])


def _chunks(completion: Json, include_usage: bool) -> Iterator[Json]:
    head = {name: value for name, value in completion.items() if name != "usage"} | {"object": "chat.completion.chunk"}
    for index, choice in enumerate(completion["choices"]):
        delta: Json = {"role": "assistant"} | {
            name: value for name, value in choice["message"].items() if value is not None
        }
        if calls := delta.get("tool_calls"):
            delta["tool_calls"] = [call | {"index": place} for place, call in enumerate(calls)]
        said = {"index": index, "delta": delta, "logprobs": choice.get("logprobs"), "finish_reason": None}
        yield head | {"choices": [said]}
        yield head | {
            "choices": [{"index": index, "delta": {}, "finish_reason": choice.get("finish_reason") or "stop"}]
        }
    if include_usage:
        yield head | {"choices": [], "usage": completion.get("usage")}
