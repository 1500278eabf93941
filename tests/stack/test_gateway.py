"""The gateway keeps to API Gateway's payload format and limits. The functions here only echo."""

from base64 import b64decode

import pytest
import urllib3

from tests.harness.api import HttpApi
from threadkeep_local.gateway import Gateway
from threadkeep_local.loopback import LoopbackServer
from threadkeep_local.template import load_application

MB = 1024 * 1024


@pytest.fixture(scope="module")
def api():
    def echo(function, event):
        return {"function": function.name, "event": event}

    with LoopbackServer(Gateway(load_application(), echo)) as server:
        yield HttpApi(server.url, "key")


@pytest.mark.parametrize(
    ("method", "path", "function"),
    [
        ("POST", "/v1/reply", "reply"),
        ("POST", "/v1/chat/completions", "reply"),
        ("GET", "/v1/models", "reply"),
        ("POST", "/v1/turns", "append_turn"),
        ("POST", "/v1/recall", "recall"),
        ("GET", "/webhooks/whatsapp", "chat_webhook"),
        ("GET", "/v1/reply", "memories"),
        ("POST", "/webhooks/slack/more", "memories"),
        ("GET", "/", "memories"),
    ],
)
def test_requests_go_where_the_template_routes_them(api, method, path, function):
    assert api.request(method, path).json["function"] == function


def test_repeated_query_keys_are_joined_and_empty_parts_left_out(api):
    assert api.get("/x", a=["1", "2"], b="k&m %", c="").json["event"]["queryStringParameters"] == {
        "a": "1,2",
        "b": "k&m %",
        "c": "",
    }
    assert not api.get("/x").json["event"].keys() & {"body", "queryStringParameters", "pathParameters"}


@pytest.mark.parametrize(
    ("kind", "body"), [("application/x-www-form-urlencoded", b"a=1"), ("application/json", b'"\xff"')]
)
def test_forms_and_invalid_text_arrive_as_base64(api, kind, body):
    event = api.request("POST", "/webhooks/slack", body=body, headers={"Content-Type": kind}).json["event"]
    assert (event["isBase64Encoded"], b64decode(event["body"])) == (True, body)
    assert event["pathParameters"] == {"platform": "slack"}


def test_a_chunked_body_arrives_whole(api):
    chunks = iter([b'{"a":', b"1}"])
    response = urllib3.request("POST", f"{api.url}/x", body=chunks, headers={"Content-Type": "application/json"})
    assert response.json()["event"]["body"] == '{"a":1}'


@pytest.mark.parametrize(("size", "status"), [(5 * MB, 200), (6 * MB, 413), (11 * MB, 413)])
def test_a_body_past_lambdas_limit_is_refused(api, size, status):
    assert api.request("POST", "/x", body=b"a" * size).status == status
