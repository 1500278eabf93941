"""`Client`: carries out the calls of calls.py, and waits for them."""

from collections.abc import Iterator
from typing import Self, TypeVar

from threadkeep.client.calls import Calls
from threadkeep.client.endpoint import Endpoint
from threadkeep.client.reply_stream import ReplyStream
from threadkeep.client.shapes import Call, Listing, Request
from threadkeep.client.transport import Transport

T = TypeVar("T")


class Client(Calls):
    """Talks to a Threadkeep service. One client may be shared by threads.

    `url` and `key` default to THREADKEEP_URL and THREADKEEP_API_KEY. `timeout` is in seconds, for each try: by
    default 35, and 320 for a reply. Every failure is a `threadkeep.errors.ThreadkeepError`.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float | None = None, retries: int = 2
    ) -> None:
        self._transport = Transport(Endpoint(url, key, timeout, retries))

    @property
    def url(self) -> str:
        return self._transport.endpoint.url

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, call: Call[T]) -> T:
        return call.read(self._transport.send(call.request))

    def _iterate(self, listing: Listing[T]) -> Iterator[T]:
        request: Request | None = listing.first
        while request:
            page = self._transport.send(request)
            yield from listing.read(page)
            request = listing.after(page)

    def _collect(self, listing: Listing[T]) -> list[T]:
        return list(self._iterate(listing))

    def _stream(self, request: Request) -> ReplyStream:
        return ReplyStream(self._transport.stream(request))
