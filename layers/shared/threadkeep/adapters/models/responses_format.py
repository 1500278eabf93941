"""Translate between our model types and the JSON of OpenAI's Responses API, whole and streamed."""

from collections.abc import Iterator

from threadkeep.adapters.models.metering import usage_in
from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import (
    BROKE_OFF,
    Answer,
    FinishReason,
    ModelMessage,
    ModelRequest,
    TextDelta,
    ToolCall,
    ToolCallDelta,
    ToolCallMessage,
    ToolResult,
)
from threadkeep.errors import ModelFailed
from threadkeep.text.cleaning import StreamedText, storable


def request_fields(request: ModelRequest) -> Json:
    """The fields of a request that do not depend on the settings."""
    fields: Json = {
        "input": [item for message in request.messages for item in _items(message)],
        # Here tools are strict unless told otherwise, which would make every optional parameter required.
        "tools": [{"type": "function", **tool._asdict(), "strict": False} for tool in request.tools],
        "tool_choice": request.tool_choice,
        "include": ["reasoning.encrypted_content"],  # Nothing is stored, so the reasoning travels with us.
    }
    if request.schema:
        fields["text"] = {"format": {"type": "json_schema", **request.schema._asdict(), "strict": True}}
    if request.max_tokens:
        fields["max_output_tokens"] = request.max_tokens
    return fields


def _items(message: ModelMessage) -> list[Json]:
    if isinstance(message, ToolResult):
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.content}]
    if not isinstance(message, ToolCallMessage):
        return [message.model_dump()]
    if message.carried and "output" in message.carried:
        return list(message.carried["output"])
    said = [{"role": "assistant", "content": message.text}] if message.text else []
    calls = [{"call_id": call.id, "name": call.name, "arguments": call.arguments} for call in message.calls]
    return [*said, *({"type": "function_call"} | call for call in calls)]


def read_answer(response: Json) -> Answer:
    if response["status"] not in ("completed", "incomplete"):
        raise ModelFailed(BROKE_OFF)
    output = response["output"]
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    text, refusal = (storable("".join(part.get(field) or "" for part in parts)) for field in ("text", "refusal"))
    calls = tuple(
        ToolCall(item["call_id"], storable(item["name"]), storable(item["arguments"] or "{}"))
        for item in output
        if item["type"] == "function_call"
    )
    reason: FinishReason = "tool_calls" if calls else "stop"
    if response["status"] == "incomplete":
        is_filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
        reason = "filtered" if is_filtered else "length"
    return Answer(text, calls, refusal, reason, usage_in(response), {"output": output} if calls else None)


class StreamReader:
    """Turns the events of a streamed response into deltas. The last event holds the whole answer."""

    def __init__(self) -> None:
        self._calls: dict[str, Json] = {}  # By the id of their item.
        self._answer: Answer | None = None
        self._words = StreamedText()

    def read(self, event: Json) -> Iterator[TextDelta | ToolCallDelta]:
        match event["type"]:
            case "response.output_text.delta" if text := self._words.storable(event["delta"] or ""):
                yield TextDelta(text)
            case "response.output_item.added" if event["item"]["type"] == "function_call":
                call = self._calls[event["item"]["id"]] = event["item"]
                yield ToolCallDelta(call["call_id"], call["name"], "")
            case "response.function_call_arguments.delta":
                call = self._calls[event["item_id"]]
                yield ToolCallDelta(call["call_id"], call["name"], storable(event["delta"]))
            case "response.completed" | "response.incomplete":
                self._answer = read_answer(event["response"])

    def finish(self) -> Iterator[Answer]:
        if self._answer is None:
            raise ModelFailed(BROKE_OFF)
        yield self._answer
