"""Sends the requests of `AsyncClient`, and awaits their answers. A cancelled call hangs up."""

import asyncio
import re
import ssl
from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple, TypeVar

import httpx2

from threadkeep.client.endpoint import Endpoint, Event, EventReader, Head
from threadkeep.client.shapes import Request
from threadkeep.errors import Misconfigured, ThreadkeepError

T = TypeVar("T")
AsyncEvents = AsyncGenerator[Event, None]

CALLS_AT_ONCE = 100  # More wait their turn, or a large `gather` would run out of sockets. Streams do not count.
_NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|::1")


class _Session(NamedTuple):
    http: httpx2.AsyncClient
    turns: asyncio.Semaphore


class AsyncTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._session_of = lru_cache(1)(lambda loop: self._open())  # One serves a single event loop.

    def _open(self) -> _Session:
        try:
            url = httpx2.URL(self.endpoint.url)
            http = httpx2.AsyncClient(
                headers=self.endpoint.headers,
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
                verify=httpx2.create_ssl_context(),
                trust_env=not _THIS_MACHINE.fullmatch(url.host),  # No proxy could reach `threadkeep dev`.
            )
        except (httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
            settings = "THREADKEEP_URL, SSL_CERT_FILE and the proxy variables"
            raise Misconfigured(f"No connection can be set up ({type(error).__name__}). Check {settings}.") from error
        return _Session(http, asyncio.Semaphore(CALLS_AT_ONCE))

    def _session(self) -> _Session:
        return self._session_of(asyncio.get_running_loop())

    async def close(self) -> None:
        if self._session_of.cache_info().currsize:
            http = self._session().http
            self._session_of.cache_clear()
            await http.aclose()

    async def send(self, request: Request) -> Any:
        async def once() -> Any:
            async with self._session().turns:
                answer = await self._request(request, whole=True)
            return self.endpoint.read(_head(answer), answer.content)

        return await self._with_retries(request, once)

    async def stream(self, request: Request) -> AsyncEvents:
        """Waits for the answer to begin. After that nothing is sent again."""

        async def begin() -> httpx2.Response:
            answer = await self._request(request, whole=False)
            if not (head := _head(answer)).begins_stream:
                raise self.endpoint.refusal(head, await answer.aread())
            return answer

        events = self._events(await self._with_retries(request, begin))
        await anext(events)
        return events

    async def _events(self, answer: httpx2.Response) -> AsyncEvents:
        reader = EventReader(self.endpoint)
        try:
            yield Event("", None)  # Once it has started, closing the generator hangs up.
            async for piece in answer.aiter_bytes():
                for event in reader.take(piece):
                    yield event
        except (httpx2.HTTPError, OSError, ValueError) as error:
            raise self.endpoint.broken_off() from error
        finally:
            await answer.aclose()

    async def _with_retries(self, request: Request, once: Callable[[], Awaitable[T]]) -> T:
        retries_made = count()
        while True:
            try:
                return await self._reaching(once)
            except ThreadkeepError as error:
                await asyncio.sleep(self.endpoint.pause_or_raise(request, error, next(retries_made)))

    async def _reaching(self, once: Callable[[], Awaitable[T]]) -> T:
        try:
            return await once()
        except (httpx2.HTTPError, OSError) as error:
            raise self.endpoint.unreachable(
                sent=not isinstance(error, _NOT_SENT),
                too_slow=isinstance(error, httpx2.ReadTimeout),
                untrusted=_is_from_tls(error),
            ) from error

    async def _request(self, request: Request, *, whole: bool) -> httpx2.Response:
        http, (connect, read) = self._session().http, self.endpoint.seconds_for(request)
        url, timeout = self.endpoint.url + request.target(), httpx2.Timeout(read, connect=connect)
        built = http.build_request(request.method, url, content=request.payload(), timeout=timeout)
        return await http.send(built, stream=not whole)


def _head(answer: httpx2.Response) -> Head:
    return Head(answer.status_code, answer.headers.get("Content-Type", ""), answer.headers.get("Retry-After", ""))


def _is_from_tls(error: BaseException | None) -> bool:
    if error is None or isinstance(error, ssl.SSLWantReadError):  # That one is behind every wait for an answer.
        return False
    return isinstance(error, ssl.SSLError) or _is_from_tls(error.__cause__ or error.__context__)
