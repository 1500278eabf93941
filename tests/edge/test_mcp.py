import asyncio
import json

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, KNOWN_PROTOCOL_VERSIONS, LATEST_PROTOCOL_VERSION

from tests.harness.talk import SCOPE, history, note, ok, store, texts


def session(service, steps, *, key=None, mode="auto", headers=None):
    """Runs `steps` with the official client, which checks each result against its tool's schema."""

    async def run():
        sent = {"Authorization": f"Bearer {key or service.key}"} | (headers or {})
        async with (
            httpx2.AsyncClient(headers=sent, timeout=30) as http,
            Client(streamable_http_client(f"{service.url}/mcp", http_client=http), mode=mode) as client,
        ):
            return await steps(client)

    return asyncio.run(run())


def call(service, tool, arguments, **connection):
    return session(service, lambda client: client.call_tool(tool, arguments), **connection)


def error_of(result):
    assert result.is_error
    return json.loads(result.content[0].text)["error"]


def offered(service, **connection):
    return {tool.name: tool for tool in session(service, lambda client: client.list_tools(), **connection).tools}


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def test_recall_gives_the_whole_profile_unless_it_is_given_a_limit(service):
    wishes = ["Keep every answer in Dutch", *(f"Shelf {n} holds {'spare cables, ' * 120}" for n in range(3))]
    for wish in wishes:
        note(service, wish)
    asked = {"scope": SCOPE, "query": "Who composed the Four Seasons?"}
    whole = call(service, "recall", asked).structured_content["context"]
    assert "Dutch" in whole and whole.count("Shelf") == 3
    limited = call(service, "recall", asked | {"max_tokens": 50}).structured_content["context"]
    assert "Dutch" in limited and len(limited) <= 200


@pytest.mark.parametrize("revision", KNOWN_PROTOCOL_VERSIONS)
def test_every_revision_can_remember_recall_list_and_forget(service, monkeypatch, revision):
    if revision != LATEST_PROTOCOL_VERSION:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", revision)

    async def steps(client):
        async def use(tool, **arguments):
            result = await client.call_tool(tool, {"scope": SCOPE} | arguments)
            assert not result.is_error, result.content
            return json.loads(result.content[0].text)

        assert client.protocol_version == revision
        assert {t.name for t in (await client.list_tools()).tools} == {"recall", "remember", "list_memories", "forget"}
        saved = await use("remember", text="Staging is read-only on Fridays")
        assert "read-only on Fridays" in (await use("recall", query="Can I write to staging on Friday?"))["context"]
        assert (await use("list_memories"))["memories"] == [saved]
        assert (await use("forget", ids=[saved["id"]]))["deleted"] == 1
        assert (await use("list_memories"))["memories"] == []

    session(service, steps, mode="legacy" if revision in HANDSHAKE_PROTOCOL_VERSIONS else "auto")


def test_forget_deletes_only_what_is_picked_by_id(service):
    kept = note(service, "The staging database is in Dublin")
    other = note(service, "Staging is slow", scope="user:7")
    store(service, {"id": "m1", "content": "Staging is down again"})
    found = call(service, "forget", {"scope": SCOPE, "query": "staging"}).structured_content
    assert found["deleted"] == 0 and {item["id"] for item in found["candidates"]} == {kept["id"], "m1"}
    for vague in ({}, {"ids": []}, {"query": "staging", "ids": ["m1"]}):
        assert error_of(call(service, "forget", {"scope": SCOPE} | vague))["message"].startswith("ids: ")
    assert call(service, "forget", {"scope": SCOPE, "ids": ["m1", other["id"]]}).structured_content["deleted"] == 1
    assert (history(service), texts(service), texts(service, "user:7")) == ([], [kept["text"]], [other["text"]])


def test_a_read_only_key_is_offered_no_writes_and_can_make_none(service):
    saved = note(service, "Likes tea")
    key = ok(service.post("/v1/keys", read_only=True))["key"]
    assert offered(service, key=key).keys() == {"recall", "list_memories"}
    for tool, arguments in (("remember", {"text": "Likes coffee"}), ("forget", {"ids": [saved["id"]]})):
        assert error_of(call(service, tool, {"scope": SCOPE} | arguments, key=key))["code"] == "forbidden"
    assert texts(service) == ["Likes tea"]


