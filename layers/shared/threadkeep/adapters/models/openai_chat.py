"""The chat models of OpenAI, or of any server that speaks its chat completions."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Protocol, TypeVar

import openai

from threadkeep.adapters.models import openai_format, responses_format
from threadkeep.adapters.models.metering import MeteredStream, count, usage_in, within_budget
from threadkeep.adapters.models.openai_errors import in_our_words, is_overflow, passed_on, refuses_responses, said_in
from threadkeep.adapters.models.own_requests import Call, OwnRequest
from threadkeep.adapters.models.prompt_cache import with_breakpoints
from threadkeep.adapters.models.provider_server import NOT_THE_PROTOCOL, ProviderServer, expecting_the_protocol
from threadkeep.adapters.models.quirks import GPT_5_6_OR_LATER, Quirks, explaining, fitted, quirks_by_name
from threadkeep.adapters.models.reasons import reason_for
from threadkeep.api.fields import Json
from threadkeep.api.openai import ProviderError
from threadkeep.domain.chat_model import (
    Answer,
    Forwarded,
    ForwardedStream,
    ModelRequest,
    ProviderPath,
    StreamEvent,
)
from threadkeep.errors import ModelFailed
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.known_providers import Quirk, provider_at
from threadkeep.runtime.settings import OPENAI_URL, ModelSettings
from threadkeep.runtime.telemetry import logger

T = TypeVar("T")
Send = Callable[[str, Json, float], T]

_MOST_MODELS_LEARNED = 100  # Clients choose the names, and some servers answer to any.


class Server(Protocol):
    """What takes OpenAI's requests. A refusal raises the SDK's `APIStatusError`, any other failure one of ours."""

    def post(self, path: str, body: Json, seconds: float) -> Forwarded: ...

    def open_stream(self, path: str, body: Json, seconds: float) -> ForwardedStream: ...


class OpenAIChatModel:
    """Implements `ChatModel`."""

    def __init__(self, settings: ModelSettings, server: Server | None = None) -> None:
        self._settings = settings
        self.takes_tools = True
        self._key = settings.key
        self._url = (settings.base_url or OPENAI_URL).rstrip("/")
        self._server = server or ProviderServer(self._url, self._key)
        self._learned: dict[str, Quirks] = {}

    def complete(self, request: ModelRequest, seconds: float) -> Answer:
        request, drop_estimate = within_budget(request)
        own = OwnRequest(request, self._settings, at_openai=self._url == OPENAI_URL, streamed=False)
        with self._errors_in_our_words(request, on_refusal=drop_estimate):
            path, answered = self._send_fitted(self._server.post, own.model, own.call, Deadline(seconds))
        count(request.purpose, own.model, usage := usage_in(answered.body))
        if usage:
            drop_estimate()
        with expecting_the_protocol():
            read = responses_format.read_answer if path == "/responses" else openai_format.read_answer
            answer = read(answered.body)
        if request.schema and answer.text.strip()[:1] not in ("", "{"):
            self._learn(own.model, self._quirks(own.model) | {Quirk.IGNORES_SCHEMA})
        return answer

    def stream(self, request: ModelRequest, seconds: float) -> Generator[StreamEvent, None, None]:
        request, drop_estimate = within_budget(request)
        own = OwnRequest(request, self._settings, at_openai=self._url == OPENAI_URL, streamed=True)
        with self._errors_in_our_words(request, on_refusal=drop_estimate):
            path, stream = self._send_fitted(self._server.open_stream, own.model, own.call, Deadline(seconds))
            reader = responses_format.StreamReader() if path == "/responses" else openai_format.StreamReader()
            with closing(MeteredStream(stream, request.purpose, own.model)) as events:
                for event in events:
                    with expecting_the_protocol():
                        deltas = list(reader.read(event.data))
                    yield from deltas
        if events.usage:
            drop_estimate()
        yield from reader.finish()

    def forward(self, path: ProviderPath, requests: Sequence[Json], seconds: float) -> Forwarded:
        forwarded = self._forward(self._server.post, path, requests, Deadline(seconds))
        model = str(requests[0].get("model"))
        count("embedding" if path == "/embeddings" else "reply", model, usage_in(forwarded.body))
        return forwarded

    def forward_stream(self, path: ProviderPath, requests: Sequence[Json], seconds: float) -> ForwardedStream:
        model, options = str(requests[0].get("model")), requests[0].get("stream_options") or {}
        asks_for_usage = path == "/chat/completions" and not options.get("include_usage")
        if asks_for_usage:
            requests = [request | {"stream_options": options | {"include_usage": True}} for request in requests]
        stream = self._forward(self._server.open_stream, path, requests, Deadline(seconds))
        hides_usage = asks_for_usage and Quirk.NO_STREAM_OPTIONS not in self._quirks(model)
        return MeteredStream(stream, "reply", model, hides_usage=hides_usage)

    def _forward(self, send: Send[T], path: ProviderPath, requests: Sequence[Json], deadline: Deadline) -> T:
        request = requests[0]
        try:
            if path != "/chat/completions":
                return send(path, request, deadline.left())
            return self._send_fitted(send, request["model"], partial(self._clients_call, request), deadline)[1]
        except openai.APIStatusError as error:
            if requests[1:] and is_overflow(error):
                return self._forward(send, path, requests[1:], deadline)
            failure = passed_on(error, self._key, path)
            failure.provider_reason = reason_for(said_in(error), self._key, request)
            raise failure from error

    def _clients_call(self, request: Json, quirks: Quirks) -> Call:
        # Unless the client asks for it, the provider should not keep what we remember.
        body = fitted({"store": False} | request, quirks)
        is_cached = self._url == OPENAI_URL and GPT_5_6_OR_LATER.match(request["model"])
        return Call("/chat/completions", with_breakpoints(body, "messages", "text") if is_cached else body)

    def _send_fitted(
        self, send: Send[T], model: str, build: Callable[[Quirks], Call], deadline: Deadline
    ) -> tuple[ProviderPath, T]:
        """Send a call, and again without what a refusal names. A quirk is kept once an answer has proved it."""
        quirks = known = self._quirks(model)
        while True:
            call = build(quirks)
            try:
                answer = send(*call, deadline.left())
            except openai.APIStatusError as error:
                if quirks == (quirks := self._explaining(error, call, quirks, build)):
                    raise
            else:
                if quirks != known:
                    self._learn(model, quirks)
                return call.path, answer

    def _explaining(
        self, error: openai.APIStatusError, call: Call, quirks: Quirks, build: Callable[[Quirks], Call]
    ) -> Quirks:
        if call.path == "/responses":
            return quirks | {Quirk.NO_RESPONSES_API} if refuses_responses(error) else quirks
        if error.status_code not in (400, 422, 500):  # llama.cpp answers 500 to what a chat template refuses.
            return quirks
        said = said_in(error)
        found = explaining(f"{said.get('param') or ''}: {said.get('message')}", quirks, build)
        return found - {Quirk.NO_STORE} if self._url == OPENAI_URL else found

    def _quirks(self, model: str) -> Quirks:
        return self._learned.get(model) or frozenset({*provider_at(self._url).quirks, *quirks_by_name(model)})

    def _learn(self, model: str, quirks: Quirks) -> None:
        if new := quirks - self._quirks(model):
            logger().info("fit requests to the model", extra={"quirks": sorted(quirk.name for quirk in new)})
            if len(self._learned) >= _MOST_MODELS_LEARNED:
                self._learned.clear()
            self._learned[model] = self._quirks(model) | new

    @contextmanager
    def _errors_in_our_words(self, request: ModelRequest, on_refusal: Callable[[], None]) -> Iterator[None]:
        """Reword the provider's refusals, which may quote the prompt or the key, and keep its reason beside ours."""
        try:
            yield
        except (openai.APIStatusError, ProviderError) as error:
            if isinstance(error, ProviderError):
                failure, said = ModelFailed(NOT_THE_PROTOCOL), error.fields
            else:
                on_refusal()
                failure, said = in_our_words(error, had_tools=bool(request.tools)), said_in(error)
            failure.provider_reason = reason_for(said, self._key, openai_format.request_fields(request)["messages"])
            raise failure from error
