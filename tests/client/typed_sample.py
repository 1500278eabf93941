"""A user's program, for mypy alone. Under --strict, an `ignore` that is not needed is an error too."""

from collections.abc import AsyncIterator, Iterator
from typing import assert_type

from threadkeep import AsyncClient, AsyncReplyStream, Client, ExportPage, Memory, Recalled, Reply, ReplyStream


def blocking(client: Client) -> None:
    assert_type(client.recall("s", "tea", thread="main"), Recalled)
    assert_type(client.memories(scope="s"), Iterator[Memory])
    assert_type(client.reply("s", "Hi", thread="main"), Reply)
    assert_type(client.reply("s", "Hi", stream=True), ReplyStream)
    client.recall("s", "tea", max_tokens="many")  # type: ignore[arg-type]


async def awaiting() -> None:
    async with AsyncClient() as client:
        assert_type(await client.recall("s", "tea", thread="main"), Recalled)
        assert_type(await client.memory_history("id"), list[Memory])
        assert_type(client.export("s"), AsyncIterator[ExportPage])
        assert_type(await client.reply("s", "Hi"), Reply)
        async with await client.reply("s", "Hi", stream=True) as stream:
            assert_type(stream, AsyncReplyStream)
            assert_type([piece async for piece in stream], list[str])
        await client.remember("s")  # type: ignore[call-arg]
        client.erase("s")  # type: ignore[unused-coroutine]
