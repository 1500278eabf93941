"""Write an answer of Bedrock's Converse API as a chat completion, whole or in chunks.

A model's reasoning is signed, and must go back with its tool calls. It travels in the first call's `extra_content`.
"""

import base64
import json
import time
import uuid
from collections.abc import Iterable, Iterator

from threadkeep.api.fields import Json
from threadkeep.errors import BadModelAnswer, ModelFailed

_FINISH_REASONS = {
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "content_filtered": "content_filter",
    "guardrail_intervened": "content_filter",
}


def completion_of(answer: Json, model: str) -> Json:
    blocks = answer["output"]["message"]["content"]
    thoughts = [block["reasoningContent"] for block in blocks if "reasoningContent" in block]
    reasoning = [_with_thought({}, thought.get("reasoningText", thought)) for thought in thoughts]
    uses = [block["toolUse"] for block in blocks if "toolUse" in block]
    calls = [_call(use, json.dumps(use["input"]), [] if number else reasoning) for number, use in enumerate(uses)]
    text = "".join(block.get("text", "") for block in blocks)
    message: Json = {"role": "assistant", "content": text}
    if calls:
        message |= {"content": text or None, "tool_calls": calls}
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
    return _envelope("chat.completion", model) | {"choices": [choice], "usage": _usage(answer["usage"])}


def chunks_of(events: Iterable[Json], model: str, *, with_usage: bool) -> Iterator[Json]:
    envelope = _envelope("chat.completion.chunk", model)
    deltas, has_stopped = _Deltas(), False
    for event in events:
        finish_reason = _finish_reason(event["messageStop"]) if "messageStop" in event else None
        has_stopped = has_stopped or bool(finish_reason)
        if (delta := deltas.read(event)) or finish_reason:
            yield envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}
        elif with_usage and "metadata" in event:
            yield envelope | {"choices": [], "usage": _usage(event["metadata"]["usage"])}
    if not has_stopped:
        raise ModelFailed("The chat model's answer broke off before its end.")


class _Deltas:
    """Converse numbers all the blocks of a message, and chat completions only the calls."""

    def __init__(self) -> None:
        self._calls: dict[int, int] = {}
        self._without_arguments: set[int] = set()
        self._reasoning: dict[int, Json] = {}

    def read(self, event: Json) -> Json:
        match event:
            case {"messageStart": _}:
                return {"role": "assistant", "content": ""}
            case {"contentBlockDelta": {"delta": {"text": text}}}:
                return {"content": text}
            case {"contentBlockDelta": {"delta": {"reasoningContent": piece}, "contentBlockIndex": block}}:
                self._reasoning[block] = _with_thought(self._reasoning.get(block, {}), piece)
            case {"contentBlockStart": {"start": {"toolUse": use}, "contentBlockIndex": block}}:
                self._calls[block] = len(self._calls)
                self._without_arguments.add(block)
                reasoning, self._reasoning = list(self._reasoning.values()), {}
                return {"tool_calls": [{"index": self._calls[block]} | _call(use, "", reasoning)]}
            case {"contentBlockDelta": {"delta": {"toolUse": {"input": piece}}, "contentBlockIndex": block}} if piece:
                return self._arguments(block, piece)
            case {"contentBlockStop": {"contentBlockIndex": block}} if block in self._without_arguments:
                return self._arguments(block, "{}")
        return {}

    def _arguments(self, block: int, piece: str) -> Json:
        self._without_arguments.discard(block)
        return {"tool_calls": [{"index": self._calls[block], "function": {"arguments": piece}}]}


def _with_thought(kept: Json, piece: Json) -> Json:
    if "redactedContent" in piece:
        so_far = base64.b64decode(kept.get("redacted", ""))
        return {"redacted": base64.b64encode(so_far + piece["redactedContent"]).decode()}
    return kept | {name: kept.get(name, "") + piece[name] for name in ("text", "signature") if name in piece}


def _call(use: Json, arguments: str, reasoning: list[Json]) -> Json:
    call: Json = {"id": use["toolUseId"], "type": "function", "function": {"name": use["name"], "arguments": arguments}}
    return call | ({"extra_content": {"reasoning": reasoning}} if reasoning else {})


def _finish_reason(ending: Json) -> str:
    if ending["stopReason"].startswith("malformed"):
        raise BadModelAnswer("The chat model's answer was malformed.")
    return _FINISH_REASONS.get(ending["stopReason"], "stop")


def _envelope(kind: str, model: str) -> Json:
    return {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": kind, "created": int(time.time()), "model": model}


def _usage(usage: Json) -> Json:
    cached = usage.get("cacheReadInputTokens", 0)
    prompt = usage["inputTokens"] + cached + usage.get("cacheWriteInputTokens", 0)
    return {
        "prompt_tokens": prompt,
        "completion_tokens": usage["outputTokens"],
        "total_tokens": prompt + usage["outputTokens"],
        "prompt_tokens_details": {"cached_tokens": cached},
    }
