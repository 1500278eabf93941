"""`AsyncClient`: the calls of calls.py as methods to await."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from functools import wraps
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypedDict, TypeVar, Unpack, overload

from threadkeep.api.answers import Reply
from threadkeep.client.async_transport import AsyncTransport
from threadkeep.client.calls import Calls
from threadkeep.client.endpoint import Endpoint
from threadkeep.client.reply_stream import AsyncReplyStream
from threadkeep.client.shapes import Call, Listing, Request

P = ParamSpec("P")
T = TypeVar("T")


class ReplyOptions(TypedDict, total=False):
    thread: str | None
    id: str | None
    author: str | None
    also: Sequence[str] | None
    learn: bool | None
    timezone: str | None
    system: str | None
    commands: bool | None
    store: bool | None


class _AwaitableCalls(Calls):
    def __init__(self, transport: AsyncTransport) -> None:
        self._transport = transport

    async def _send(self, call: Call[T]) -> T:  # type: ignore[override]
        return call.read(await self._transport.send(call.request))

    async def _iterate(self, listing: Listing[T]) -> AsyncIterator[T]:  # type: ignore[override]
        request: Request | None = listing.first
        while request:
            page = await self._transport.send(request)
            for entry in listing.read(page):
                yield entry
            request = listing.after(page)

    async def _collect(self, listing: Listing[T]) -> list[T]:  # type: ignore[override]
        return [entry async for entry in self._iterate(listing)]

    async def _stream(self, request: Request) -> AsyncReplyStream:  # type: ignore[override]
        return AsyncReplyStream(await self._transport.stream(request))


def _awaited(call: Callable[Concatenate[Any, P], T]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    @wraps(call)
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> Any:
        answer: Any = call(self._calls, *args, **kwargs)
        return await answer

    return method


def _iterated(call: Callable[Concatenate[Any, P], Iterator[T]]) -> Callable[Concatenate[Any, P], AsyncIterator[T]]:
    @wraps(call)
    def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return call(self._calls, *args, **kwargs)

    return method


class AsyncClient:
    """Talks to a Threadkeep service from asyncio, with the arguments, calls and errors of `Client`.

    Await a call, and read a listing or a streamed reply with `async for`. One client may be shared by tasks.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float | None = None, retries: int = 2
    ) -> None:
        self._transport = AsyncTransport(Endpoint(url, key, timeout, retries))
        self._calls: Any = _AwaitableCalls(self._transport)

    @property
    def url(self) -> str:
        return self._transport.endpoint.url

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @overload
    async def reply(
        self, scope: str, message: str, *, stream: Literal[False] = False, **options: Unpack[ReplyOptions]
    ) -> Reply: ...

    @overload
    async def reply(
        self, scope: str, message: str, *, stream: Literal[True], **options: Unpack[ReplyOptions]
    ) -> AsyncReplyStream: ...

    # Written out, with the docstring that editors show, because what it returns depends on an argument.
    async def reply(
        self, scope: str, message: str, *, stream: bool = False, **options: Unpack[ReplyOptions]
    ) -> Reply | AsyncReplyStream:
        """Answers a message with the service's model, and stores both unless `store` is false.

        With `stream`, it returns when the first words have come.
        """
        answer: Reply | AsyncReplyStream = await self._calls.reply(scope, message, stream=stream, **options)
        return answer

    request = _awaited(Calls.request)
    append = _awaited(Calls.append)
    recall = _awaited(Calls.recall)
    command = _awaited(Calls.command)
    remember = _awaited(Calls.remember)
    memories = _iterated(Calls.memories)
    memory_history = _awaited(Calls.memory_history)
    changes = _iterated(Calls.changes)
    memory = _awaited(Calls.memory)
    update_memory = _awaited(Calls.update_memory)
    delete_memory = _awaited(Calls.delete_memory)
    find_to_forget = _awaited(Calls.find_to_forget)
    forget = _awaited(Calls.forget)
    messages = _iterated(Calls.messages)
    preview_deletion = _awaited(Calls.preview_deletion)
    delete_message = _awaited(Calls.delete_message)
    threads = _iterated(Calls.threads)
    delete_thread = _awaited(Calls.delete_thread)
    scopes = _iterated(Calls.scopes)
    configure_scope = _awaited(Calls.configure_scope)
    status = _awaited(Calls.status)
    flush = _awaited(Calls.flush)
    erase = _awaited(Calls.erase)
    export = _iterated(Calls.export)
    import_records = _awaited(Calls.import_records)
    estimate_extraction = _awaited(Calls.estimate_extraction)
    rights = _awaited(Calls.rights)
    create_key = _awaited(Calls.create_key)
    keys = _iterated(Calls.keys)
    revoke_key = _awaited(Calls.revoke_key)
    doctor = _awaited(Calls.doctor)
    health = _awaited(Calls.health)
