"""`AsyncClient`: the calls of calls.py as methods to await."""

from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeVar, Unpack, overload

from threadkeep.api.answers import Reply
from threadkeep.client import calls
from threadkeep.client.async_transport import AsyncTransport
from threadkeep.client.endpoint import Endpoint
from threadkeep.client.methods import described_as
from threadkeep.client.reply_stream import AsyncReplyStream
from threadkeep.client.shapes import Call, Listing, Request

P = ParamSpec("P")
T = TypeVar("T")


def _as_method(define: Callable[P, Call[T]]) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        call = define(*args, **kwargs)
        return call.read(await self._transport.send(call.request))

    return described_as(define, method)


def _as_iterator(define: Callable[P, Listing[T]]) -> Callable[Concatenate["AsyncClient", P], AsyncIterator[T]]:
    def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        return _entries(self._transport, define(*args, **kwargs))

    return described_as(define, method, AsyncIterator)


def _as_list(define: Callable[P, Listing[T]]) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, list[T]]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        return [entry async for entry in _entries(self._transport, define(*args, **kwargs))]

    return described_as(define, method, list)


async def _entries(transport: AsyncTransport, listing: Listing[T]) -> AsyncIterator[T]:
    request: Request | None = listing.first
    while request:
        page = await transport.send(request)
        for entry in listing.read(page):
            yield entry
        request = listing.after(page)


class AsyncClient:
    """Talks to a Threadkeep service from asyncio, with the arguments, calls and errors of `Client`.

    Await a call, and read a listing or a streamed reply with `async for`. One client may be shared by tasks.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float | None = None, retries: int = 2
    ) -> None:
        self._transport = AsyncTransport(Endpoint(url, key, timeout, retries))

    @property
    def url(self) -> str:
        return self._transport.endpoint.url

    async def close(self) -> None:
        self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @overload
    async def reply(
        self, scope: str, message: str, *, stream: Literal[False] = False, **options: Unpack[calls.ReplyOptions]
    ) -> Reply: ...

    @overload
    async def reply(
        self, scope: str, message: str, *, stream: Literal[True], **options: Unpack[calls.ReplyOptions]
    ) -> AsyncReplyStream: ...

    # Written out, with the docstring that editors show, because what it returns depends on an argument.
    async def reply(
        self, scope: str, message: str, *, stream: bool = False, **options: Unpack[calls.ReplyOptions]
    ) -> Reply | AsyncReplyStream:
        """Answers a message with the service's model, and stores both unless `store` is false.

        With `stream`, it returns when the first words have come.
        """
        call = calls.reply(scope, message, stream=stream, **options)
        if stream:
            return AsyncReplyStream(await self._transport.stream(call.request))
        return call.read(await self._transport.send(call.request))

    request = _as_method(calls.request)
    append = _as_method(calls.append)
    recall = _as_method(calls.recall)
    command = _as_method(calls.command)
    remember = _as_method(calls.remember)
    memories = _as_iterator(calls.memories)
    memory_history = _as_list(calls.memory_history)
    changes = _as_iterator(calls.changes)
    memory = _as_method(calls.memory)
    update_memory = _as_method(calls.update_memory)
    delete_memory = _as_method(calls.delete_memory)
    find_to_forget = _as_method(calls.find_to_forget)
    forget = _as_method(calls.forget)
    messages = _as_iterator(calls.messages)
    preview_deletion = _as_method(calls.preview_deletion)
    delete_message = _as_method(calls.delete_message)
    threads = _as_iterator(calls.threads)
    delete_thread = _as_method(calls.delete_thread)
    scopes = _as_iterator(calls.scopes)
    configure_scope = _as_method(calls.configure_scope)
    status = _as_method(calls.status)
    flush = _as_method(calls.flush)
    erase = _as_method(calls.erase)
    export = _as_iterator(calls.export)
    import_records = _as_method(calls.import_records)
    estimate_extraction = _as_method(calls.estimate_extraction)
    rights = _as_method(calls.rights)
    create_key = _as_method(calls.create_key)
    keys = _as_iterator(calls.keys)
    revoke_key = _as_method(calls.revoke_key)
    doctor = _as_method(calls.doctor)
    health = _as_method(calls.health)
