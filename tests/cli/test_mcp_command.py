"""`threadkeep mcp`, as the process that a desktop client starts."""

import asyncio
import json
import subprocess
import threading

import pytest
from mcp import Client, StdioServerParameters

from tests.harness.dev import THREADKEEP, clean_environment
from tests.harness.talk import CLOSED_PORT, SCOPE, texts
from threadkeep_local.loopback import LoopbackServer, Response, json_response

NOTE = "Trinkt Grüntee aus 静岡 🍵"


def rpc(id, method="ping", **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id})


def lines(*messages):
    return b"".join((each if isinstance(each, bytes) else json.dumps(each).encode()) + b"\n" for each in messages)


def start(url, key="key", **variables):
    environment = clean_environment(THREADKEEP_URL=url, THREADKEEP_API_KEY=key, **variables)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*THREADKEEP, "mcp"], env=environment, **pipes)


def finish(process, *messages):
    """Sends the last messages, and returns the remaining answers and the standard error."""
    output, log = process.communicate(lines(*messages), timeout=120)
    assert process.returncode == 0, log
    return [json.loads(line) for line in output.splitlines()], log.decode()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_uses_the_services_tools_in_any_locale(service, mode):
    settings = {"THREADKEEP_URL": f"{service.url}/mcp", "THREADKEEP_API_KEY": service.key}
    bare = {"PATH": "/nowhere", "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    command, *arguments = [*THREADKEEP, "mcp", "--scope", SCOPE]

    async def run():
        async with Client(
            StdioServerParameters(command=command, args=arguments, env=settings | bare), mode=mode
        ) as mcp:
            tools = (await mcp.list_tools()).tools
            assert {tool.name for tool in tools} == {"recall", "remember", "list_memories", "forget"}
            assert not any("scope" in tool.input_schema["properties"] for tool in tools)
            await mcp.call_tool("remember", {"text": NOTE})
            assert NOTE in (await mcp.call_tool("recall", {"query": "Grüntee"})).structured_content["context"]
            assert (await mcp.call_tool("remember", {"scope": "user:43", "text": "Planted"})).is_error

    asyncio.run(run())
    assert texts(service) == [NOTE]


def test_every_request_is_answered_before_the_end_and_no_notification_is(service):
    answers, log = finish(
        start(service.url, service.key),
        rpc(None, "notifications/initialized"),
        b"",
        b"not \xff JSON",
        rpc(0, "tools/list"),
        rpc("unknown", "prompts/list"),
        rpc("new", _meta={"io.modelcontextprotocol/protocolVersion": "2999-01-01"}),
        [rpc(1), rpc(None), rpc(2)],
    )
    (batch,) = [answer for answer in answers if isinstance(answer, list)]
    by_id = {answer["id"]: answer for answer in answers if answer is not batch}
    codes = {id: answer.get("error", {}).get("code") for id, answer in by_id.items()}
    assert codes == {None: -32700, 0: None, "unknown": -32601, "new": -32022}
    assert (len(answers), [answer["id"] for answer in batch], log) == (5, [1, 2], "")
    assert "scope" in by_id[0]["result"]["tools"][0]["inputSchema"]["required"]


def test_a_slow_call_holds_up_no_other_and_a_cancelled_one_is_not_waited_for():
    ended, go_on = threading.Event(), threading.Event()

    def serve(request):
        id = json.loads(request.body)["id"]
        if wait := {"slow": go_on, "cancelled": ended}.get(id):
            wait.wait(120)
        return json_response(200, {"jsonrpc": "2.0", "id": id, "result": request.headers["x-threadkeep-scope"]})

    with LoopbackServer(serve) as server:
        process = start(server.url, THREADKEEP_SCOPE=SCOPE)
        cancel = rpc(None, "notifications/cancelled", requestId="cancelled")
        process.stdin.write(lines(rpc("slow"), rpc("cancelled"), cancel, rpc("quick")))
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["id"] == "quick"
        go_on.set()
        assert finish(process)[0] == [{"jsonrpc": "2.0", "id": "slow", "result": SCOPE}]
        ended.set()


def test_a_service_that_is_down_or_refuses_the_key_is_named_in_each_answer(service):
    with LoopbackServer(lambda _: Response(200, b"<html>")) as website:
        for url, words in [
            (CLOSED_PORT, f"{CLOSED_PORT} cannot be reached"),
            (service.url, "refused the key. Check THREADKEEP_API_KEY"),
            (website.url, "not as Threadkeep does"),
        ]:
            answers, log = finish(start(url, "wrong-key"), rpc(1, "initialize"), rpc(None), rpc(2, "tools/call"))
            assert sorted(answer["id"] for answer in answers) == [1, 2]
            assert all(words in answer["error"]["message"] for answer in answers)
            assert words in log and "wrong-key" not in log


@pytest.mark.parametrize("scope", ["", " user:42", "usér"])
def test_a_scope_that_a_header_cannot_carry_is_refused_at_the_start(offline, monkeypatch, scope):
    for name, value in {"URL": CLOSED_PORT, "API_KEY": "key", "SCOPE": scope}.items():
        monkeypatch.setenv(f"THREADKEEP_{name}", value)
    refused = offline("mcp", code=1)
    assert refused.stdout == "" and refused.stderr.startswith("scope: ")
