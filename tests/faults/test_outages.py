"""Each service fails in each way, under each handler."""

import itertools
from contextlib import nullcontext

import pytest

from tests.chat.people import Telegram
from tests.fakes.model import DEFAULT_ANSWER
from tests.fakes.telegram import TelegramApi
from tests.faults.rig import FAULTS, VARIABLES, contents
from tests.harness.talk import SCOPE, bot, memories, note, ok, prompt_text, recall, say, store, texts
from tests.usecases.proxy.chatting import events_in
from threadkeep.errors import DatabaseUnavailable
from threadkeep.usecases.commands import answers

MEMORY = ("database", "cache", "queue", "embedder")
DEGRADED = {"database": "database", "cache": "cache", "embedder": "embeddings"}


@pytest.fixture
def telegram(service, rig):
    with TelegramApi() as api:
        yield Telegram(service, api)


@pytest.fixture
def in_time(clock):
    def timed(request, *arguments, **fields):
        started = clock.now
        answer = request(*arguments, **fields)
        assert clock.now - started <= 3
        return answer

    return timed


def complete(service, message, **fields):
    return service.post(
        "/v1/chat/completions", model="any", user=SCOPE, messages=[{"role": "user", "content": message}], **fields
    )


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", VARIABLES)
def test_an_outage_costs_no_reply_and_no_message(service, rig, telegram, in_time, name, fault):
    note(service, "Allergic to peanuts", pinned=True)
    outdated = note(service, "The gate is blue")
    say(service, "I keep ants")
    ok(service.post("/v1/flush", scope=SCOPE), 202)
    say(service, "I keep bees")
    telegram.write("I keep owls")
    said = ["I keep ants", DEFAULT_ANSWER, "I keep bees", DEFAULT_ANSWER]
    is_database = name == "database"

    def degraded(*needed):
        return [DEGRADED[name]] if name in needed else []

    rig.fail(name, fault)
    if name == "model":
        assert service.post("/v1/reply", scope=SCOPE, message="I keep cats").json["error"]["code"] == "model_failed"
        assert complete(service, "I keep dogs").status in (429, 502)
        assert complete(service, "I keep dogs", stream=True).status in (429, 502)
        for stream in (False, True):
            assert service.post("/v1/responses", user=SCOPE, input="I keep dogs", stream=stream).status in (429, 502)
    else:
        replied = in_time(say, service, "I keep cats")
        assert (replied["reply"], replied["stored"]) == (DEFAULT_ANSWER, True)
        assert replied["degraded"] == degraded(*DEGRADED)
        assert "peanuts" in prompt_text(service) and "I keep bees" in prompt_text(service)
        completion = ok(in_time(complete, service, "I keep dogs"))
        assert completion["threadkeep"] == {"stored": True, "degraded": degraded(*DEGRADED)}
        assert "I keep cats" in prompt_text(service)
        said += ["I keep cats", DEFAULT_ANSWER, "I keep dogs", DEFAULT_ANSWER]

    stored = in_time(store, service, "I keep eels", bot("Slippery"))
    assert stored == {"stored": 2, "duplicates": 0, "degraded": degraded("database")}
    recalled = in_time(recall, service, "Which animals are mine?", thread="main")
    assert recalled["degraded"] == ([] if (name, fault) == ("database", "quota") else degraded(*DEGRADED))
    assert "peanuts" in recalled["context"] and recalled["recent"][-1]["content"] == "Slippery"

    noted = in_time(say, service, "remember that the van is red")
    assert (noted["reply"], noted["stored"]) == (answers.NOTED, True)
    assert noted["degraded"] == degraded("database", "embedder")
    said += ["I keep eels", "Slippery", "remember that the van is red", answers.NOTED]
    assert service.post("/v1/memories", scope=SCOPE, text="The shed is green").status == (503 if is_database else 200)
    assert service.delete(f"/v1/memories/{outdated['id']}").status == (503 if is_database else 204)

    service.drain()
    assert (telegram.api.texts == [DEFAULT_ANSWER]) == (name != "model") and len(telegram.api.texts) == 1
    with pytest.raises(DatabaseUnavailable) if is_database else nullcontext():
        service.sweep()

    rig.settle()
    assert contents(service) == said
    words = [text.split()[-1] for text in said if text.startswith("I keep")]
    rig.assert_learned_once(words)
    assert [rig.times_extracted()[word] for word in words] == [1] * len(words)
    notes = {"Allergic to peanuts", "the van is red", "The gate is blue" if is_database else "The shed is green"}
    assert {memory["text"] for memory in memories(service) if memory["kind"] == "note"} == notes
    assert telegram.history() == ([] if name == "model" else ["I keep owls", DEFAULT_ANSWER])
    assert len(telegram.api.texts) == 1
    assert say(service, "Is all well again?")["degraded"] == []


