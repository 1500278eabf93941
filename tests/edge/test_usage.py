"""What the owner is told of the models' calls and tokens, in the status, the metrics and each request's log line."""

import json
from contextlib import closing

import pytest

from tests.fakes.model import Calls, Raw, Stream, chunk
from tests.harness.streams import HeldAnswer, say_streamed
from tests.harness.talk import SCOPE, flush, note, ok, recall, say, status, store
from tests.usecases.proxy.chatting import events_in, user
from threadkeep.adapters.models.metering import usage_in
from threadkeep.domain.chat_model import Usage
from threadkeep.runtime.telemetry import logger
from threadkeep.runtime.usage import Counts, Tally

TOKENS = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 600}}
PROTOCOLS = {"/v1/chat/completions": {"messages": [user("Where is my van?")]}, "/v1/responses": {"input": "My van?"}}


@pytest.fixture
def lines(monkeypatch):
    logged = []
    monkeypatch.setattr(logger(), "info", lambda message, extra: message == "handled" and logged.append(extra))
    return logged


def calls(service):
    return {(used["purpose"], used["model"]): used["calls"] for used in status(service)["usage"]}


def test_each_call_that_the_provider_answered_is_counted_once(service):
    service.configure(THREADKEEP_CHAT_MODEL="big", THREADKEEP_EXTRACT_MODEL="small")
    service.model.chat.then(Calls(("search_memory", {"query": "bees"})), "Bees.")
    say(service, "I keep bees")
    say_streamed(service, "I keep ants")
    for path, body in PROTOCOLS.items():
        for stream in (False, True):
            assert service.post(path, user=f"{path}{stream}", model="theirs", stream=stream, **body).status == 200
    service.model.chat.then(400)
    assert service.post("/v1/chat/completions", user=SCOPE, messages=[user("Refused")]).status == 400
    flush(service)
    say(service, "Forget my bees")
    ok(service.post("/v1/embeddings", model="vectors", input="bees"))

    model, counted = service.model, calls(service)
    assert model.extract_requests and model.pick.requests
    assert {key: number for key, number in counted.items() if key[0] != "embedding"} == {
        ("reply", "big"): 3,
        ("reply", "theirs"): 4,
        ("extraction", "small"): len(model.extract_requests) + len(model.pick.requests),
    }
    assert sum(number for key, number in counted.items() if key[0] == "embedding") == len(model.embedding_requests)
    replies = [used for used in status(service)["usage"] if used["purpose"] == "reply"]
    assert all(used["input_tokens"] == used["output_tokens"] == used["calls"] for used in replies)


def test_tokens_are_priced_in_the_status_and_the_metrics_and_shown_only_to_the_owner(service, capsys):
    service.configure(THREADKEEP_CHAT_MODEL="big", THREADKEEP_MODEL_PRICES="big=10/100/1")
    choice = {"finish_reason": "stop", "message": {"content": "Nice."}}
    service.model.chat.then(Raw({"choices": [choice], "usage": TOKENS}))
    say(service, "I keep bees", store=False)

    dollars = pytest.approx((400 * 10 + 600 * 1 + 50 * 100) / 1e6)
    replies, embeddings = status(service)["usage"]
    assert (replies["input_tokens"], replies["cached_tokens"], replies["output_tokens"]) == (1000, 600, 50)
    assert (replies["dollars"], embeddings["dollars"]) == (dollars, None)
    (metrics,) = [json.loads(line) for line in capsys.readouterr().out.splitlines() if line.startswith('{"_aws"')]
    expected = {"ReplyCalls": [1], "ReplyCachedTokens": [600], "EmbeddingCalls": [1], "ModelDollars": [dollars]}
    assert {name: metrics[name] for name in expected} == expected
    key = ok(service.post("/v1/keys", tenant="acme"))["key"]
    assert ok(service.request("GET", "/v1/status", key=key))["usage"] is None

    service.sql("update model_usage set day = day - 32")
    assert status(service)["usage"] == []
    service.sweep()
    assert service.sql("select * from model_usage") == []


def test_counting_adds_no_round_trip_to_a_recall_or_a_reply(service, routines):
    recall(service, "Which insects live with me?")
    assert routines == ["recall"] and list(calls(service).values()) == [1]
    routines.clear()
    say(service, "I keep bees")
    assert routines == ["recall", "append_turn"] and list(calls(service).values()) == [1, 2]


