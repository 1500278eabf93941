"""One HTTP call to the service: its time-out, its retries, and its error as an exception."""

import json
import random
import re
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import urllib3
from pydantic import BaseModel
from urllib3.exceptions import ConnectTimeoutError, HTTPError, LocationParseError, ReadTimeoutError, SSLError

from threadkeep import errors
from threadkeep.errors import Misconfigured, ModelFailed, NoModel, RateLimited, ThreadkeepError, Unavailable

T = TypeVar("T")
Events = Generator[tuple[str, Any], None, None]  # The name and the JSON of each server-sent event.

CONNECT_SECONDS = 5
ANSWER_SECONDS = 35  # Just over an HTTP API's limit.
REPLY_SECONDS = 320  # Just over that of the address that streams, where a model may take five minutes.
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 10


class Unreachable(Unavailable):
    """No answer came. Unless `sent` is false, the service may have done the work all the same."""

    code = "unreachable"
    sent = True


class Transport:
    def __init__(self, url: str, key: str, timeout: float | None, retries: int) -> None:
        self.url = _checked_url(url)
        if not re.fullmatch(r"[!-~]+", key):
            raise Misconfigured("THREADKEEP_API_KEY: a key holds only ASCII characters, and no spaces. Copy it again.")
        self._timeout, self._retries = timeout, retries
        self._pool = urllib3.PoolManager(
            maxsize=10,
            retries=False,  # Nor does it follow redirects, so the key goes to this address alone.
            headers={"Authorization": f"Bearer {key}", "Content-Type": "application/json"},
        )

    def close(self) -> None:
        self._pool.clear()

    def send(self, method: str, path: str, body: Any, query: Mapping[str, Any] | None, repeatable: bool) -> Any:
        if not path.startswith("/"):
            raise ValueError("path must start with /")
        given = {name: value for name, value in (query or {}).items() if value is not None}
        # A REST API is reported not to read + as a space.
        target = path + (f"?{urlencode(given, errors='surrogatepass', quote_via=quote)}" if given else "")
        payload = None if body is None else encode(body)
        return self._with_retries(lambda: self._json(self._request(method, target, payload)), repeatable)

    def stream(self, path: str, body: Any) -> Events:
        """Posts a repeatable request, and waits for its answer to begin. After that nothing is sent again."""
        payload = encode(body)

        def begin() -> urllib3.BaseHTTPResponse:
            answer = self._request("POST", path, payload, whole=False)
            if answer.status == 200 and answer.headers.get("Content-Type", "").startswith("text/event-stream"):
                return answer
            try:
                raise self._refusal(answer, _parsed(answer))
            except HTTPError as error:
                raise self._unreachable(error) from error

        events = self._events(self._with_retries(begin, repeatable=True))
        next(events)
        return events

    def _events(self, answer: urllib3.BaseHTTPResponse) -> Events:
        name = ""
        try:
            yield name, None  # Once it has started, closing the generator hangs up.
            for line in answer:
                field, _, value = line.decode().strip().partition(": ")
                if field == "event":
                    name = value
                elif field == "data" and name == "error":
                    raise self._refusal(answer, json.loads(value))
                elif field == "data":
                    yield name, json.loads(value)
        except (HTTPError, ValueError) as error:
            raise Unreachable(f"The answer from {self.url} broke off. Send it again, with the same `id`.") from error
        finally:
            answer.close()
            answer.release_conn()

    def _with_retries(self, call: Callable[[], T], repeatable: bool) -> T:
        for attempt in range(self._retries):
            try:
                return call()
            except ThreadkeepError as error:
                pause = error.retry_after or FIRST_PAUSE_SECONDS * 2**attempt * random.uniform(0.5, 1)
                if not _may_retry(error, repeatable) or pause > LONGEST_PAUSE_SECONDS:
                    raise
                time.sleep(pause)
        return call()

    def _request(self, method: str, target: str, payload: bytes | None, whole: bool = True) -> urllib3.BaseHTTPResponse:
        seconds = self._timeout or (REPLY_SECONDS if target == "/v1/reply" else ANSWER_SECONDS)
        timeout = urllib3.Timeout(connect=min(CONNECT_SECONDS, seconds), read=seconds)
        try:
            return self._pool.request(
                method, self.url + target, body=payload, redirect=False, timeout=timeout, preload_content=whole
            )
        except HTTPError as error:
            raise self._unreachable(error) from error

    def _json(self, answer: urllib3.BaseHTTPResponse) -> Any:
        if answer.status == 204:
            return None
        if (parsed := _parsed(answer)) is not None and 200 <= answer.status < 300:
            return parsed
        raise self._refusal(answer, parsed)

    def _unreachable(self, cause: HTTPError) -> Unreachable:
        what = "did not answer in time" if isinstance(cause, ReadTimeoutError) else "cannot be reached"
        if isinstance(cause, SSLError):
            what = "cannot be reached over a trusted TLS connection"
        error = Unreachable(f"{self.url} {what}. Check THREADKEEP_URL, and that the service is running.")
        error.sent = not isinstance(cause, ConnectTimeoutError)  # A refused connection is one of these too.
        return error

    def _refusal(self, answer: urllib3.BaseHTTPResponse, parsed: Any) -> ThreadkeepError:
        wait = answer.headers.get("Retry-After", "")
        retry_after = float(wait) if wait.isdecimal() else None
        match parsed:
            case {"error": {"code": str(code), "message": str(message)}}:
                pass
            case _:  # From the gateway, or from something that is not Threadkeep.
                code, message = "", f"{self.url} answered with status {answer.status}, and not as Threadkeep does."
                message += " Try again later." if answer.status == 429 or answer.status >= 500 else " Check the URL."
        kinds = list(_family(errors.ThreadkeepError))
        by_status = Unavailable if answer.status >= 500 and not code else None
        kind = (
            next((kind for kind in kinds if kind.code == code), by_status)
            or next((kind for kind in kinds if kind.status == answer.status), None)
            or ThreadkeepError
        )
        error = kind(message, retry_after=retry_after)
        # An error inside a stream comes under the stream's 200.
        error.status, error.code = kind.status if code and answer.status == 200 else answer.status, code or kind.code
        return error


def _parsed(answer: urllib3.BaseHTTPResponse) -> Any:
    try:
        return answer.json()
    except ValueError:
        return None


def encode(body: Any) -> bytes:
    """JSON in UTF-8. Half a surrogate pair goes as its escape, for the service to replace or refuse."""
    text = json.dumps(body, ensure_ascii=False, separators=(",", ":"), default=_as_json)
    return text.encode(errors="backslashreplace")


def _as_json(value: object) -> object:
    if isinstance(value, BaseModel):  # Such as the tool calls of OpenAI's SDK.
        return value.model_dump(mode="json", exclude_none=True)
    if not isinstance(value, datetime):
        raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
    return value.isoformat()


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
