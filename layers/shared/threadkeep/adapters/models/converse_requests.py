"""Write a chat completion's request as one for Bedrock's Converse API."""

import base64
import json
import re
from contextlib import suppress

from threadkeep.adapters.models.message_order import OPENING
from threadkeep.api.fields import Json

_INFERENCE = {
    "max_tokens": "maxTokens",
    "max_completion_tokens": "maxTokens",
    "temperature": "temperature",
    "top_p": "topP",
    "stop": "stopSequences",
}
# Leaving one of these out would give the client another kind of answer than it asked for.
_NO_COUNTERPART = ("audio", "functions", "logit_bias", "logprobs", "web_search_options")
_INLINE_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,(.*)", re.DOTALL)


class NoCounterpart(Exception):
    """The request holds something that Converse cannot express. The message names it."""


def converse_request(body: Json) -> Json:
    if lacking := [name for name in _NO_COUNTERPART if body.get(name)] or ["n"] * ((body.get("n") or 1) > 1):
        raise NoCounterpart(f"`{lacking[0]}`")
    tools = _tool_config(body)
    system: list[Json] = []
    turns: list[Json] = []
    for message in body["messages"]:
        role = "assistant" if message["role"] == "assistant" else "user"
        blocks = _blocks(message, has_tools=bool(tools))
        if message["role"] in ("system", "developer"):
            system += blocks
        elif turns and turns[-1]["role"] == role:  # Roles must alternate, and a round's results share one message.
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    if not turns or turns[0]["role"] != "user":
        turns.insert(0, {"role": "user", "content": _content(OPENING["content"])})
    if (body.get("response_format") or {}).get("type") == "json_object":
        system.append({"text": "Answer with one JSON object and nothing else."})
    optional = {
        "system": system,
        "toolConfig": tools,
        "inferenceConfig": _inference_config(body),
        "outputConfig": _output_config(body),
    }
    return {"modelId": body["model"], "messages": turns} | {name: value for name, value in optional.items() if value}


def _blocks(message: Json, *, has_tools: bool) -> list[Json]:
    """Converse takes earlier calls and results only while tools are on offer. Otherwise they go as text."""
    content = _content(message.get("content"))
    if message["role"] == "tool":
        content = content or [{"text": "(Nothing.)"}]
        if not has_tools:
            return [{"text": "The tool's result, which the user did not write:"}, *content]
        return [{"toolResult": {"toolUseId": message["tool_call_id"], "content": content}}]
    calls = message.get("tool_calls") or []
    if not has_tools:
        used = (call["function"] for call in calls)
        return content + [{"text": f"(I used the tool {one['name']} with {one['arguments']}.)"} for one in used]
    reasoning = [block for call in calls for block in (call.get("extra_content") or {}).get("reasoning", [])]
    return [*map(_reasoning, reasoning), *content, *map(_tool_use, calls)]


def _content(given: str | list[Json] | None) -> list[Json]:
    parts: list[Json] = [{"type": "text", "text": given}] if isinstance(given, str) else given or []
    blocks: list[Json] = []
    for part in parts:
        if part["type"] in ("text", "refusal"):
            if (text := part[part["type"]]).strip():  # A blank text is refused.
                blocks.append({"text": text})
        elif part["type"] == "image_url" and (image := _INLINE_IMAGE.fullmatch(part["image_url"]["url"])):
            blocks.append({"image": {"format": image[1], "source": {"bytes": base64.b64decode(image[2])}}})
        else:
            raise NoCounterpart("content other than text and images in data: URLs")
    return blocks


def _reasoning(kept: Json) -> Json:
    if "redacted" in kept:
        return {"reasoningContent": {"redactedContent": base64.b64decode(kept["redacted"])}}
    return {"reasoningContent": {"reasoningText": {"text": ""} | kept}}


def _tool_use(call: Json) -> Json:
    arguments = None
    with suppress(ValueError):  # The model was told of its botched call in the result, and the chat goes on.
        arguments = json.loads(call["function"]["arguments"])
    given = arguments if isinstance(arguments, dict) else {}
    return {"toolUse": {"toolUseId": call["id"], "name": call["function"]["name"], "input": given}}


def _tool_config(body: Json) -> Json:
    choice = body.get("tool_choice")
    if not body.get("tools") or choice == "none":  # Converse has no such choice.
        return {}
    config: Json = {"tools": [_tool_spec(tool) for tool in body["tools"]]}
    if choice == "required":
        config["toolChoice"] = {"any": {}}
    elif choice and choice != "auto":
        config["toolChoice"] = {"tool": {"name": choice["function"]["name"]}}
    return config


def _tool_spec(tool: Json) -> Json:
    if tool["type"] != "function":
        raise NoCounterpart("tools other than functions")
    function = tool["function"]
    schema = function.get("parameters") or {"type": "object", "properties": {}}
    described = {"description": function["description"]} if function.get("description") else {}
    return {"toolSpec": {"name": function["name"], "inputSchema": {"json": schema}} | described}


def _inference_config(body: Json) -> Json:
    if isinstance(body.get("stop"), str):
        body = body | {"stop": [body["stop"]]}
    return {theirs: body[ours] for ours, theirs in _INFERENCE.items() if body.get(ours) is not None}


def _output_config(body: Json) -> Json:
    config: Json = {"effort": body["reasoning_effort"]} if body.get("reasoning_effort") else {}
    if wanted := (body.get("response_format") or {}).get("json_schema"):
        schema = {"name": wanted["name"], "schema": json.dumps(wanted["schema"])}
        config["textFormat"] = {"type": "json_schema", "structure": {"jsonSchema": schema}}
    return config
