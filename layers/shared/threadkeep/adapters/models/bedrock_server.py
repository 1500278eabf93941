"""Bedrock's Converse API, made to answer as a server of chat completions does.

Replies, extraction and clients' own requests then take the same way as with any other provider.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2
import openai
import urllib3
from botocore.exceptions import BotoCoreError, ClientError, ParamValidationError

from threadkeep.adapters.models.bedrock_client import BedrockClient, status_of, words_of
from threadkeep.adapters.models.converse_answers import chunks_of, completion_of
from threadkeep.adapters.models.converse_requests import NoCounterpart, converse_request
from threadkeep.adapters.models.openai_errors import provider_error
from threadkeep.adapters.models.provider_server import within
from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import Forwarded, ServerEvent
from threadkeep.errors import ModelFailed
from threadkeep.runtime.deadline import Deadline

_NO_SUCH_MODEL = re.compile(r"model identifier|on-demand throughput", re.IGNORECASE)
_OVERFLOW = re.compile(r"too many input tokens|input tokens exceed", re.IGNORECASE)
# Bedrock's words for a field, and the name by which `quirks.py` knows it.
_FIELDS = {
    r"\beffort\b": "reasoning_effort",
    r"output_?config|text_?format|grammar": "response_format",
    r"maxTokens|maximum tokens": "max_tokens",
}


class BedrockServer:
    """Implements `Server`."""

    def __init__(self) -> None:
        self._bedrock = BedrockClient(longest_seconds=310)

    def post(self, path: str, body: Json, seconds: float) -> Forwarded:
        return within(seconds, lambda: Forwarded(completion_of(self._send("converse", path, body), body["model"]), {}))

    def open_stream(self, path: str, body: Json, seconds: float) -> "ConverseStream":
        deadline = Deadline(seconds)
        return ConverseStream(
            within(seconds, lambda: self._send("converse_stream", path, body)["stream"]), body, deadline
        )

    def _send(self, operation: str, path: str, body: Json) -> Any:
        if path != "/chat/completions":
            raise _refusal(501, "Only chat completions are passed on to Bedrock.")
        try:
            request = converse_request(body)
        except NoCounterpart as error:
            raise _refusal(400, f"Bedrock does not take {error}.") from error
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise _refusal(400, "A message, a tool or the format lacks a field, or has one of a wrong type.") from error
        try:
            with _reaching_bedrock():
                return self._bedrock.call(operation, **request)
        except ClientError as error:
            raise _as_openais(error) from error


class ConverseStream:
    """Implements `ForwardedStream`."""

    def __init__(self, events: Any, body: Json, deadline: Deadline) -> None:
        self.headers: dict[str, str] = {}
        self._events = events
        with_usage = isinstance(options := body.get("stream_options"), dict) and bool(options.get("include_usage"))
        self._chunks = chunks_of(events, body["model"], with_usage=with_usage)
        self._deadline = deadline

    def __iter__(self) -> Iterator[ServerEvent]:
        try:
            while chunk := within(self._deadline.left(), self._next_chunk):
                yield ServerEvent(None, chunk)
        finally:
            self.close()

    def close(self) -> None:
        # Closing alone would wait for a thread that still reads, and botocore offers no other way to its socket.
        with suppress(OSError, ValueError, RuntimeError, AttributeError):
            self._events._raw_stream.shutdown()
        self._events.close()

    def _next_chunk(self) -> Json | None:
        try:
            with _reaching_bedrock():
                return next(self._chunks, None)
        except ClientError as error:
            raise provider_error(ModelFailed.status, words_of(error), None) from error


@contextmanager
def _reaching_bedrock() -> Iterator[None]:
    try:
        yield
    except ParamValidationError as error:  # Its message quotes the request.
        fields = ", ".join(re.findall(r"(?m)^Invalid \w+ for parameter ([\w.\[\]]+)", str(error))) or "a field"
        raise _refusal(400, f"Bedrock does not take the value of {fields}.") from error
    except BotoCoreError as error:
        raise ModelFailed(f"Bedrock could not be reached ({type(error).__name__}).") from error
    except urllib3.exceptions.HTTPError as error:
        raise ModelFailed("The chat model's answer broke off before its end.") from error


def _as_openais(error: ClientError) -> openai.APIStatusError:
    status, words = status_of(error), words_of(error)
    if status in (403, 404) or _NO_SUCH_MODEL.search(words):
        advice = "Bedrock refuses this model. A stack may call only its ChatModel and ExtractModel."
        return _refusal(404, f"{advice} {words}", code="model_not_found")
    param = next((name for sign, name in _FIELDS.items() if re.search(sign, words, re.IGNORECASE)), None)
    return _refusal(status, words, param=param, code="context_length_exceeded" if _OVERFLOW.search(words) else None)


def _refusal(status: int, message: str, **fields: str | None) -> openai.APIStatusError:
    said = {"message": message, "type": "invalid_request_error" if status < 500 else "server_error"} | fields
    response = httpx2.Response(status, json={"error": said}, request=httpx2.Request("POST", "/chat/completions"))
    return openai.APIStatusError(message, response=response, body=said)
