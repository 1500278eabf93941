"""Walks every route and tool with someone else's ids and cursors."""

import itertools
import re
from dataclasses import dataclass

import psycopg
import pytest

from tests.harness.holders import Holder, call_tool
from tests.harness.talk import history, memories, note, ok, recall, say, store, teach, texts
from tests.safety import probes
from threadkeep.domain.conversation import Scope

HELD = 77  # A count that only they have.
# Their words, or their counts.
THEIRS = re.compile(rf'zebra|"(messages|held)": ?({HELD}|8\d)\b', re.IGNORECASE)


@dataclass
class Victim:
    scope: str
    memory: str
    message: str
    cursors: dict
    records: list


def settle(service, scope):
    service.drain()
    teach(service, {"content": "My animals are zebras.", "id": "m1"}, "Keeps zebras.", scope=scope)
    pinned = note(service, "Of my animals, the zebra bites.", scope=scope, pinned=True)
    store(service, "The zebra sleeps.", scope=scope, thread="zebra talk")
    old = [
        {"type": "message", "scope": scope, "id": f"old{n}", "role": "user", "content": "zebra"} for n in range(HELD)
    ]
    ok(service.post("/v1/import", version=1, records=old))
    say(service, "Are zebras animals?", scope=scope)
    service.drain()
    say(service, "Forget: my animals", scope=scope)
    note(service, "Comes first in a list of scopes.", scope="!")
    paths = {
        "/v1/memories": scope,
        "/v1/changes": scope,
        "/v1/messages": scope,
        "/v1/threads": scope,
        "/v1/export": scope,
        "/v1/scopes": None,
    }
    cursors = {path: ok(service.get(path, scope=name, limit=1))["cursor"] for path, name in paths.items()}
    assert all(cursors.values())
    planted = {"type": "memory", "scope": scope, "id": pinned["id"], "kind": "note", "text": "Overwritten."}
    records = [
        planted | {"sources": [{"id": "m1"}]},
        planted | {"status": "replaced", "text": "Replaced.", "replaced_by": pinned["id"]},
        {"type": "message", "scope": scope, "id": "planted", "role": "user", "content": "Planted."},
    ]
    recall(service, "warm the cache", scope=scope, thread="main")
    return Victim(scope, pinned["id"], "m1", cursors, records)


@pytest.fixture
def state_of(service):
    """Reads every row of their scope, and its cache entry."""
    own = "(select id from scopes where digest = %(digest)s)"
    tables = service.sql(
        "select attrelid::regclass from pg_attribute, pg_class c where attname = 'scope_id' "
        "and c.oid = attrelid and relkind = 'r'"
    )
    parts = [f"select t::text from {table['attrelid']} t where scope_id = {own}" for table in tables]
    parts += [f"select s::text from scopes s where id = {own}"]
    parts += [f"select o::text from offers o join threads t on t.id = thread_id where scope_id = {own}"]

    def state_of(them):
        digest = Scope("default", them.scope).digest
        rows = connection.execute(" union all ".join(parts), {"digest": digest}).fetchall()
        return sorted(rows), [service.redis.hgetall(key) for key in service.redis.keys(f"*{digest.hex()}")]

    with psycopg.connect(service.database_url, autocommit=True, options="-c search_path=threadkeep") as connection:
        yield state_of


def reach(service, state_of, probe, caller, scope, them):
    """Whether the probe's calls read or changed their memory."""
    before = state_of(them)
    asked = [service.model.chat.requests, service.model.responses.requests]
    for requests in asked:
        requests.clear()
    answers = probe(caller, scope, them)
    for answer in answers:  # A probe that is turned away for its form proves nothing.
        assert answer.status not in (400, 401, 422, 500) and "invalid_input" not in answer.text, answer.text
    seen = "\n".join(answer.text for answer in answers) + str(asked)
    return THEIRS.search(seen) or state_of(them) != before


