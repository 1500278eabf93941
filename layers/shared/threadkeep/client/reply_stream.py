"""A reply that arrives while the model writes it."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from typing import Self

from threadkeep.api.answers import Reply
from threadkeep.client.endpoint import Event, Unreachable


class _Stream:
    _reply: Reply | None = None

    def _text_in(self, event: Event) -> list[str]:
        if event.name == "done":
            self._reply = Reply.model_validate(event.data)
        return [event.data["delta"]] if event.name == "delta" else []

    def _whole(self) -> Reply:
        if self._reply is None:
            raise Unreachable("The answer ended early. Send the message again, with the same `id`.")
        return self._reply


class ReplyStream(_Stream):
    """Iterate for the pieces of text. To stop early, close it or leave its `with`."""

    def __init__(self, events: Generator[Event, None, None]) -> None:
        self._events = events

    def __iter__(self) -> Iterator[str]:
        for event in self._events:
            yield from self._text_in(event)
        self._whole()

    def result(self) -> Reply:
        """Waits for the end, and returns the whole reply."""
        for _ in self:
            pass
        return self._whole()

    def close(self) -> None:
        self._events.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncReplyStream(_Stream):
    """Iterate with `async for`. To stop early, close it, leave its `async with`, or cancel its task."""

    def __init__(self, events: AsyncGenerator[Event, None]) -> None:
        self._events = events

    async def __aiter__(self) -> AsyncIterator[str]:
        async for event in self._events:
            for text in self._text_in(event):
                yield text
        self._whole()

    async def result(self) -> Reply:
        """Waits for the end, and returns the whole reply."""
        async for _ in self:
            pass
        return self._whole()

    async def close(self) -> None:
        await self._events.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
