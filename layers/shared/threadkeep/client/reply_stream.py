"""A reply that arrives while the model writes it."""

from collections.abc import Iterator
from typing import Self

from threadkeep.api.answers import Reply
from threadkeep.client.transport import Events, Unreachable


class ReplyStream:
    """Iterate for the pieces of text. To stop early, close it or leave its `with`."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._result: Reply | None = None

    def __iter__(self) -> Iterator[str]:
        for name, data in self._events:
            if name == "delta":
                yield data["delta"]
            elif name == "done":
                self._result = Reply.model_validate(data)
        if self._result is None:
            raise Unreachable("The answer ended early. Send the message again, with the same `id`.")

    def result(self) -> Reply:
        """Waits for the end, and returns the whole reply."""
        for _ in self:
            pass
        assert self._result is not None
        return self._result

    def close(self) -> None:
        self._events.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