def test_every_route_and_tool_has_a_probe(service):
    paths = ok(service.get("/openapi.json"))["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    unscoped = probes.OPEN | probes.ROOT_ONLY | probes.NO_STORED_DATA
    webhooks = {route for route in routes if " /webhooks/" in route}
    assert routes - webhooks == {*probes.ROUTES, *unscoped, "POST /mcp"}
    tools = ok(service.post("/mcp", jsonrpc="2.0", id=1, method="tools/list"))["result"]["tools"]
    assert {tool["name"] for tool in tools} == set(probes.TOOLS)

    holder = Holder(service)
    for method, path in map(str.split, probes.ROOT_ONLY):
        assert holder.request(method, path.replace("{id}", holder.id), json={}).status == 403
    for method, path in map(str.split, webhooks):  # Only a platform's signature opens these.
        assert service.request(method, path, json={}).status in (401, 403)


def test_every_probe_reaches_the_memory_when_its_key_may(service, state_of):
    them = None
    for number, (name, probe) in enumerate(probes.PROBES.items()):
        them = them or settle(service, f"kim{number}")
        before = state_of(them)
        assert reach(service, state_of, probe, Holder(service, scope=them.scope), them.scope, them), name
        if state_of(them) != before:
            them = None


# Their scope, the intruder's key, and the intruder's own scope.
INTRUDERS = {
    "another tenant": ("kim", {"tenant": "acme"}, "kim"),
    "a shorter name": ("kim2", {"scope": "kim"}, "kim"),
    "a prefix of wildcards": ("kim:a", {"prefix": "k_%"}, "k_%*"),
}
WALKS = [
    *itertools.product(["another tenant", "a shorter name"], ["warm", "cold", "serving alone"]),
    ("a prefix of wildcards", "warm"),
]


@pytest.mark.parametrize(("who", "cache"), WALKS)
def test_no_route_or_tool_reaches_another_tenant_or_scope(service, state_of, database, who, cache):
    their_scope, key, own_scope = INTRUDERS[who]
    them, intruder = settle(service, their_scope), Holder(service, **key)
    say(intruder, "I have no animals.", scope=own_scope)
    assert "zebra" in str(state_of(them)[1])
    if cache == "serving alone":
        database.refuse()
        assert "zebra" in str(recall(service, "animals", scope=their_scope, thread="main"))
    for name, probe in probes.PROBES.items():
        for scope in {own_scope, their_scope}:
            if cache == "cold":
                service.redis.flushall()
            assert not reach(service, state_of, probe, intruder, scope, them), (name, scope)

    database.heal()
    before = state_of(them)
    service.drain(hidden=True)  # What the intruder left on the queue.
    assert state_of(them) == before
    assert "zebra" not in str(service.model.extract_requests[1:])
    assert [
        key for key in service.redis.scan_iter() if not re.fullmatch("threadkeep:[0-9a-f]+(:key)?:[0-9a-f]{64}", key)
    ] == []


def test_a_read_only_key_reads_and_changes_nothing(service, state_of):
    them, reader = settle(service, "kim"), Holder(service, read_only=True)
    before = state_of(them)
    for name, probe in probes.PROBES.items():
        answers = probe(reader, them.scope, them)
        assert state_of(them) == before, name
        if name.startswith("GET") or name in ("recall", "list_memories", "POST /v1/recall", "POST /v1/forget"):
            assert THEIRS.search("".join(answer.text for answer in answers)), name
    assert service.queued() == []


NEAR_NAMES = [
    *("kim", "kim2", "kim:2", "kim:", "ki%", "ki_", "ki*", "%", "_", "*", "Kim", "kim ", " kim"),
    *("kim,2", "kim,kim2", "kim+2", "kim 2", "kim%32", "kim&scope=kim2", "kim\\", "kim/../kim2", 'kim"', "null"),
    *("k\u00edm", "ki\u0301m", "\uff4bim", "kim\u200b"),
]


def test_scopes_with_near_names_never_meet(service):
    for number, scope in enumerate(NEAR_NAMES):
        note(service, f"Secret {number} here.", scope=scope)
        say(service, f"Secret {number} here.", scope=scope, id="same")
    for number, scope in enumerate(NEAR_NAMES):
        seen = [
            recall(service, "Secret here", scope=scope, thread="main"),
            memories(service, scope),
            history(service, scope),
            ok(service.get("/v1/export", scope=scope)),
        ]
        if scope.isascii() and scope == scope.strip():  # All that a header can carry.
            seen.append(call_tool(service, "list_memories", headers={"X-Threadkeep-Scope": scope}).text)
        assert [set(re.findall(r"Secret (\d+)", str(part))) for part in seen] == [{str(number)}] * len(seen), scope
        listed = {entry["scope"] for entry in ok(service.get("/v1/scopes", prefix=scope))["scopes"]}
        assert listed == {name for name in NEAR_NAMES if name.startswith(scope)}
    for number, scope in enumerate(NEAR_NAMES):
        assert texts(service, scope) == [f"Secret {number} here."]
        assert ok(service.post("/v1/erase", scope=scope))["memories"] == 1


def test_a_tenants_name_never_runs_into_a_scopes(service):
    places = [("a", "b:c"), ("a:b", "c"), ("a", "bc"), ("ab", "c"), ('a", "b', "c"), ("a", 'b", "c')]
    for number, (tenant, scope) in enumerate(places):
        holder = Holder(service, tenant=tenant)
        note(holder, f"Secret {number}.", scope=scope)
        assert texts(holder, scope) == [f"Secret {number}."]
