"""Sends the requests of `Client`, and waits for their answers."""

import time
from collections.abc import Callable, Generator
from itertools import count
from typing import Any, TypeVar

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ReadTimeoutError, SSLError

from threadkeep.client.endpoint import Endpoint, Event, EventReader, Head, Unreachable
from threadkeep.client.shapes import Request
from threadkeep.errors import ThreadkeepError

__all__ = ["Transport", "Unreachable"]

T = TypeVar("T")
Events = Generator[Event, None, None]


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        # Without retries it follows no redirects either, so the key goes to this address alone.
        self._pool = urllib3.PoolManager(maxsize=10, retries=False, headers=endpoint.headers)

    def close(self) -> None:
        self._pool.clear()

    def send(self, request: Request) -> Any:
        def once() -> Any:
            answer = self._request(request, whole=True)
            return self.endpoint.read(_head(answer), answer.data)

        return self._with_retries(request, once)

    def stream(self, request: Request) -> Events:
        """Waits for the answer to begin. After that nothing is sent again."""

        def begin() -> urllib3.BaseHTTPResponse:
            answer = self._request(request, whole=False)
            if not (head := _head(answer)).begins_stream:
                raise self.endpoint.refusal(head, answer.data)
            return answer

        events = self._events(self._with_retries(request, begin))
        next(events)
        return events

    def _events(self, answer: urllib3.BaseHTTPResponse) -> Events:
        reader = EventReader(self.endpoint)
        try:
            yield Event("", None)  # Once it has started, closing the generator hangs up.
            for line in answer:
                yield from reader.take(line)
        except (HTTPError, ValueError) as error:
            raise self.endpoint.broken_off() from error
        finally:
            answer.close()
            answer.release_conn()

    def _with_retries(self, request: Request, once: Callable[[], T]) -> T:
        retries_made = count()
        while True:
            try:
                return self._reaching(once)
            except ThreadkeepError as error:
                time.sleep(self.endpoint.pause_or_raise(request, error, next(retries_made)))

    def _reaching(self, once: Callable[[], T]) -> T:
        try:
            return once()
        except HTTPError as error:
            raise self.endpoint.unreachable(
                sent=not isinstance(error, ConnectTimeoutError),  # A refused connection is one of these too.
                too_slow=isinstance(error, ReadTimeoutError),
                untrusted=isinstance(error, SSLError),
            ) from error

    def _request(self, request: Request, *, whole: bool) -> urllib3.BaseHTTPResponse:
        connect, read = self.endpoint.seconds_for(request)
        return self._pool.request(
            request.method,
            self.endpoint.url + request.target(),
            body=request.payload(),
            redirect=False,
            timeout=urllib3.Timeout(connect=connect, read=read),
            preload_content=whole,
        )


def _head(answer: urllib3.BaseHTTPResponse) -> Head:
    return Head(answer.status, answer.headers.get("Content-Type", ""), answer.headers.get("Retry-After", ""))
