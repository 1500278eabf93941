"""What only `AsyncClient` has to do, and that it keeps up with `Client`."""

import asyncio
import inspect
import json
import subprocess
import sys
from contextlib import asynccontextmanager, nullcontext

import jedi
import pytest

from tests.harness.streams import HeldAnswer
from tests.harness.talk import CLOSED_PORT, SCOPE
from threadkeep import AsyncClient, Client, errors
from threadkeep.client.asynchronous import ReplyOptions
from threadkeep.client.transport import Unreachable

HEALTHY = b'HTTP/1.1 200 OK\r\nContent-Length: 15\r\n\r\n{"status":"ok"}'
FIRST_PIECE = b'HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\nevent: delta\ndata: {"delta": "One"}\n\n'


def public_functions(owner):
    return {name: found for name, found in inspect.getmembers(owner, inspect.isfunction) if name[0] != "_"}


def arguments(method):
    return list(inspect.signature(method).parameters)[1:]


def test_both_clients_have_every_call_and_no_other():
    blocking, awaiting = public_functions(Client), public_functions(AsyncClient)
    assert blocking.keys() == awaiting.keys()
    for name in blocking.keys() - {"close"}:
        assert inspect.getdoc(awaiting[name]) == inspect.getdoc(blocking[name]) is not None, name
        assert name == "reply" or arguments(awaiting[name]) == arguments(blocking[name])
    assert arguments(Client.reply) == ["scope", "message", "stream", *ReplyOptions.__annotations__]


@pytest.mark.parametrize("call", ["reply", "recall", "messages"])
def test_an_editor_shows_a_calls_arguments_and_docstring(call, monkeypatch, tmp_path):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    typed = f"from threadkeep import Client\nClient().{call}("
    shown = jedi.Script(typed, environment=jedi.InterpreterEnvironment()).get_signatures()[0]
    assert [parameter.name for parameter in shown.params] == arguments(getattr(Client, call))
    assert shown.docstring(raw=True) == inspect.getdoc(getattr(Client, call))


def test_the_blocking_client_loads_nothing_of_the_async_one():
    program = "import sys; from threadkeep import Client, Reply, ReplyStream; assert 'httpx2' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_misspelled_option_of_a_reply_is_refused_before_it_is_sent():
    with pytest.raises(TypeError, match="thraed"):
        Client(CLOSED_PORT, "key").reply(SCOPE, "Hi", thraed="main")


@asynccontextmanager
async def served_by(handle, scheme="http", **options):
    """The server shares the client's event loop, so a client that blocked it would get no answer."""

    async def connected(reader, writer):
        try:
            await handle(reader, writer)
        finally:
            writer.close()

    server = await asyncio.start_server(connected, "127.0.0.1", 0)
    url = f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    async with asyncio.timeout(60), server, AsyncClient(url, "key", **options) as client:
        yield client


def test_calls_run_side_by_side_up_to_a_limit_and_share_their_connections(monkeypatch):
    monkeypatch.setattr("threadkeep.client.async_transport.CALLS_AT_ONCE", 5)
    connections, together = [], asyncio.Barrier(5)

    async def answer_five_at_once(reader, writer):
        connections.append(writer)
        while await reader.read(10_000):
            await together.wait()
            writer.write(HEALTHY)

    async def run():
        async with served_by(answer_five_at_once) as client:
            return await asyncio.gather(*(client.health() for _ in range(20)))

    assert len(asyncio.run(run())) == 20 and len(connections) == 5


def test_a_connection_that_the_service_has_closed_is_not_used_again():
    async def answer_once(reader, writer):
        await reader.read(10_000)
        writer.write(HEALTHY)
        writer.write_eof()
        assert not await reader.read()

    async def run():
        async with served_by(answer_once, retries=0) as client:
            await client.health()
            await asyncio.sleep(0.01)  # The end of the connection is waiting already; the loop needs a turn to see it.
            return await client.health()

    assert asyncio.run(run()).status == "ok"


def test_a_client_serves_one_event_loop_after_another(service):
    client = AsyncClient(service.url, service.key, retries=0)
    assert [asyncio.run(client.health()).status for _ in range(2)] == ["ok", "ok"]


@pytest.mark.parametrize("moment", ["before the answer", "between pieces", "while the caller is busy"])
def test_cancelling_hangs_up(moment):
    reached, hung_up, streams = asyncio.Event(), asyncio.Event(), []

    async def stall(reader, writer):
        await reader.read(10_000)
        if moment == "before the answer":
            reached.set()
        else:
            writer.write(FIRST_PIECE)
        await reader.read()
        hung_up.set()

    async def read(client):
        streams.append(stream := await client.reply(SCOPE, "Hi", stream=True))  # Or collecting it would close it.
        is_busy = moment == "while the caller is busy"
        async with stream if is_busy else nullcontext():
            async for _ in stream:
                reached.set()
                if is_busy:
                    await asyncio.Future()

    async def run():
        async with served_by(stall) as client:
            reading = asyncio.create_task(read(client))
            await reached.wait()
            reading.cancel()
            await hung_up.wait()
            assert reading.cancelled()

    asyncio.run(run())


@pytest.mark.parametrize(
    ("ending", "kind", "words"),
    [
        (b"", Unreachable, "ended early"),
        (b"event: delta\ndata: {\n\n", Unreachable, "broke off"),
        (b'event: error\ndata: {"error": {"code": "model_failed", "message": "No."}}\n\n', errors.ModelFailed, "No."),
    ],
)
def test_a_stream_that_fails_gives_its_pieces_and_then_raises(ending, kind, words):
    async def fail(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        assert json.loads(await reader.read(10_000))["stream"]
        writer.write(FIRST_PIECE + ending)

    async def run():
        async with served_by(fail) as client:
            async for piece in await client.reply(SCOPE, "Hi", stream=True):
                pieces.append(piece)

    pieces = []
    with pytest.raises(kind, match=words):
        asyncio.run(run())
    assert pieces == ["One"]


def test_a_server_that_does_not_speak_tls_is_sent_nothing():
    async def answer_plainly(reader, writer):
        await reader.read(10_000)
        writer.write(HEALTHY)

    async def run():
        async with served_by(answer_plainly, "https", retries=0) as client:
            await client.health()

    with pytest.raises(Unreachable, match="TLS") as failed:
        asyncio.run(run())
    assert not failed.value.sent


def test_a_proxy_is_used_unless_the_service_is_on_this_machine(monkeypatch):
    asked = []

    async def answer(reader, writer):
        asked.append((await reader.read(10_000)).split()[1])
        writer.write(HEALTHY)

    async def run():
        async with served_by(answer) as local:
            monkeypatch.setenv("http_proxy", local.url)
            monkeypatch.setenv("no_proxy", "example.invalid")
            async with AsyncClient("http://memory.invalid", "key") as remote:
                await remote.health()
            await local.health()

    asyncio.run(run())
    assert asked == [b"http://memory.invalid/health", b"/health"]


def test_a_reply_arrives_while_the_model_writes_it(service):
    held = HeldAnswer("Try ", "crêpes.")
    service.model.chat.then(held.stream)

    async def run():
        async with AsyncClient(service.stream_url, service.key) as client:
            with pytest.raises(errors.InvalidInput, match="scope"):
                await client.reply("", "Hi", stream=True)
            async with await client.reply(SCOPE, "What should I cook?", stream=True) as stream:
                first = await anext(aiter(stream))
                held.go_on()
                return first, await stream.result()

    first, whole = asyncio.run(run())
    assert (first.strip(), whole.reply, whole.stored) == ("Try", "Try crêpes.", True)
