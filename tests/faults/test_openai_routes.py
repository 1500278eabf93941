"""Outages under OpenAI's routes that `test_outages.py` does not meet, and under the counting of tokens."""

from contextlib import closing

import pytest

from tests.fakes.model import Stream
from tests.faults.rig import FAULTS, contents
from tests.harness.talk import SCOPE, ok, say, status
from tests.usecases.proxy.test_streams import ANSWER, QUESTION, Chat, Responses


def embed(service):
    return service.post("/v1/embeddings", model="vectors", input="ants")


def test_embeddings_need_only_the_provider_and_are_counted_once_postgres_is_back(service, rig, clock):
    for fault in FAULTS:
        with rig.down("database", "cache", "queue", fault=fault):
            started = clock.now
            assert ok(embed(service))["data"][0]["embedding"] and clock.now - started <= 1
    for fault in ("refuse", "hang", "garbage", "quota"):
        with rig.down("model", fault=fault):
            assert embed(service).status in (429, 502), fault
    say(service, "I keep ants")
    assert [used["calls"] for used in status(service)["usage"] if used["model"] == "vectors"] == [len(FAULTS)]


def test_counts_that_cannot_be_saved_cost_no_turn(service):
    service.sql("alter table model_usage add constraint broken check (false)")
    try:
        replied = say(service, "I keep ants")
    finally:
        service.sql("alter table model_usage drop constraint broken")
    assert (replied["stored"], replied["degraded"], status(service)["usage"]) == (True, [], [])
    say(service, "I keep bees")
    assert status(service)["usage"][0]["calls"] == 2


@pytest.mark.parametrize("protocol", [Chat, Responses])
@pytest.mark.parametrize(("down", "kept"), [(["database"], [QUESTION, ANSWER]), (["database", "queue"], [])])
def test_an_outage_that_begins_in_the_middle_of_an_answer(service, rig, protocol, down, kept):
    protocol = protocol(service)
    protocol.script.then(Stream(*protocol.start, *protocol.rest))
    with closing(service.open_stream(protocol.path, user=SCOPE, **protocol.body)) as body:
        for name in down:
            rig.fail(name)
            rig.proxies[name].cut()
        sent = b"".join(body)
    assert b"many?" in sent and b'"stored": %s, "degraded": ["database"]' % (b"true" if kept else b"false") in sent
    rig.settle()
    assert contents(service) == kept
