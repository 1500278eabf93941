"""The chat models of OpenAI, or of any server that speaks its chat completions."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TypeVar

import openai

from threadkeep.adapters.models.openai_errors import in_our_words, is_overflow, passed_on
from threadkeep.adapters.models.openai_format import StreamReader, read_answer, read_relayed, request_fields
from threadkeep.adapters.models.provider_server import NOT_THE_PROTOCOL, ProviderServer, expecting_the_protocol
from threadkeep.api.fields import Json
from threadkeep.api.openai import ProviderError
from threadkeep.domain.chat_model import (
    Answer,
    Forwarded,
    ForwardedStream,
    ModelRequest,
    ProviderPath,
    Relayed,
    StreamEvent,
)
from threadkeep.errors import ModelFailed
from threadkeep.runtime import variables
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.settings import OPENAI_URL, ModelSettings

T = TypeVar("T")

_PATH: ProviderPath = "/chat/completions"
_GPT_5_6_OR_LATER = re.compile(r"gpt-(5\.[6-9]|[6-9])")


class OpenAIChatModel:
    """Implements `ChatModel`."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.takes_tools = True
        self._key = settings.key
        self._url = (settings.base_url or OPENAI_URL).rstrip("/")
        self._server = ProviderServer(self._url, self._key)

    def complete(self, request: ModelRequest, seconds: float) -> Answer:
        with _errors_in_our_words(request), expecting_the_protocol():
            return read_answer(self._server.post(_PATH, self._body(request), seconds).body)

    def stream(self, request: ModelRequest, seconds: float) -> Generator[StreamEvent, None, None]:
        reader = StreamReader()
        body = self._body(request) | {"stream_options": {"include_usage": True}}
        with _errors_in_our_words(request), closing(self._server.open_stream(_PATH, body, seconds)) as events:
            for event in events:
                with expecting_the_protocol():
                    deltas = list(reader.read(event.data))
                yield from deltas
        yield from reader.finish()

    def relay(self, request: Json, prompts: Sequence[list[Json]], seconds: float) -> Relayed:
        answer = self.forward(_PATH, [request | {"messages": prompt} for prompt in prompts], seconds)
        with expecting_the_protocol():
            return read_relayed(answer.body)

    def forward(self, path: ProviderPath, requests: Sequence[Json], seconds: float) -> Forwarded:
        return self._forward(self._server.post, path, requests, Deadline(seconds))

    def forward_stream(self, path: ProviderPath, requests: Sequence[Json], seconds: float) -> ForwardedStream:
        return self._forward(self._server.open_stream, path, requests, Deadline(seconds))

    def _forward(
        self, send: Callable[[str, Json, float], T], path: ProviderPath, requests: Sequence[Json], deadline: Deadline
    ) -> T:
        body = requests[0]
        if path == _PATH:
            # Unless the client asks for it, the provider should not keep what we remember.
            body = self._with_cache_breakpoint({"store": False} | body)
        try:
            return send(path, body, deadline.left())
        except openai.APIStatusError as error:
            if requests[1:] and is_overflow(error):
                return self._forward(send, path, requests[1:], deadline)
            raise passed_on(error, self._key, path) from error

    def _body(self, request: ModelRequest) -> Json:
        is_reply = request.purpose == "reply"
        model = self._settings.chat_model if is_reply else self._settings.extract_model
        body = {"model": model, **request_fields(request), "store": False}
        if effort := self._settings.reasoning_effort or _default_effort(model, request):
            body["reasoning_effort"] = effort
        if request.max_tokens:
            body[self._settings.max_tokens_field] = request.max_tokens
        return self._with_cache_breakpoint(body) if is_reply else body

    def _with_cache_breakpoint(self, request: Json) -> Json:
        """Tell OpenAI to cache the prompt up to the last user message.

        Left alone, its newer models cache that message too, which never repeats: all writes and no hits.
        """
        if self._url != OPENAI_URL or not _GPT_5_6_OR_LATER.match(request["model"]):
            return request
        messages = list(request["messages"])
        index = max((n for n, message in enumerate(messages) if message["role"] == "user"), default=0) - 1
        if "prompt_cache_options" in request or index < 0 or not isinstance(messages[index].get("content"), str):
            return request
        part = {"type": "text", "text": messages[index]["content"], "prompt_cache_breakpoint": {"mode": "explicit"}}
        messages[index] = messages[index] | {"content": [part]}
        return request | {"messages": messages, "prompt_cache_options": {"mode": "explicit"}}


def _default_effort(model: str, request: ModelRequest) -> str | None:
    if request.tools and _GPT_5_6_OR_LATER.match(model):
        return "none"  # In chat completions, these models refuse tools at any other.
    # The default model would otherwise reason at `medium`, while a person waits.
    return "low" if model == variables.CHAT_MODEL.default else None


@contextmanager
def _errors_in_our_words(request: ModelRequest) -> Iterator[None]:
    """Reword the provider's refusals, which may quote the prompt or the key."""
    try:
        yield
    except openai.APIStatusError as error:
        raise in_our_words(error, had_tools=bool(request.tools)) from error
    except ProviderError as error:
        raise ModelFailed(NOT_THE_PROTOCOL) from error