@pytest.mark.parametrize("fault", ["refuse", "hang"])
@pytest.mark.parametrize("name", MEMORY)
def test_an_outage_costs_no_stream_and_neither_breaks_nor_opens_a_chain(service, rig, in_time, name, fault):
    def respond(message, user=SCOPE, **fields):
        return in_time(service.post, "/v1/responses", user=user, input=message, **fields)

    note(service, "Allergic to peanuts", pinned=True)
    first = ok(respond("I keep ants"))
    report = {"stored": True, "degraded": [DEGRADED[name]] if name in DEGRADED else []}

    rig.fail(name, fault)
    assert respond("What did I say?", "user:other", previous_response_id=first["id"]).status == 404
    second = events_in(respond("I keep bees", previous_response_id=first["id"], stream=True))[-1]["response"]
    assert second["threadkeep"] == report and "peanuts" in service.model.responses.requests[-1]["instructions"]
    assert ok(respond("I keep cats", previous_response_id=second["id"]))["threadkeep"] == report
    chunks = events_in(in_time(complete, service, "I keep dogs", stream=True))
    assert "".join(chunk["choices"][0]["delta"].get("content") or "" for chunk in chunks) == DEFAULT_ANSWER
    assert chunks[-1]["threadkeep"] == report

    rig.settle()
    words = ["ants", "bees", "cats", "dogs"]
    assert contents(service) == [text for word in words for text in (f"I keep {word}", DEFAULT_ANSWER)]
    rig.assert_learned_once(words)


def test_no_mix_of_hanging_and_slow_services_makes_a_reply_more_than_3_seconds_late(service, rig, clock, in_time):
    for states in itertools.product(("well", "slow", "hang"), repeat=len(MEMORY)):
        hanging = [name for name, state in zip(MEMORY, states, strict=True) if state == "hang"]
        clock.slow = {name for name, state in zip(MEMORY, states, strict=True) if state == "slow"}
        with rig.down(*hanging, fault="hang"):
            replied = in_time(say, service, "What should I cook tonight?")
        assert replied["reply"] == DEFAULT_ANSWER
        assert replied["degraded"] == sorted(DEGRADED[name] for name in hanging if name in DEGRADED), states
        assert replied["stored"] == (not {"database", "queue"} <= set(hanging)), states


@pytest.mark.parametrize("queue", ["slow", "hang"])
def test_a_database_that_hangs_only_on_the_write_leaves_time_to_queue_the_turn(service, rig, clock, in_time, queue):
    say(service, "Good morning")
    clock.slow = set(MEMORY)
    rig.database.stall(after=1)
    if queue == "hang":
        rig.queue.stall()
    replied = in_time(say, service, "What should I cook tonight?")
    assert (replied["stored"], replied["degraded"]) == (queue == "slow", ["database"])


@pytest.mark.parametrize(
    "said",
    [
        ["remember that the van is red"],
        ["what do you remember?"],
        ["forget the gate", "1"],
        ["forget everything", "yes"],
    ],
)
def test_no_step_of_a_command_makes_it_more_than_3_seconds_late(service, rig, clock, in_time, said):
    for step in range(4):
        note(service, "The gate is blue")
        for earlier in said[:-1]:
            say(service, earlier)
        clock.slow = set(MEMORY)
        in_time(say, service, said[-1])

        clock.slow = set()
        note(service, "The gate is blue")
        for earlier in said[:-1]:
            say(service, earlier)
        rig.database.stall(after=step)
        with rig.down("cache", "queue", "embedder", fault="hang"):
            in_time(say, service, said[-1])
        rig.heal()


@pytest.mark.real_clock
def test_on_the_real_clock_a_reply_arrives_while_everything_else_still_hangs(service, bare_rig):
    with bare_rig.down(*MEMORY, fault="hang"):
        replied = say(service, "What should I cook tonight?")
    assert (replied["reply"], replied["stored"]) == (DEFAULT_ANSWER, False)
    assert replied["degraded"] == ["cache", "database", "embeddings"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_turn_that_is_stored_nowhere_is_not_acknowledged(service, rig, fault):
    with rig.down("database", "queue", fault=fault):
        replied = say(service, "I keep ants")
        assert (replied["reply"], replied["stored"], replied["degraded"]) == (DEFAULT_ANSWER, False, ["database"])
        refused = service.post("/v1/turns", scope=SCOPE, messages=[{"role": "user", "content": "I keep bees"}])
        assert (refused.status, refused.headers["Retry-After"]) == (503, "5")
        noted = say(service, "remember that the van is red")
        assert (noted["reply"], noted["stored"]) == (answers.OUT_OF_REACH, False)
    rig.settle()
    assert contents(service) == texts(service) == []


def test_a_batch_too_large_for_the_queue_is_refused_while_the_database_is_down(service, rig):
    with rig.down("database"):
        messages = [{"role": "user", "content": "word " * 20_000}] * 11
        assert service.post("/v1/turns", scope=SCOPE, messages=messages).status == 503


@pytest.mark.parametrize("vector", [[0.5] * 7, [0.0] * 384])
def test_a_useless_vector_does_not_cost_the_rest_of_memory(service, rig, vector):
    note(service, "The gate is blue")
    store(service, "My bicycle is green")
    service.drain()
    service.model.embeddings.always([vector])
    recalled = recall(service, "Where is my bicycle?")
    assert "green" in recalled["context"] and "database" not in recalled["degraded"]


def test_a_cache_entry_that_cannot_be_read_is_replaced(service, rig):
    say(service, "I keep ants")
    (key,) = service.redis.keys()
    service.redis.hset(key, "profile", "{not JSON")
    assert say(service, "I keep bees")["degraded"] == []
    with rig.down("database"):
        say(service, "Which do I keep?")
    assert "I keep ants" in prompt_text(service)


def test_a_conversation_goes_on_in_an_outage_that_follows_a_purge(service, rig):
    ok(service.delete(f"/v1/memories/{note(service, 'The gate is blue')['id']}"), 204)
    with rig.down("database"):
        say(service, "I keep ants")
        say(service, "Which do I keep?")
    assert "I keep ants" in prompt_text(service)