def test_a_stream_that_did_not_ask_for_usage_is_counted_and_shows_none(service):
    sent = [{"choices": [], "prompt_filter_results": []}, chunk(content="Hi"), chunk("stop")]
    service.model.chat.then(Stream(*(one | {"usage": None} for one in sent), {"choices": [], "usage": TOKENS}))
    got = events_in(service.post("/v1/chat/completions", user=SCOPE, messages=[user("Hi")], stream=True))
    assert got == [*sent[:2], sent[2] | {"threadkeep": {"stored": True, "degraded": []}}]
    assert status(service)["usage"][0]["input_tokens"] == 1000


def test_each_request_and_job_logs_one_line(service, lines):
    saved = note(service, "The van is red")
    recall(service, "What colour is the van?")
    service.request("DELETE", f"/v1/memories/{saved['id']}", key="wrong")
    service.get("/v1/scopes", scope="")
    service.request("POST", "/webhooks/telegram", json={}, key=None)
    store(service, "I keep bees")
    service.drain()
    service.sweep()
    assert [(line["route"], line["status"]) for line in lines] == [
        ("POST /v1/memories", 200),
        ("POST /v1/recall", 200),
        ("DELETE /v1/memories/{id}", 401),
        ("GET /v1/scopes", 422),
        ("/webhooks/{platform}", 401),
        ("POST /v1/turns", 200),
        ("job", "ok"),
        ("sweep", "ok"),
    ]
    assert lines[1]["recalled"] == {"items": 1, "profile": 1, "window": 0}
    assert lines[1]["usage"]["embedding"]["calls"] == 1


@pytest.mark.parametrize("leaves", [False, True])
def test_a_stream_logs_its_line_when_it_ends(service, lines, leaves):
    held = HeldAnswer("How ", "many?")
    service.model.chat.then(held.stream)
    service.model.embeddings.always(503)
    with closing(service.open_stream("/v1/reply", scope=SCOPE, message="I keep ants")) as body:
        assert lines == []
        held.go_on()
        if not leaves:
            list(body)
    (line,) = lines
    assert (line["status"], line["sent_whole"], line["degraded"]) == (200, not leaves, ["embeddings"])
    assert line["usage"] == {"reply": Counts(calls=1, unmeasured_calls=1)._asdict()}
    assert status(service)["usage"][0]["unmeasured_calls"] == 1


def test_what_was_recalled_is_shown_on_request_in_both_protocols_whole_and_streamed(service):
    note(service, "The van is red")
    options = {"recalled": True, "store": False}
    for path, body in PROTOCOLS.items():
        whole = ok(service.post(path, user=SCOPE, threadkeep=options, **body))
        last = events_in(service.post(path, user=SCOPE, threadkeep=options, stream=True, **body))[-1]
        report = last.get("response", last)["threadkeep"]
        assert report == whole["threadkeep"]
        assert report["items"][0]["text"] == report["profile"][0]["text"] == "The van is red"


@pytest.mark.parametrize(
    ("answer", "usage"),
    [
        ({"usage": TOKENS}, Usage(1000, 50, 600)),
        ({"usage": {"prompt_tokens": 4, "total_tokens": 4}}, Usage(4, 0)),
        ({"response": {"usage": {"input_tokens": 3, "output_tokens": 2}}}, Usage(3, 2)),
        ({"response": {"usage": None}}, None),
        ({"usage": {"prompt_tokens": -1}}, None),
        ({"usage": {"prompt_tokens": 1e30}}, None),
        ({"usage": "many"}, None),
    ],
)
def test_a_providers_usage_is_read_or_left_alone(answer, usage):
    assert usage_in(answer) == usage


def test_the_names_that_clients_give_models_cannot_swell_or_break_the_totals():
    tally = Tally()
    for name in ["nul\0", "\ud800", "x" * 201, *map(str, range(100))]:
        tally.add("reply", name, Counts(calls=1))
    totals = {total.account.model: total.counts.calls for total in tally.unsaved()}
    assert len(totals) == 50 and sum(totals.values()) == 103 and all(name.isprintable() for name in totals)