@pytest.mark.parametrize("held_by", ["key", "header"])
def test_a_connection_held_to_a_scope_needs_no_scope_and_reaches_no_other(service, held_by):
    other = note(service, "Likes coffee", scope="user:7", pinned=True)
    key = ok(service.post("/v1/keys", scope=SCOPE))["key"]
    held = {"key": key} if held_by == "key" else {"headers": {"X-Threadkeep-Scope": SCOPE}}
    assert "scope" not in offered(service, **held)["remember"].input_schema["properties"]
    assert not call(service, "remember", {"text": "Likes tea"}, **held).is_error
    assert texts(service) == ["Likes tea"]
    for tool, arguments in (
        ("recall", {"scope": "user:7", "query": "coffee"}),
        ("recall", {"also": ["user:7"], "query": "coffee"}),
        ("remember", {"scope": "user:7", "text": "Likes tea"}),
        ("list_memories", {"scope": "user:7"}),
        ("forget", {"scope": "user:7", "ids": [other["id"]]}),
    ):
        assert error_of(call(service, tool, arguments, **held))["code"] == "forbidden"


def test_another_tenant_sees_nothing(service):
    note(service, "Likes tea")
    key = ok(service.post("/v1/keys", tenant="other"))["key"]
    assert call(service, "list_memories", {"scope": SCOPE}, key=key).structured_content["memories"] == []


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ({"text": "Likes tea"}, "scope: is required"),
        ({"scope": SCOPE, "text": "Likes tea", "pin": True}, "pin: is not a field"),
        ({"scope": SCOPE, "text": "The token is ghp_" + "a1B2c3" * 6}, "text: it holds a password"),
    ],
)
def test_a_wrong_call_tells_the_model_the_mend(service, arguments, start):
    assert error_of(call(service, "remember", arguments))["message"].startswith(start)
    assert not texts(service)


def test_an_unknown_tool_is_a_protocol_error(service):
    async def steps(client):
        with pytest.raises(MCPError, match="no such tool"):
            await client.call_tool("erase", {})

    session(service, steps)


def test_a_call_needs_a_key_and_no_initialize(service):
    message = rpc("tools/call", name="remember", arguments={"scope": SCOPE, "text": "Likes tea"})
    assert service.request("POST", "/mcp", json=message, key=None).status == 401
    answer = service.request("POST", "/mcp", json=message)
    assert ok(answer)["result"]["structuredContent"]["text"] == "Likes tea"
    assert "mcp-session-id" not in answer.headers


def test_notifications_get_no_answer_alone_or_in_a_batch(service):
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert ok(service.request("POST", "/mcp", json=notification), 202) is None
    batch = service.request("POST", "/mcp", json=[notification, rpc("ping")])
    assert ok(batch) == [{"jsonrpc": "2.0", "id": 1, "result": {}}]


@pytest.mark.parametrize(
    ("body", "headers", "status", "code"),
    [
        ("{", {}, 400, -32700),
        ("[]", {}, 400, -32600),
        (json.dumps({"jsonrpc": "2.0", "method": "ping", "params": []}), {}, 400, -32600),
        (json.dumps(rpc("ping") | {"id": True}), {}, 400, -32600),
        (json.dumps(rpc("ping") | {"params": []}), {}, 400, -32602),
        (json.dumps(rpc("prompts/list")), {}, 200, -32601),
        (json.dumps(rpc("prompts/list")), {"MCP-Protocol-Version": "2026-07-28"}, 404, -32601),
        (json.dumps(rpc("ping")), {"MCP-Protocol-Version": "2099-01-01"}, 400, -32022),
        (json.dumps(rpc("tools/call", name="forget")), {"Mcp-Name": "recall"}, 400, -32020),
    ],
)
def test_a_bad_message_gets_json_rpcs_own_error(service, body, headers, status, code):
    assert ok(service.request("POST", "/mcp", body=body, headers=headers), status)["error"]["code"] == code


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_there_is_no_stream_and_no_session(service, method):
    answer = service.request(method, "/mcp")
    assert (answer.status, answer.headers["allow"]) == (405, "POST")
