"""Let a route answer with chunks of bytes, which leave one by one where the address can stream."""

from collections.abc import Callable, Generator, Iterable, Mapping
from contextvars import Context, ContextVar

from aws_lambda_powertools.event_handler import Response

Chunks = Generator[bytes, None, None]

# Powertools validates and serialises a route's body, so the chunks travel beside it.
_body: ContextVar[Chunks] = ContextVar("streamed body")


def streamed(chunks: Chunks, headers: Mapping[str, str] | None = None, status: int = 200) -> Response[str]:
    """The answer of a route that returns `Response[str]`: server-sent events, unless `headers` name another type.

    `chunks` runs after the route has returned, and `caller()` still works in it. What it raises before its first chunk
    becomes an ordinary error answer. When the client leaves it is closed, and so meets GeneratorExit at a `yield`.
    """
    _body.set(chunks)
    return Response(status, body="", headers={"Content-Type": "text/event-stream", **(headers or {})})


def started_body(request: Context) -> "Stream | None":
    """The body that the route gave to `streamed` in this context, if it did."""
    return Stream(chunks, request) if (chunks := request.get(_body)) else None


class Stream(Iterable[bytes]):
    """A streamed body whose first chunk is made already. Whoever sends it must close it."""

    def __init__(self, chunks: Chunks, request: Context) -> None:
        self._chunks, self._request = chunks, request
        self.on_close: Callable[[], None] | None = None
        self.has_ended = False
        self._first = self._next()

    def __iter__(self) -> Chunks:
        chunk = self._first
        while chunk is not None:
            if chunk:  # An empty one would end a chunked transfer.
                yield chunk
            chunk = self._next()
        self.has_ended = True

    def close(self) -> None:
        try:
            self._request.run(self._chunks.close)
        finally:
            on_close, self.on_close = self.on_close, None
            if on_close:
                on_close()

    def _next(self) -> bytes | None:
        return self._request.run(lambda: next(self._chunks, None))
