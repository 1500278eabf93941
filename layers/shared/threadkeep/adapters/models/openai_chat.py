"""The chat models of OpenAI, or of any server that speaks its chat completions."""

import json
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import openai

from threadkeep.adapters.models.openai_errors import in_our_words, is_overflow, passed_on, provider_error
from threadkeep.adapters.models.openai_format import StreamReader, read_answer, read_relayed, request_fields
from threadkeep.api.fields import Json
from threadkeep.api.openai import ProviderError
from threadkeep.domain.chat_model import Answer, ModelRequest, Relayed, StreamEvent
from threadkeep.errors import BadModelAnswer, ModelFailed
from threadkeep.runtime import variables
from threadkeep.runtime.deadline import Deadline, Pending
from threadkeep.runtime.settings import OPENAI_URL, ModelSettings

T = TypeVar("T")

_PATH = "/chat/completions"
_GPT_5_6_OR_LATER = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_NOT_A_COMPLETION = "The chat model's server did not answer with a chat completion."


class OpenAIChatModel:
    """Implements `ChatModel`."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.takes_tools = True
        self._key = settings.key
        self._url = (settings.base_url or OPENAI_URL).rstrip("/")
        # The SDK's own retries would outlast the gateway's 30 s. A local server needs no key, but the SDK does.
        self._sdk = openai.OpenAI(api_key=self._key or "none", base_url=self._url, max_retries=0)

    def complete(self, request: ModelRequest, seconds: float) -> Answer:
        with _errors_in_our_words(request):
            return _within(seconds, lambda: read_answer(self._post(self._body(request), seconds)))

    def stream(self, request: ModelRequest, seconds: float) -> Generator[StreamEvent, None, None]:
        deadline, reader = Deadline(seconds), StreamReader()
        body = self._body(request) | {"stream": True, "stream_options": {"include_usage": True}}
        with _errors_in_our_words(request), _within(seconds, lambda: self._open_stream(body, seconds)) as chunks:

            def next_deltas() -> list[StreamEvent] | None:
                chunk: Any = next(chunks, None)
                return None if chunk is None else list(reader.read(chunk))

            while (deltas := _within(deadline.left(), next_deltas)) is not None:
                yield from deltas
        yield from reader.finish()

    def relay(self, request: Json, prompts: Sequence[list[Json]], seconds: float) -> Relayed:
        deadline = Deadline(seconds)
        # Unless the client asks for it, the provider should not keep what we remember.
        body = self._with_cache_breakpoint({"store": False} | request | {"messages": prompts[0]})
        try:
            return _within(seconds, lambda: read_relayed(self._post(body, seconds)))
        except openai.APIStatusError as error:
            if prompts[1:] and is_overflow(error):
                return self.relay(request, prompts[1:], deadline.left())
            raise passed_on(error, self._key) from error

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

    def _post(self, body: Json, seconds: float) -> Json:
        # As bytes, so that fields which this version of the SDK does not know stay as they are.
        answer: Any = self._sdk.post(
            _PATH, cast_to=object, content=json.dumps(body).encode(), options={"timeout": seconds}
        )
        if not answer.get("choices") and answer.get("error"):  # Some servers put errors in a 200.
            raise provider_error(ModelFailed.status, answer["error"], self._key)
        return dict(answer)

    def _open_stream(self, body: Json, seconds: float) -> openai.Stream[object]:
        return self._sdk.post(
            _PATH,
            cast_to=object,
            content=json.dumps(body).encode(),
            options={"timeout": seconds},
            stream=True,
            stream_cls=openai.Stream[object],
        )


def _default_effort(model: str, request: ModelRequest) -> str | None:
    if request.tools and _GPT_5_6_OR_LATER.match(model):
        return "none"  # In chat completions, these models refuse tools at any other.
    # The default model would otherwise reason at `medium`, while a person waits.
    return "low" if model == variables.CHAT_MODEL.default else None


def _within(seconds: float, call: Callable[[], T]) -> T:
    """Run one step of a call under a time limit. Every error becomes ours, except the provider's own refusals."""

    def run() -> T:
        try:
            return call()
        except openai.APITimeoutError as error:
            raise BadModelAnswer("The chat model did not answer in time.") from error
        except openai.APIConnectionError as error:
            raise ModelFailed("The chat model could not be reached. Check OPENAI_BASE_URL.") from error
        except (openai.APIStatusError, ProviderError):
            raise
        except Exception as error:  # The SDK does not validate answers.
            raise ModelFailed(_NOT_A_COMPLETION) from error

    return Pending(run, seconds, BadModelAnswer, "The chat model").result()


@contextmanager
def _errors_in_our_words(request: ModelRequest) -> Iterator[None]:
    """Reword the provider's refusals, which may quote the prompt or the key."""
    try:
        yield
    except openai.APIStatusError as error:
        raise in_our_words(error, had_tools=bool(request.tools)) from error
    except ProviderError as error:
        raise ModelFailed(_NOT_A_COMPLETION) from error
