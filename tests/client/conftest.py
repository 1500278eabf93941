import asyncio
import inspect
from collections.abc import AsyncIterator

import pytest

from threadkeep import AsyncClient, Client


class Awaiting:
    """An `AsyncClient` that a test can call as it calls a `Client`."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def __getattr__(self, name):
        def call(*arguments, **named):
            result = getattr(self._client, name)(*arguments, **named)
            if inspect.iscoroutine(result):
                return self._runner.run(result)
            assert isinstance(result, AsyncIterator)
            return iter(self._runner.run(_collected(result)))

        return call

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


async def _collected(entries):
    return [entry async for entry in entries]


@pytest.fixture(params=["Client", "AsyncClient"])
def connect(request):
    if request.param == "Client":
        yield Client
        return
    with asyncio.Runner() as runner:
        yield lambda *arguments, **named: Awaiting(AsyncClient(*arguments, **named), runner)
