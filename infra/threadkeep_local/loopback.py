"""The threaded keep-alive HTTP server behind the gateway and each local helper."""

import hmac
import json
import socket
import socketserver
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Any, Protocol

HOST = "127.0.0.1"
MAX_BODY_BYTES = 10 * 1024 * 1024  # API Gateway's limit.
_READ_BYTES = 64 * 1024


@dataclass
class Request:
    method: str
    target: str  # The path and query, as sent.
    headers: dict[str, str]  # Names in lower case.
    body: bytes

    def has_bearer(self, token: str) -> bool:
        return hmac.compare_digest(self.headers.get("authorization", "").encode(), f"Bearer {token}".encode())


class Chunks(Protocol):
    """A body that is sent as it is made, and closed when it ends or the client leaves."""

    def __iter__(self) -> Iterator[bytes]: ...

    def close(self) -> None: ...


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    chunks: Chunks | None = None  # In place of the body.


def json_response(status: int, value: object) -> Response:
    return Response(status, json.dumps(value).encode(), {"Content-Type": "application/json"})


def join_repeated(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Joins the values of a repeated name with commas, as API Gateway does."""
    joined: dict[str, str] = {}
    for name, value in pairs:
        joined[name] = f"{joined[name]},{value}" if name in joined else value
    return joined


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "LoopbackServer"

    def _serve(self) -> None:
        try:
            body = self._read_body()
        except ValueError:
            self.close_connection = True
            self._send(json_response(400, {"message": "Bad Request"}))
            return
        if len(body) > MAX_BODY_BYTES:
            self._send(json_response(413, {"message": "Request Entity Too Large"}))
            return
        headers = join_repeated((name.lower(), value) for name, value in self.headers.items())
        self._send(self.server.app(Request(self.command, self.path, headers, body)))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_TRACE = do_QUERY = _serve

    def _read_body(self) -> bytes:
        body = bytearray()
        if self.headers.get("Transfer-Encoding", "").lower() == "chunked":
            while size := int(self.rfile.readline(_READ_BYTES).split(b";")[0], 16):
                self._read_into(body, size)
                self.rfile.readline(_READ_BYTES)
            while self.rfile.readline(_READ_BYTES).strip():  # Trailers.
                pass
        else:
            self._read_into(body, int(self.headers.get("Content-Length", 0)))
        return bytes(body)

    def _read_into(self, body: bytearray, size: int) -> None:
        """Reads past the limit without keeping the bytes, or the sender would see a reset instead of the 413."""
        while size:
            if size < 0 or not (part := self.rfile.read(min(size, _READ_BYTES))):
                raise ValueError("the body does not have its stated length")
            size -= len(part)
            if len(body) <= MAX_BODY_BYTES:
                body += part

    def _send(self, response: Response) -> None:
        self.send_response_only(response.status)
        for name, value in response.headers.items():
            if name.lower() != "content-length":
                self.send_header(name, value)
        if response.chunks is not None:
            self._send_chunks(response.chunks)
            return
        has_body = response.status not in (204, 304)
        if has_body:
            self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        if has_body and self.command != "HEAD":
            self.wfile.write(response.body)

    def _send_chunks(self, chunks: Chunks) -> None:
        with closing(chunks):
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Request lines hold scopes, so none is logged."""


class LoopbackServer(socketserver.ThreadingTCPServer):
    """Holds its port from construction, and serves `app` while it is entered as a context manager."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, app: Callable[[Request], Response], port: int = 0) -> None:
        super().__init__((HOST, port), _Connection)
        self.app = app
        self.url = f"http://{HOST}:{self.server_address[1]}"

    def __enter__(self) -> "LoopbackServer":
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)  # Wakes the accept loop, so that it stops at once.
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A client that gave up is not our error.
            super().handle_error(request, client_address)
