import pytest

from tests.harness.talk import SCOPE, ok

USER = {"role": "user", "content": "Hello"}


def test_every_route_but_the_open_ones_needs_the_key(service):
    paths = ok(service.request("GET", "/openapi.json", key=None))["paths"]
    guarded = [(method.upper(), path) for path in paths for method in paths[path] if path.startswith(("/v1", "/mcp"))]
    assert len(guarded) >= 17
    for method, path in guarded:
        for key in (None, "wrong", service.key[:-1]):
            answer = service.request(method, path.replace("{id}", "1"), json={}, key=key)
            assert (answer.status, answer.json["error"]["code"]) == (401, "unauthorized"), (method, path)
    assert ok(service.request("GET", "/health", key=None)) == {"status": "ok"}


def test_there_is_no_open_mode(service):
    service.configure(THREADKEEP_API_KEY=None)
    answer = service.get("/v1/status")
    assert answer.status == 500 and "THREADKEEP_API_KEY" in answer.json["error"]["message"]


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("/v1/reply", {"message": "Hi"}, "scope: is required"),
        ("/v1/reply", {"scope": SCOPE, "message": "Hi", "scpoe": "x"}, "scpoe: is not a field"),
        ("/v1/reply", {"scope": SCOPE, "message": " \n"}, "message: is blank"),
        ("/v1/reply", {"scope": "", "message": "Hi"}, "scope: is empty"),
        ("/v1/reply", {"scope": "s" * 201, "message": "Hi"}, "scope: "),
        ("/v1/reply", {"scope": "a\x00", "message": "Hi"}, "scope: holds a NUL"),
        ("/v1/reply", {"scope": 42, "message": "Hi"}, "scope: "),
        ("/v1/reply", {"scope": SCOPE, "message": "x" * 256_001}, "message: is over"),
        ("/v1/reply", {"scope": SCOPE, "message": "Hi", "timezone": "Mars/Base"}, "timezone: is not a time zone"),
        ("/v1/reply", {"scope": SCOPE, "message": "Hi", "timezone": "../etc"}, "timezone: is not a time zone"),
        ("/v1/reply", {"scope": SCOPE, "message": "Hi", "also": list("abcde")}, "also: "),
        ("/v1/turns", {"scope": SCOPE, "messages": [USER, USER | {"role": "robot"}]}, "messages.1.role: "),
        ("/v1/turns", {"scope": SCOPE, "messages": [USER | {"created_at": "01/02/2024"}]}, "created_at: is not an ISO"),
        ("/v1/turns", {"scope": SCOPE, "messages": [USER] * 501}, "messages: "),
        ("/v1/turns", {"scope": SCOPE, "messages": [USER], "learn": "no"}, "learn: "),
        ("/v1/recall", {"scope": SCOPE, "query": "x", "max_tokens": 0}, "max_tokens: "),
        ("/v1/memories", {"scope": SCOPE, "text": "x" * 2001}, "text: "),
        ("/v1/erase", {}, "scope: is required"),
        ("/v1/erase", [SCOPE], "body: "),
    ],
    ids=lambda value: str(value)[:40].replace("\x00", ""),
)
def test_bad_input_names_its_field_and_stores_nothing(service, path, body, named):
    answer = service.request("POST", path, json=body)
    assert answer.status == 422 and named in answer.json["error"]["message"], answer.text
    assert service.sql("select 1 from scopes") == []


@pytest.mark.parametrize(
    ("path", "query", "named"),
    [
        ("/v1/status", {"scpoe": SCOPE}, "scpoe: is not a field"),
        ("/v1/status", {"scope": ""}, "scope: is empty"),
        ("/v1/memories", {}, "scope: is required"),
        ("/v1/memories", {"scope": SCOPE, "limit": "0"}, "limit: "),
        ("/v1/messages", {"scope": SCOPE, "cursor": "nonsense"}, "cursor: "),
        ("/v1/scopes", {"cursor": "MTIz"}, "cursor: "),
    ],
)
def test_a_bad_query_names_its_field(service, path, query, named):
    answer = service.get(path, **query)
    assert answer.status == 422 and answer.json["error"]["message"].startswith(named), answer.text


def test_a_query_on_a_route_that_takes_a_body_is_refused(service):
    answer = service.request("POST", "/v1/recall", json={"scope": SCOPE, "query": "x"}, query={"thread": "main"})
    assert answer.status == 422 and "thread" in answer.json["error"]["message"]


@pytest.mark.parametrize("body", [b"{'scope': 1}", b"", b"\xff\xfe", b"[" * 100_000], ids=lambda body: repr(body[:5]))
def test_a_body_that_is_not_json_is_refused(service, body):
    answer = service.request("POST", "/v1/recall", body=body)
    assert answer.status == 422 and answer.json["error"]["message"].startswith("body"), answer.text


def test_json_is_read_whatever_curl_or_windows_make_of_it(service):
    body = '\ufeff{"scope": "é", "query": "x"}'.encode()
    ok(service.request("POST", "/v1/recall", body=body, headers={"Content-Type": "application/x-www-form-urlencoded"}))


def test_an_unknown_route_gets_our_error_shape(service):
    assert service.get("/v1/nothing").json["error"]["code"] == "not_found"


@pytest.mark.parametrize(("path", "allowed"), [("/v1/reply", "POST"), ("/v1/memories/1", "DELETE, GET, PATCH")])
def test_a_wrong_method_is_told_the_right_ones(service, path, allowed):
    answer = service.request("PUT", path)
    assert (answer.status, sorted(answer.headers["Allow"].split(", "))) == (405, allowed.split(", "))
