"""`Client`: the calls of calls.py as ordinary methods."""

from collections.abc import Callable, Iterator
from typing import Concatenate, Literal, ParamSpec, Self, TypeVar, Unpack, overload

from threadkeep.api.answers import Reply
from threadkeep.client import calls
from threadkeep.client.endpoint import Endpoint
from threadkeep.client.methods import described_as
from threadkeep.client.reply_stream import ReplyStream
from threadkeep.client.shapes import Call, Listing, Request
from threadkeep.client.transport import Transport

P = ParamSpec("P")
T = TypeVar("T")


def _as_method(define: Callable[P, Call[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        call = define(*args, **kwargs)
        return call.read(self._transport.send(call.request))

    return described_as(define, method)


def _as_iterator(define: Callable[P, Listing[T]]) -> Callable[Concatenate["Client", P], Iterator[T]]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        return _entries(self._transport, define(*args, **kwargs))

    return described_as(define, method, Iterator)


def _as_list(define: Callable[P, Listing[T]]) -> Callable[Concatenate["Client", P], list[T]]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        return list(_entries(self._transport, define(*args, **kwargs)))

    return described_as(define, method, list)


def _entries(transport: Transport, listing: Listing[T]) -> Iterator[T]:
    request: Request | None = listing.first
    while request:
        page = transport.send(request)
        yield from listing.read(page)
        request = listing.after(page)


class Client:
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

    @overload
    def reply(
        self, scope: str, message: str, *, stream: Literal[False] = False, **options: Unpack[calls.ReplyOptions]
    ) -> Reply: ...

    @overload
    def reply(
        self, scope: str, message: str, *, stream: Literal[True], **options: Unpack[calls.ReplyOptions]
    ) -> ReplyStream: ...

    # Written out, with the docstring that editors show, because what it returns depends on an argument.
    def reply(
        self, scope: str, message: str, *, stream: bool = False, **options: Unpack[calls.ReplyOptions]
    ) -> Reply | ReplyStream:
        """Answers a message with the service's model, and stores both unless `store` is false.

        With `stream`, it returns when the first words have come.
        """
        call = calls.reply(scope, message, stream=stream, **options)
        if stream:
            return ReplyStream(self._transport.stream(call.request))
        return call.read(self._transport.send(call.request))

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
