"""POST JSON to a model provider under a time limit, and read its answer whole or as server-sent events."""

import json
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import httpx2
import openai

from threadkeep.adapters.models.address import key_headers, url_of
from threadkeep.adapters.models.openai_errors import provider_error, shown_headers
from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import BROKE_OFF, Forwarded, ServerEvent
from threadkeep.errors import BadModelAnswer, ModelFailed
from threadkeep.runtime.deadline import Deadline, Pending

T = TypeVar("T")

NOT_THE_PROTOCOL = "The chat model's server did not answer with a chat completion."


class ProviderServer:
    """Implements `Server`, for one provider's address and key."""

    def __init__(self, url: str, key: str | None) -> None:
        self._url, self._key = url, key
        # The SDK's own retries would outlast the gateway's 30 s. A local server needs no key, but the SDK does.
        self._sdk = openai.OpenAI(
            api_key=key or "none", base_url=url, default_headers=key_headers(url, key), max_retries=0
        )

    def post(self, path: str, body: Json, seconds: float) -> Forwarded:
        def call() -> Forwarded:
            response = self._send(path, body, seconds, stream=False)
            return Forwarded(_whole_body(response, self._key), shown_headers(response.headers, self._key))

        return within(seconds, call)

    def open_stream(self, path: str, body: Json, seconds: float) -> "EventStream":
        deadline = Deadline(seconds)

        def call() -> EventStream:
            response = self._send(path, body | {"stream": True}, seconds, stream=True)
            if "json" in response.headers.get("content-type", ""):
                _whole_body(response, self._key)
                raise ModelFailed("The chat model's server was asked for a stream, and did not send one.")
            return EventStream(response, deadline, self._key)

        return within(seconds, call)

    def _send(self, path: str, body: Json, seconds: float, *, stream: bool) -> httpx2.Response:
        # As bytes, so that fields which this version of the SDK does not know stay as they are.
        content = json.dumps(body).encode()
        return self._sdk.post(
            url_of(self._url, path),
            cast_to=httpx2.Response,
            content=content,
            options={"timeout": seconds},
            stream=stream,
        )


class EventStream:
    """Implements `ForwardedStream`."""

    def __init__(self, response: httpx2.Response, deadline: Deadline, key: str | None) -> None:
        self.headers = shown_headers(response.headers, key)
        self._response = response
        self._events = iter(httpx2.EventSource(response, max_event_size=None))  # An event may hold an image.
        self._deadline = deadline
        self._key = key

    def __iter__(self) -> Iterator[ServerEvent]:
        try:
            while event := within(self._deadline.left(), self._next_event):
                yield event
        finally:
            self.close()

    def close(self) -> None:
        if not self._response.is_closed:
            # Closing alone would leave the connection open while a thread still waits to read from it.
            with suppress(OSError, KeyError, AttributeError):
                self._response.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)
            self._response.close()

    def _next_event(self) -> ServerEvent | None:
        event = next((event for event in self._events if event.data), None)
        if event is None or event.data.startswith("[DONE]"):
            return None
        data = json.loads(event.data)
        if data.get("error") or data.get("type") == "error":
            raise provider_error(ModelFailed.status, data.get("error") or data, self._key)
        if data.get("type") == "response.failed":  # Its words are passed on, so the key is taken out of them.
            fields = provider_error(ModelFailed.status, data["response"].get("error"), self._key).fields
            data["response"]["error"] = {"code": fields["code"], "message": fields["message"]}
        return ServerEvent(None if event.event == "message" else event.event, data)


def _whole_body(response: httpx2.Response, key: str | None) -> Json:
    body = json.loads(response.read())
    if not body.get("choices") and body.get("error"):  # Some servers put errors in a 200.
        raise provider_error(ModelFailed.status, body["error"], key)
    return dict(body)


@contextmanager
def expecting_the_protocol() -> Iterator[None]:
    """Make every error one of ours, except the provider's own refusals. Answers are read without validation."""
    try:
        yield
    except (openai.APITimeoutError, httpx2.TimeoutException) as error:
        raise BadModelAnswer("The chat model did not answer in time.") from error
    except openai.APIConnectionError as error:
        raise ModelFailed("The chat model could not be reached. Check OPENAI_BASE_URL.") from error
    except (httpx2.NetworkError, httpx2.RemoteProtocolError) as error:
        raise ModelFailed(BROKE_OFF) from error
    except (openai.APIStatusError, ModelFailed):
        raise
    except Exception as error:
        raise ModelFailed(NOT_THE_PROTOCOL) from error


def within(seconds: float, call: Callable[[], T]) -> T:
    """Wait that long for a call to the chat model, and make its errors ours."""
    return Pending(expecting_the_protocol()(call), seconds, BadModelAnswer, "The chat model").result()
