"""OpenAI's chat completions: where memory goes in a request, and what an answer says."""

from collections.abc import Callable, Iterator, Sequence

from threadkeep.api.answers import Message
from threadkeep.api.fields import Json
from threadkeep.api.ids import new_id
from threadkeep.domain.chat_model import BROKE_OFF, BROKEN_FINISH_REASONS, ProviderPath, ServerEvent
from threadkeep.domain.conversation import now
from threadkeep.errors import ModelFailed, ThreadkeepError
from threadkeep.usecases.proxy.protocol import (
    Remembered,
    Said,
    error_fields,
    opened_with,
    readable,
    spoken_text,
    wants_json,
)
from threadkeep.usecases.proxy.transcript import Transcript, is_final_answer, text_of

_NO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
_A_COMPLETION = "a chat completion"


class CompletionCall:
    """Implements `ClientRequest`."""

    path: ProviderPath = "/chat/completions"
    is_chained = False

    def __init__(self, body: Json) -> None:
        self.messages: Sequence[Json] = body["messages"]
        self.parameters = {name: value for name, value in body.items() if name != "messages"}
        self.wants_structure = wants_json(body.get("response_format"))

    def chain_questions(self) -> Sequence[Callable[[str], bool]]:
        return ()

    def not_in_chain(self, window: Sequence[Message]) -> Sequence[Message]:
        return window

    def for_provider(self, transcript: Transcript, remembered: Remembered) -> Json:
        """The profile and the window follow the system prompt, and the preamble opens the last user message."""
        rest = opened_with(remembered.preamble + remembered.speaker, [*transcript.history, *transcript.turn], "text")
        front = [message.model_dump() for message in [*remembered.profile, *remembered.window]]
        return self.parameters | {"messages": [*transcript.system, *front, *rest]}

    def read_answer(self, answer: Json, transcript: Transcript) -> tuple[Json, Said]:
        with readable(_A_COMPLETION):
            _require_unbroken(answer["choices"][0])
            message = answer["choices"][0]["message"]
            return answer, Said(spoken_text(text_of(message), message.get("refusal")), not is_final_answer(message))

    def read_stream(self, transcript: Transcript) -> "_StreamedCompletion":
        return _StreamedCompletion()

    def own_answer(self, text: str) -> Json:
        message = {"role": "assistant", "content": text, "refusal": None}
        return {
            "id": f"chatcmpl-{new_id()}",
            "object": "chat.completion",
            "created": int(now().timestamp()),
            "model": self.parameters["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop", "logprobs": None}],
            "usage": _NO_USAGE,
        }

    def as_events(self, own_answer: Json) -> Iterator[ServerEvent]:
        head = own_answer | {"object": "chat.completion.chunk", "usage": None}
        message = own_answer["choices"][0]["message"]
        yield ServerEvent(None, head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]})
        yield ServerEvent(None, head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
        if (self.parameters.get("stream_options") or {}).get("include_usage"):
            yield ServerEvent(None, head | {"choices": [], "usage": _NO_USAGE})


def _require_unbroken(choice: Json) -> None:
    if choice.get("finish_reason") in BROKEN_FINISH_REASONS:
        raise ModelFailed(BROKE_OFF)


class _StreamedCompletion:
    """Implements `StreamedAnswer`. Only the first choice is what was said."""

    def __init__(self) -> None:
        self._content: list[str] = []
        self._refusal: list[str] = []
        self._calls_tools = False
        self._closing: list[Json] = []
        self._has_ended = {0: False}  # For each choice that has begun.

    @property
    def _is_complete(self) -> bool:
        return all(self._has_ended.values())

    @property
    def said(self) -> Said | None:
        if not self._is_complete:
            return None
        return Said(spoken_text("".join(self._content), "".join(self._refusal)), self._calls_tools)

    def take(self, event: ServerEvent) -> Iterator[ServerEvent]:
        with readable(_A_COMPLETION):
            chunk = event.data
            choices = chunk.get("choices") or []
            for choice in choices:
                _require_unbroken(choice)
                index = choice.get("index") or 0
                self._has_ended[index] = self._has_ended.get(index) or bool(choice.get("finish_reason"))
                if not index:
                    self._add(choice)
            ends = [choice | {"delta": {}, "logprobs": None} for choice in choices if choice.get("finish_reason")]
            has_words = any(any((choice.get("delta") or {}).values()) for choice in choices)
        if not has_words and (ends or self._is_complete):
            self._closing.append(chunk)
        elif ends:  # Some servers finish in the chunk that has the last words, which must not wait.
            self._closing.append(chunk | {"choices": ends})
            words = {name: value for name, value in chunk.items() if name != "usage"}
            yield ServerEvent(None, words | {"choices": [choice | {"finish_reason": None} for choice in choices]})
        else:
            yield event

    def _add(self, choice: Json) -> None:
        delta = choice.get("delta") or {}
        self._content.append(text_of(delta))
        self._refusal.append(str(delta.get("refusal") or ""))
        self._calls_tools |= bool(delta.get("tool_calls") or delta.get("function_call"))

    def close(self, report: Json) -> Iterator[ServerEvent]:
        return (ServerEvent(None, chunk | {"threadkeep": report}) for chunk in self._closing)

    def fail(self, error: ThreadkeepError) -> ServerEvent:
        return ServerEvent(None, {"error": error_fields(error)})
