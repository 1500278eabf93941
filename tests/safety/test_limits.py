import json

import pytest

from tests.harness.holders import Holder
from tests.harness.talk import SCOPE, flush, history, last_prompt, note, ok, recall, say, status, store
from threadkeep.edge import http
from threadkeep.edge.auth.rate_limit import RateLimit
from threadkeep.runtime import variables

USER = {"role": "user", "content": "Hello"}


def body_routes(service):
    paths = ok(service.get("/openapi.json"))["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if "requestBody" in paths[path][method]]
    return [(method.upper(), path.replace("{id}", "1")) for method, path in routes if not path.startswith("/webhooks")]


def nested(levels):
    return '{"a":' * (levels - 1) + "[]" + "}" * (levels - 1)


@pytest.mark.parametrize(
    ("body", "code", "said"),
    [
        (" " * 4_000_001, 413, "over 4,000,000 bytes"),
        (nested(65), 422, "over 64 levels"),
        (nested(50_000), 422, "over 64 levels"),
        (json.dumps({"messages": [0] * 100_000}), 413, "over 100,000 values"),
        ('{"max_tokens": NaN}', 422, "NaN is not JSON"),
        ('{"max_tokens": ' + "9" * 5000 + "}", 422, "number that is too long"),
    ],
    ids=["size", "depth", "great depth", "values", "NaN", "digits"],
)
def test_every_route_refuses_a_body_past_a_limit_before_any_work(service, routines, body, code, said):
    routes = body_routes(service)
    assert len(routes) >= 11
    for method, path in routes:
        answer = service.request(method, path, body=body)
        assert said in answer.json["error"]["message"], (path, answer.text)
        assert answer.status == code or (path, answer.status) == ("/mcp", 400)  # JSON-RPC's parse error.
    assert routines == []


def test_a_body_at_the_limits_is_taken(service):
    body = json.dumps({"user": SCOPE, "messages": [USER], "metadata": json.loads(nested(63))})
    ok(service.request("POST", "/v1/chat/completions", body=body.ljust(4_000_000)))
    assert store(service, *["Hello"] * 500)["stored"] == 500


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("/v1/turns", {"messages": [USER] * 501}, "messages"),
        ("/v1/turns", {"messages": [USER | {"content": "é" * 128_001}]}, "messages.0.content"),
        ("/v1/recall", {"query": "x" * 256_001}, "query"),
        ("/v1/forget", {"query": "x" * 256_001}, "query"),
        ("/v1/commands", {"message": "x" * 256_001}, "message"),
    ],
    ids=["batch", "message", "recall", "forget", "command"],
)
def test_a_field_past_its_limit_is_named(service, routines, path, body, named):
    answer = service.post(path, scope=SCOPE, **body)
    assert answer.status == 422 and answer.json["error"]["message"].startswith(f"{named}: ")
    assert routines == []


@pytest.mark.parametrize("unit", ["The ferry {} left late. ", "x{}", "漢字{}", "\x01{}"], ids=ascii)
def test_a_huge_message_stays_whole_and_overflows_no_model(service, unit):
    huge = "".join(unit.format(n) for n in range(60_000)).encode()[:256_000].decode(errors="ignore")
    service.model.embeddings.always(lambda asked: [[1.0] + [0.5] * 383] * len(asked["input"]))
    for _ in range(2):
        assert say(service, huge)["degraded"] == []
        assert sum(len(message["content"].encode()) for message in last_prompt(service)) < 4 * 30_000 + 1000
    assert recall(service, huge, thread="main")["degraded"] == []
    flush(service)
    assert history(service)[-2]["content"] == huge
    assert status(service) | {"unextracted": 0, "unembedded": 0} == status(service)
    # At worst a byte is a token, and OpenAI's embedders take 8,192.
    assert max(len(text.encode()) for asked in service.model.embedding_requests for text in asked["input"]) <= 8192
    assert max(len(asked["messages"][-1]["content"]) for asked in service.model.extract_requests) < 30_000


def test_an_answer_too_large_for_lambda_is_a_clear_refusal(service, monkeypatch):
    monkeypatch.setattr(http, "MAX_ANSWER_BYTES", 6000)
    for n in range(4):
        note(service, f"{n} " + "x" * 1900)
    answer = service.get("/v1/memories", scope=SCOPE)
    assert answer.status == 413 and answer.json["error"]["message"].startswith("limit: ")
    ok(service.get("/v1/memories", scope=SCOPE, limit=2))


def test_a_key_over_its_rate_is_told_when_to_come_back_and_slows_no_other(service, clock, routines):
    service.configure(THREADKEEP_RATE_LIMIT=6)
    busy, quiet = Holder(service), Holder(service)
    assert [busy.get("/v1/scopes").status for _ in range(6)] == [200] * 6
    routines.clear()
    for _ in range(3):
        answer = busy.post("/v1/turns", scope=SCOPE, messages=[USER])
        assert (answer.status, answer.json["error"]["code"], answer.headers["Retry-After"]) == (
            429,
            "rate_limited",
            "10",
        )
    assert routines == []
    ok(quiet.get("/v1/scopes"))
    clock.now += 10
    assert [busy.get("/v1/scopes").status for _ in range(2)] == [200, 429]
    clock.now += 3600
    assert [busy.get("/v1/scopes").status for _ in range(7)] == [200] * 6 + [429]


def test_the_root_key_is_limited_too_unless_the_limit_is_0(service, clock):
    service.configure(THREADKEEP_RATE_LIMIT=1)
    assert [service.get("/v1/scopes").status for _ in range(2)] == [200, 429]
    service.configure(THREADKEEP_RATE_LIMIT=0)
    assert [service.get("/v1/scopes").status for _ in range(2)] == [200, 200]


def test_the_default_rate_lets_a_bulk_import_through(clock):
    limit = RateLimit(variables.RATE_LIMIT.default)
    for _ in range(300):
        clock.now += 1
        for _ in range(900):
            limit.count("importer")
    assert limit._spent["importer"][0] == 900
