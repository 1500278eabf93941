"""The rules for talking to a service: time-outs, retries, and its errors as exceptions. Nothing here waits."""

import json
import os
import random
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import urllib3
from urllib3.exceptions import LocationParseError

from threadkeep.client.shapes import Request
from threadkeep.errors import Misconfigured, ModelFailed, NoModel, RateLimited, ThreadkeepError, Unavailable

CONNECT_SECONDS = 5
ANSWER_SECONDS = 35  # Just over an HTTP API's limit.
REPLY_SECONDS = 320  # Just over that of the address that streams, where a model may take five minutes.
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 10


class Unreachable(Unavailable):
    """No answer came. Unless `sent` is false, the service may have done the work all the same."""

    code = "unreachable"
    sent = True


class Head(NamedTuple):
    """What matters of an answer's status line and headers."""

    status: int
    content_type: str = ""
    retry_after: str = ""

    @property
    def begins_stream(self) -> bool:
        return self.status == 200 and self.content_type.startswith("text/event-stream")


class Event(NamedTuple):
    name: str
    data: Any


class Endpoint:
    def __init__(self, url: str | None, key: str | None, timeout: float | None = None, retries: int = 2) -> None:
        url, key = url or os.environ.get("THREADKEEP_URL"), key or os.environ.get("THREADKEEP_API_KEY")
        if not url or not key:
            name, argument = ("THREADKEEP_API_KEY", "key") if url else ("THREADKEEP_URL", "url")
            raise Misconfigured(f"{name} is not set. Set it, or pass `{argument}`.")
        self.url = _checked_url(url.strip())
        if not re.fullmatch(r"[!-~]+", key := key.strip()):
            raise Misconfigured("THREADKEEP_API_KEY: a key holds only ASCII characters, and no spaces. Copy it again.")
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._timeout, self._retries = timeout, retries

    def seconds_for(self, request: Request) -> tuple[float, float]:
        """How long to wait for a connection, and for each part of the answer."""
        seconds = self._timeout or (REPLY_SECONDS if request.path == "/v1/reply" else ANSWER_SECONDS)
        return min(CONNECT_SECONDS, seconds), seconds

    def pause_or_raise(self, request: Request, error: ThreadkeepError, retries_made: int) -> float:
        """The seconds to wait before the next try. Raises the error if there is to be none."""
        pause: float = error.retry_after or FIRST_PAUSE_SECONDS * 2**retries_made * random.uniform(0.5, 1)
        if retries_made >= self._retries or not _may_retry(error, request.repeatable) or pause > LONGEST_PAUSE_SECONDS:
            raise error
        return pause

    def read(self, head: Head, body: bytes) -> Any:
        """An answer's JSON. Raises the error that it reports."""
        if head.status == 204:
            return None
        if 200 <= head.status < 300 and (value := parsed(body)) is not None:
            return value
        raise self.refusal(head, body)

    def refusal(self, head: Head, body: bytes) -> ThreadkeepError:
        match parsed(body):
            case {"error": {"code": str(code), "message": str(message)}}:
                pass
            case _:  # From the gateway, or from something that is not Threadkeep.
                code, message = "", f"{self.url} answered with status {head.status}, and not as Threadkeep does."
                message += " Try again later." if head.status == 429 or head.status >= 500 else " Check the URL."
        kinds = list(_family(ThreadkeepError))
        by_status = Unavailable if head.status >= 500 and not code else None
        kind = (
            next((kind for kind in kinds if kind.code == code), by_status)
            or next((kind for kind in kinds if kind.status == head.status), None)
            or ThreadkeepError
        )
        error = kind(message, retry_after=float(head.retry_after) if head.retry_after.isdecimal() else None)
        # An error inside a stream comes under the stream's 200.
        error.status, error.code = kind.status if code and head.status == 200 else head.status, code or kind.code
        return error

    def unreachable(self, *, sent: bool, too_slow: bool, untrusted: bool) -> Unreachable:
        what = "did not answer in time" if too_slow else "cannot be reached"
        if untrusted:
            what = "cannot be reached over a trusted TLS connection"
        error = Unreachable(f"{self.url} {what}. Check THREADKEEP_URL, and that the service is running.")
        error.sent = sent
        return error

    def broken_off(self) -> Unreachable:
        return Unreachable(f"The answer from {self.url} broke off. Send it again, with the same `id`.")


class EventReader:
    """Reads server-sent events from the pieces in which they arrive."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._name, self._unfinished_line = b"", b""

    def take(self, piece: bytes) -> Iterator[Event]:
        """The events that this piece completes. Raises one that is an error, and ValueError for one that is garbled."""
        *lines, self._unfinished_line = (self._unfinished_line + piece).split(b"\n")
        for line in lines:
            field, _, value = line.strip().partition(b": ")
            if field == b"event":
                self._name = value
            elif field == b"data" and self._name == b"error":
                raise self._endpoint.refusal(Head(200), value)
            elif field == b"data":
                yield Event(self._name.decode(), json.loads(value))


def parsed(body: bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(body)
    except ValueError:
        return None


def _family(kind: type[ThreadkeepError]) -> Iterator[type[ThreadkeepError]]:
    yield kind
    for child in kind.__subclasses__():
        yield from _family(child)


def _may_retry(error: ThreadkeepError, repeatable: bool) -> bool:
    if isinstance(error, RateLimited) or (isinstance(error, Unreachable) and not error.sent):
        return True
    # The service has already tried the model again, and each try may be paid for.
    return repeatable and isinstance(error, Unavailable) and not isinstance(error, NoModel | ModelFailed)


def _checked_url(url: str) -> str:
    try:
        parts = urllib3.util.parse_url(url)
    except LocationParseError:
        parts = urllib3.util.Url()
    if parts.scheme not in ("http", "https") or not parts.host or parts.auth or parts.query or parts.fragment:
        raise Misconfigured("THREADKEEP_URL: give the service's address alone, such as http://127.0.0.1:8787.")
    # OpenAI clients are given the address with /v1, and people copy it from there.
    return url.rstrip("/").removesuffix("/v1")
