"""Each service fails in each way, before and during a streamed reply."""

from contextlib import closing

import pytest

from tests.fakes.model import DEFAULT_ANSWER
from tests.faults.rig import FAULTS, contents
from tests.harness.api import HttpApi
from tests.harness.streams import HeldAnswer, say_streamed
from tests.harness.talk import SCOPE

DEGRADED = {"database": ["database"], "cache": ["cache"], "queue": [], "embedder": ["embeddings"]}


@pytest.mark.parametrize("name", DEGRADED)
def test_an_outage_of_memory_costs_no_stream_and_no_message(service, rig, clock, name):
    said = []
    for number, fault in enumerate(FAULTS):
        with rig.down(name, fault=fault):
            started = clock.now
            replied = say_streamed(service, f"I keep animal{number}")
            assert clock.now - started <= 3
        assert (replied["reply"], replied["stored"], replied["degraded"]) == (DEFAULT_ANSWER, True, DEGRADED[name])
        said += [f"I keep animal{number}", DEFAULT_ANSWER]
    rig.settle()
    assert contents(service) == said


def test_a_model_that_fails_before_its_first_word_gives_an_error_status(service, rig):
    for fault in FAULTS:
        with rig.down("model", fault=fault):
            answer = service.post("/v1/reply", scope=SCOPE, message="I keep ants", stream=True)
        assert (answer.status, answer.json["error"]["code"]) == (502, "model_failed"), fault
    assert contents(service) == []


@pytest.mark.parametrize(
    ("down", "leaves", "last_event", "kept"),
    [
        (["database"], False, b'"stored": true', ["I keep ants", "How many?"]),
        (["database", "queue"], False, b'"stored": false', []),
        (["database"], True, None, ["I keep ants"]),
        (["database", "queue"], True, None, []),
        (["model"], False, b"event: error", []),
    ],
)
def test_an_outage_that_begins_in_the_middle_of_an_answer(service, rig, down, leaves, last_event, kept):
    held = HeldAnswer("How ", "many?")
    service.model.chat.then(held.stream)
    with closing(service.open_stream("/v1/reply", scope=SCOPE, message="I keep ants")) as body:
        for name in down:
            rig.fail(name)
            rig.proxies[name].cut()
        held.go_on()
        if not leaves:
            assert last_event in list(body)[-1]
    rig.settle()
    assert contents(service) == kept


def test_a_model_that_writes_for_five_minutes_leaves_time_to_store_its_answer(service, rig, stopped_clock):
    held = HeldAnswer("How ", "many?")
    service.model.chat.then(held.stream)
    with closing(service.open_stream("/v1/reply", scope=SCOPE, message="I keep ants")) as body:
        stopped_clock.now += 300
        held.go_on()
        assert b'"stored": true, "degraded": []' in list(body)[-1]
    assert contents(service) == ["I keep ants", "How many?"]


def test_a_whole_answer_may_take_45_seconds_at_the_address_that_streams(service, rig, stopped_clock):
    def slowly(_):
        stopped_clock.now += 45
        return "At last."

    service.model.chat.then(slowly)
    answer = HttpApi(service.stream_url, service.key).post("/v1/reply", scope=SCOPE, message="I keep ants")
    assert (answer.json["reply"], answer.json["stored"], len(service.model.chat_requests)) == ("At last.", True, 1)
