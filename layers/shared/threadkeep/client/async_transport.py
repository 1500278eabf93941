"""Sends the requests of `AsyncClient`, and awaits their answers. A cancelled call hangs up."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import lru_cache
from itertools import count
from typing import Any, TypeVar

from urllib3.util import parse_url

from threadkeep.client.async_connection import FAILURES, Connection, Pool
from threadkeep.client.endpoint import Endpoint, Event, EventReader, Head, Unreachable
from threadkeep.client.shapes import Request
from threadkeep.errors import ThreadkeepError

T = TypeVar("T")
AsyncEvents = AsyncGenerator[Event, None]

CALLS_AT_ONCE = 100  # More wait their turn, or a large `gather` would run out of sockets. Streams do not count.


class AsyncTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._address = parse_url(endpoint.url)
        self._headers = {"Host": self._address.netloc or "", "User-Agent": "threadkeep", **endpoint.headers}
        self._pool = Pool(self._address)
        self._turns = lru_cache(1)(lambda loop: asyncio.Semaphore(CALLS_AT_ONCE))  # One serves a single event loop.

    def close(self) -> None:
        self._pool.close()

    async def send(self, request: Request) -> Any:
        async def once() -> Any:
            async with self._turns(asyncio.get_running_loop()):
                connection, head = await self._ask(request)
                return self.endpoint.read(head, await self._body(connection, request))

        return await self._with_retries(request, once)

    async def stream(self, request: Request) -> AsyncEvents:
        """Waits for the answer to begin. After that nothing is sent again."""

        async def begin() -> Connection:
            connection, head = await self._ask(request)
            if not head.begins_stream:
                raise self.endpoint.refusal(head, await self._body(connection, request))
            return connection

        events = self._events(await self._with_retries(request, begin), request)
        await anext(events)
        return events

    async def _events(self, connection: Connection, request: Request) -> AsyncEvents:
        reader, (_, seconds) = EventReader(self.endpoint), self.endpoint.seconds_for(request)
        try:
            yield Event("", None)  # Once it has started, closing the generator hangs up.
            while (piece := await connection.next_piece(seconds)) is not None:
                for event in reader.take(piece):
                    yield event
        except (*FAILURES, ValueError) as error:
            raise self.endpoint.broken_off() from error
        finally:
            self._pool.release(connection)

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
        except FAILURES as error:
            raise self._unreachable(error, sent=True) from error

    def _unreachable(self, cause: Exception, *, sent: bool) -> Unreachable:
        too_slow, untrusted = sent and isinstance(cause, TimeoutError), isinstance(cause, ssl.SSLError)
        return self.endpoint.unreachable(sent=sent, too_slow=too_slow, untrusted=untrusted)

    async def _ask(self, request: Request) -> tuple[Connection, Head]:
        target, payload = parse_url(self.endpoint.url + request.target()).request_uri, request.payload()
        connect_seconds, seconds = self.endpoint.seconds_for(request)
        try:
            connection = await self._pool.take(connect_seconds)
        except (OSError, UnicodeError) as error:  # The second is a host name that cannot be one.
            raise self._unreachable(error, sent=False) from error
        try:
            return connection, await connection.ask(request.method, target, self._headers, payload or b"", seconds)
        except BaseException:
            connection.close()
            raise

    async def _body(self, connection: Connection, request: Request) -> bytes:
        try:
            return await connection.rest(self.endpoint.seconds_for(request)[1])
        finally:
            self._pool.release(connection)
