import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from slack_sdk.signature import SignatureVerifier

from tests.chat.people import CHAT_QUEUE
from threadkeep.text.masking import MASK


def test_the_acknowledgement_needs_neither_model_nor_database(chat, service, model, database_down):
    with database_down():
        chat.write("Hello")
    assert len(service.queued(CHAT_QUEUE)) == 1
    assert model.chat_requests == model.embedding_requests == []


def test_the_webhook_loads_no_database_model_or_markdown_code():
    code = "import sys, threadkeep.edge.webhook; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"psycopg", "openai", "pydantic", "upstash_redis", "markdown_it"}.isdisjoint(loaded)


@pytest.mark.parametrize("signature", ["", "0" * 128, "é"])
def test_a_wrong_signature_is_refused(chat, service, signature):
    header = list(chat.sign(b""))[-1]
    assert chat.deliver(chat.message("Hello"), {header: signature}).status == 401
    assert service.request("POST", f"/webhooks/{chat.name}", json=chat.message("Hello"), key=None).status == 401
    assert service.queued(CHAT_QUEUE) == []


@pytest.mark.parametrize("name", ["slack", "discord", "whatsapp"])
def test_the_signature_covers_the_raw_bytes(request, name):
    chat = request.getfixturevalue(name)
    body = json.dumps(chat.message("Olá 😀"), ensure_ascii=False, indent=3).encode()
    assert chat.deliver(body + b" ", chat.sign(body)).status == 401
    assert chat.deliver(body).status == 200


@pytest.mark.parametrize("age", [0, 290, 310, -310])
def test_slack_signatures_are_judged_as_slacks_sdk_judges_them(slack, age):
    body = json.dumps(slack.message("Hello")).encode()
    headers = slack.sign(body, age)
    is_valid = SignatureVerifier(slack.secret).is_valid_request(body, headers)
    assert is_valid == (abs(age) < 300)
    assert slack.deliver(body, headers).status == (200 if is_valid else 401)


def test_a_platform_that_is_not_configured_refuses_everything(chat, service):
    service.configure(**dict.fromkeys(chat.settings()))
    assert chat.deliver(chat.message("Hello")).status == 401
    chat.secret = ""
    if chat.name != "slack":  # Its SDK will not sign with an empty secret.
        assert chat.deliver(chat.message("Hello")).status == 401


def test_an_unknown_platform_is_not_found(service):
    assert service.request("POST", "/webhooks/irc", json={}, key=None).status == 404


def test_slack_gets_its_challenge_back(slack):
    assert slack.deliver({"type": "url_verification", "challenge": "abc"}).json == {"challenge": "abc"}


def test_discord_gets_a_pong_and_then_deferrals(discord):
    pong = discord.deliver({"type": 1})
    assert (pong.json, pong.headers["content-type"]) == ({"type": 1}, "application/json")
    assert discord.deliver(discord.message("Hello")).json == {"type": 5}


def test_whatsapp_gets_its_bare_challenge_only_with_the_verify_token(whatsapp, service):
    def handshake(token):
        query = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "1158"}
        return service.request("GET", "/webhooks/whatsapp", query=query, key=None)

    assert handshake(whatsapp.verify_token).text == "1158"
    assert handshake(whatsapp.secret).status == handshake(None).status == 401


def test_an_event_that_cannot_be_queued_makes_the_platform_retry(slack, service):
    service.configure(THREADKEEP_CHAT_QUEUE_URL=service.queues.url("Missing.fifo"))
    assert slack.deliver(slack.message("Hello")).status == 503
    service.configure(THREADKEEP_CHAT_QUEUE_URL=None)
    assert slack.deliver(slack.message("Hello")).status == 503


def test_a_secret_is_masked_before_the_queue(chat, service, prompt):
    chat.write("my password is hunter2")
    assert "hunter2" not in service.queued(CHAT_QUEUE)[0]
    chat.hear()
    assert f"my password is {MASK}" in prompt()


def test_nul_and_half_an_emoji_are_answered(chat):
    assert len(chat.say("a\x00b \ud83d")) == 1
    assert chat.history()[0] == "a\ufffdb \ufffd"


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b"[" * 100_000], ids=["empty", "cut", "binary", "deep"])
def test_a_signed_body_that_is_not_json_is_a_400(whatsapp, body):
    assert whatsapp.deliver(body).status == 400


def places(value):
    """Every container and key in a JSON value."""
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from places(child)


ODD_VALUES = st.none() | st.booleans() | st.integers() | st.text() | st.sampled_from([[], {}, [None], 1.5, "\x00"])


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_no_odd_field_fails_the_webhook_or_sticks_in_the_queue(chat, service, data):
    payload = chat.message("Hello")
    container, key = list(places(payload))[data.draw(st.integers(0, len(list(places(payload))) - 1))]
    container[key] = data.draw(ODD_VALUES)
    assert chat.deliver(payload).status in (200, 400)
    service.drain()
    assert service.queued(CHAT_QUEUE) == []
    chat.api.refused.clear()
