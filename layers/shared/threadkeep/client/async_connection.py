"""HTTP/1.1 connections on asyncio. h11 speaks the protocol: a whole HTTP library would bring six more packages."""

import asyncio
import ssl
import threading
import time
from collections.abc import Mapping

import h11
from urllib3.util import Url

from threadkeep.client.endpoint import Head

IDLE_CONNECTIONS = 20
# While the event loop stands still, as between two invocations of a Lambda function, it sees nobody hang up.
IDLE_SECONDS = 30
_READ_BYTES = 64 * 1024

FAILURES = (OSError, h11.RemoteProtocolError)  # Time-outs and TLS errors are kinds of OSError.


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._http = h11.Connection(h11.CLIENT)
        self._loop = asyncio.get_running_loop()

    async def ask(self, method: str, target: str, headers: Mapping[str, str], body: bytes, seconds: float) -> Head:
        """Sends a request, and waits for the head of its answer."""
        length = {"Content-Length": str(len(body))} if body or method != "GET" else {}
        request = h11.Request(method=method, target=target, headers=[*headers.items(), *length.items()])
        events = (request, h11.Data(body), h11.EndOfMessage())
        self._writer.write(b"".join(self._http.send(event) or b"" for event in events))
        while not isinstance(event := await self._next_event(seconds), h11.Response):
            pass
        found = {name: value.decode("latin-1") for name, value in event.headers}
        return Head(event.status_code, found.get(b"content-type", ""), found.get(b"retry-after", ""))

    async def next_piece(self, seconds: float) -> bytes | None:
        """More of the answer's body. None at its end."""
        event = await self._next_event(seconds)
        return bytes(event.data) if isinstance(event, h11.Data) else None

    async def rest(self, seconds: float) -> bytes:
        pieces = []
        while (piece := await self.next_piece(seconds)) is not None:
            pieces.append(piece)
        return b"".join(pieces)

    async def _next_event(self, seconds: float) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            async with asyncio.timeout(seconds):
                self._http.receive_data(await self._reader.read(_READ_BYTES))
        return event

    def make_ready(self) -> bool:
        """Prepares for another request. False if the last one did not end well, or the service has hung up since."""
        if self._loop is not asyncio.get_running_loop() or self._writer.is_closing() or self._reader.at_eof():
            return False
        if self._http.our_state is self._http.their_state is h11.DONE:
            self._http.start_next_cycle()
        return self._http.our_state is h11.IDLE

    def close(self) -> None:
        """Hangs up without waiting, so that a task that is being cancelled can do it too."""
        if not self._loop.is_closed():
            self._writer.transport.abort()


class Pool:
    """Opens connections to one address, and keeps some for the next requests."""

    def __init__(self, address: Url) -> None:
        self._is_secure = address.scheme == "https"
        self._host, self._port = (address.host or "").strip("[]"), address.port or (443 if self._is_secure else 80)
        self._idle: list[tuple[Connection, float]] = []
        self._tls: ssl.SSLContext | None = None
        self._loading_tls = threading.Lock()

    async def take(self, seconds: float) -> Connection:
        while self._idle:
            connection, since = self._idle.pop()
            if time.time() - since < IDLE_SECONDS and connection.make_ready():
                return connection
            connection.close()
        if self._is_secure and self._tls is None:
            await asyncio.to_thread(self._load_tls)  # It reads the system's certificates from disk.
        async with asyncio.timeout(seconds):
            return Connection(*await asyncio.open_connection(self._host, self._port, ssl=self._tls))

    def _load_tls(self) -> None:
        with self._loading_tls:
            self._tls = self._tls or ssl.create_default_context()

    def release(self, connection: Connection) -> None:
        if len(self._idle) < IDLE_CONNECTIONS and connection.make_ready():
            self._idle.append((connection, time.time()))
        else:
            connection.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()
