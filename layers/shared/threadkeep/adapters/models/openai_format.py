"""Translate between our model types and the JSON of OpenAI's chat completions, whole and streamed."""

import json
from collections.abc import Callable, Iterator

from threadkeep.adapters.models.metering import usage_in
from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import (
    BROKE_OFF,
    BROKEN_FINISH_REASONS,
    Answer,
    FinishReason,
    ModelMessage,
    ModelRequest,
    TextDelta,
    ToolCall,
    ToolCallDelta,
    ToolCallMessage,
    ToolResult,
    Usage,
)
from threadkeep.errors import ModelFailed
from threadkeep.text.cleaning import StreamedText, storable
from threadkeep.text.thinking import THINKING, THINKING_START, without_thinking

_ENDED_EARLY: dict[object, FinishReason] = {"length": "length", "model_length": "length", "content_filter": "filtered"}


def request_fields(request: ModelRequest) -> Json:
    """The fields of a request that do not depend on the settings."""
    fields: Json = {"messages": [_message_json(message) for message in request.messages]}
    if request.tools:
        fields["tools"] = [{"type": "function", "function": tool._asdict()} for tool in request.tools]
        if request.tool_choice != "auto":
            fields["tool_choice"] = request.tool_choice
    if request.schema:
        wanted = {"name": request.schema.name, "strict": True, "schema": request.schema.schema}
        fields["response_format"] = {"type": "json_schema", "json_schema": wanted}
    return fields


def _message_json(message: ModelMessage) -> Json:
    if isinstance(message, ToolResult):
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
    if isinstance(message, ToolCallMessage):
        carried = message.carried or {}
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            | carried.get("calls", {}).get(call.id, {})
            for call in message.calls
        ]
        return {"role": "assistant", "content": message.text or None, "tool_calls": calls, **carried.get("message", {})}
    return message.model_dump()


def read_answer(completion: Json) -> Answer:
    choice = completion["choices"][0]
    message = choice["message"]
    calls, carried = [], _Carried()
    carried.note_message(message)
    for number, given in enumerate(message.get("tool_calls") or []):
        calls.append(_read_call(given, number))
        carried.note_call(calls[-1].id, given)
    content, refusal = _text(message, "content"), _text(message, "refusal")
    return _answer(content, refusal, calls, choice.get("finish_reason"), usage_in(completion), carried)


class _Carried:
    """What must go back with tool calls: DeepSeek's reasoning, and Gemini's signature of its own."""

    def __init__(self) -> None:
        self.message: Json = {}
        self.calls: dict[str, Json] = {}

    def note_message(self, given: Json) -> None:
        if isinstance(piece := given.get("reasoning_content"), str):
            self.message["reasoning_content"] = self.message.get("reasoning_content", "") + piece

    def note_call(self, id: str, given: Json) -> None:
        if given.get("extra_content"):
            self.calls[id] = {"extra_content": given["extra_content"]}


class StreamReader:
    """Turns the chunks of a streamed completion into deltas, and adds them up to the whole answer."""

    def __init__(self) -> None:
        self._content = ""
        self._refusal = ""
        self._text_has_begun = False
        self._calls: dict[str, ToolCall] = {}
        self._call_ids: dict[object, str] = {}  # By the chunks' index; only a call's first chunk has its id.
        self._finish_reason: str | None = None
        self._usage: Usage | None = None
        self._carried = _Carried()
        self._words, self._arguments = StreamedText(), StreamedText()

    def read(self, chunk: Json) -> Iterator[TextDelta | ToolCallDelta]:
        self._usage = usage_in(chunk) or self._usage
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or {}
            self._finish_reason = choice.get("finish_reason") or self._finish_reason
            self._carried.note_message(delta)
            self._refusal += _text(delta, "refusal")
            if text := self._add_content(_text(delta, "content", self._words.storable)):
                yield TextDelta(text)
            yield from map(self._add_call, delta.get("tool_calls") or [])

    def finish(self) -> Iterator[TextDelta | Answer]:
        """Yield any text that was held back, and then the answer."""
        if self._finish_reason is None:
            raise ModelFailed(BROKE_OFF)
        calls = list(self._calls.values())
        answer = _answer(self._content, self._refusal, calls, self._finish_reason, self._usage, self._carried)
        if answer.text and not self._text_has_begun:
            yield TextDelta(answer.text)
        yield answer

    def _add_content(self, piece: str) -> str:
        """Return the text that can be shown now. The opening is held back while it may still be thinking."""
        self._content += piece
        if self._text_has_begun:
            return piece
        text, thoughts = THINKING.subn("", self._content)
        if not thoughts and THINKING_START.startswith(text.lstrip()[: len(THINKING_START)]):
            return ""
        self._text_has_begun = bool(text)
        return text

    def _add_call(self, given: Json) -> ToolCallDelta:
        piece = _read_call(given, len(self._calls), self._arguments.storable)
        # Some servers give every call the same index, or none, so a new id always starts a new call.
        # Gemini may give no id either, and sends each call whole.
        is_whole = piece.name and piece.arguments.startswith("{") and piece.arguments.endswith("}")
        if given.get("id") or given.get("index") not in self._call_ids or (is_whole and given.get("id") == ""):
            self._call_ids[given.get("index")] = piece.id
        id = self._call_ids[given.get("index")]
        self._carried.note_call(id, given)
        so_far = self._calls.get(id, ToolCall(id, "", ""))
        call = self._calls[id] = ToolCall(id, so_far.name or piece.name, so_far.arguments + piece.arguments)
        return ToolCallDelta(id, call.name, piece.arguments)


def _answer(
    content: str, refusal: str, calls: list[ToolCall], reason: object, usage: Usage | None, carried: _Carried
) -> Answer:
    if reason in BROKEN_FINISH_REASONS:
        raise ModelFailed(BROKE_OFF)
    # Some servers say "stop" after tool calls, and send no arguments for a tool that takes none.
    finish_reason = _ENDED_EARLY.get(reason, "tool_calls" if calls else "stop")
    complete_calls = tuple(call._replace(arguments=call.arguments or "{}") for call in calls)
    kept = {"message": carried.message, "calls": carried.calls} if calls else None
    text = without_thinking(content) if finish_reason == "length" else THINKING.sub("", content)
    return Answer(text, complete_calls, refusal, finish_reason, usage, kept)


def _read_call(call: Json, number: int, clean: Callable[[str], str] = storable) -> ToolCall:
    function = call.get("function") or {}
    arguments = function.get("arguments")
    written = json.dumps(arguments) if isinstance(arguments, dict) else _text(function, "arguments", clean)
    return ToolCall(_text(call, "id") or f"call_{number}", _text(function, "name"), written)


def _text(holder: Json, field: str, clean: Callable[[str], str] = storable) -> str:
    given = holder.get(field) or ""
    if isinstance(given, list):  # Mistral's reasoning models answer in parts, of which some are thinking.
        given = "".join(part["text"] for part in given if part["type"] == "text")
    return clean(given)
