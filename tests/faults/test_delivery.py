"""Acknowledged messages are kept once, in order, and extracted once, whatever happens to connections and workers."""

import itertools
import random
import time

import pytest

from tests.fakes.model import DEFAULT_ANSWER
from tests.faults.clock import Killed
from tests.faults.rig import contents, erase, learn_what_is_kept
from tests.harness.talk import SCOPE, bot, memories, ok, recall, say, status, store, texts
from threadkeep.usecases.commands import answers

DAY_SECONDS = 24 * 3600


def ask_for_extraction(service, scope=SCOPE):
    ok(service.post("/v1/flush", scope=scope), 202)


def test_a_database_that_is_paused_for_a_day_loses_no_queued_turn(service, rig):
    rig.fail("database")
    say(service, "I keep ants")
    waited = 0
    while waited < DAY_SECONDS:
        assert service.drain(hidden=True) >= 1
        (job,) = service.queues.messages("JobsQueue")
        waited += job.visible_at / 1000 - time.time()
    assert service.queues.application.queues["JobsQueue"].retention > waited
    rig.settle()
    assert contents(service) == ["I keep ants", DEFAULT_ANSWER]
    rig.assert_learned_once(["ants"])


def test_jobs_that_come_twice_late_and_out_of_order_leave_each_message_once_and_in_order(service, rig):
    words = [f"pet{number}" for number in range(12)]
    for number, word in enumerate(words):
        with rig.down("database") if number % 3 else rig.down("cache"):
            store(service, f"I keep {word}")
        ask_for_extraction(service)
    jobs = rig.take_jobs()
    for seed in range(2):
        random.Random(seed).shuffle(jobs)
        assert all(map(rig.run_job, jobs))
        assert contents(service) == [f"I keep {word}" for word in words]
    rig.settle()
    assert [message["content"] for message in recall(service, "Hello", thread="main")["recent"]] == contents(service)
    rig.assert_learned_once(words)
    assert rig.times_extracted() == dict.fromkeys(words, 1)


def test_a_burst_of_turns_does_not_flood_the_queue_and_needs_no_sweep(service, rig):
    words = [f"pet{number}" for number in range(40)]
    for word in words:
        store(service, f"I keep {word}")
    assert len(service.queued()) == 16
    service.drain()
    assert status(service)["unembedded"] == 0 and set(rig.times_extracted()) == set(words[:28])


def test_a_write_that_commits_unknown_to_its_caller_is_kept_once(service, rig):
    say(service, "I keep ants")
    rig.database.lose_answer(after=1)
    assert say(service, "I keep bees")["degraded"] == ["database"]
    rig.heal()
    say(service, "I keep cats")
    rig.database.lose_answer(after=1)
    assert say(service, "remember that the van is red")["reply"] == answers.NOTED
    rig.settle()
    asked = ["I keep ants", "I keep bees", "I keep cats", "remember that the van is red"]
    assert contents(service)[::2] == asked and len(contents(service)) == 8
    rig.assert_learned_once(["ants", "bees", "cats"])
    assert texts(service).count("the van is red") == 1


def test_a_write_that_arrives_after_later_turns_keeps_its_place(service, rig):
    store(service, "First")
    rig.database.stall()
    assert store(service, "Second")["degraded"] == ["database"]
    rig.database.heal(keep_stalled=True)
    store(service, "Third")
    rig.database.deliver_stalled()
    assert len(contents(service)) == 3
    rig.settle()
    assert contents(service) == ["First", "Second", "Third"]


def test_a_connection_that_breaks_before_its_answer_stores_nothing_twice(service, rig):
    store(service, "First")
    rig.database.cut_answer()
    assert store(service, "Second")["degraded"] == []
    rig.queue.cut_answer()
    with rig.down("database"):
        store(service, "Third")
    rig.settle()
    assert contents(service) == ["First", "Second", "Third"]


def test_a_queued_message_whose_id_turns_out_to_be_taken_is_kept(service, rig):
    store(service, {"id": "a", "content": "First"})
    with rig.down("database"):
        store(service, {"id": "a", "content": "Another"})
    assert all(map(rig.run_job, service.queued()))
    rig.settle()
    assert contents(service) == ["First", "Another"]


def test_a_queued_note_from_someone_who_may_not_write_is_not_saved(service, rig):
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    with rig.down("database"):
        assert say(service, "remember that the van is red", author="kim")["reply"] == answers.NOTE_QUEUED
    rig.settle()
    assert texts(service) == [] and contents(service)[-1] == answers.not_a_writer("kim")


@pytest.mark.parametrize("death", ["closed", "terminated", "reset when used"])
def test_a_connection_that_died_while_the_function_was_frozen_is_replaced_unnoticed(service, rig, death):
    say(service, "I keep ants")
    if death == "closed":
        for proxy in rig.proxies.values():
            proxy.cut()
    elif death == "terminated":
        service.sql(
            "select pg_terminate_backend(pid, 9000) from pg_stat_activity where application_name = 'threadkeep'"
            " and datname = current_database()"
        )
    else:
        for proxy in (rig.database, rig.cache, rig.queue, rig.embedder):
            proxy.reset_when_used()
    replied = say(service, "I keep bees")
    assert (replied["stored"], replied["degraded"], len(contents(service))) == (True, [], 4)


def test_a_connection_that_died_without_a_word_degrades_one_reply_and_loses_nothing(service, rig):
    say(service, "I keep ants")
    rig.database.silence()
    assert say(service, "I keep bees")["degraded"] == ["database"]
    assert say(service, "I keep cats")["degraded"] == []
    rig.settle()
    assert contents(service)[::2] == ["I keep ants", "I keep bees", "I keep cats"]


def test_a_connection_that_was_idle_for_minutes_is_not_trusted(service, bare_rig, monkeypatch):
    say(service, "I keep ants")
    bare_rig.database.silence()
    monkeypatch.setattr("threadkeep.store.postgres.MAX_IDLE_SECONDS", 0)
    assert store(service, "I keep bees")["degraded"] == []


def test_writes_go_on_as_soon_as_a_read_only_database_is_writable_again(service, rig):
    with rig.down("database", fault="quota"):
        assert store(service, "First")["degraded"] == ["database"]
        assert contents(service) == []  # This connection starts read-only, and stays so.
    assert store(service, "Second")["degraded"] == []


def killed_at_each_step(clock, prepare, work):
    """Runs `work` in a new scope until it dies at its first call, its second, and so on. Yields each scope."""
    for calls in itertools.count():
        scope = f"killed:{calls}"
        prepare(scope)
        clock.calls_to_live = calls
        try:
            work(scope)
        except Killed:
            clock.calls_to_live = None
            yield scope
        else:
            clock.calls_to_live = None
            assert calls > 2
            return


def test_a_worker_that_is_killed_between_any_two_steps_loses_and_repeats_nothing(service, rig, clock):
    def prepare(scope):
        store(service, "I keep ants", bot("Busy"), scope=scope)
        rig.take_jobs()
        ask_for_extraction(service, scope)
        with rig.down("database"):
            store(service, "I keep bees", scope=scope)

    for scope in killed_at_each_step(clock, prepare, lambda _: service.drain()):
        rig.settle()
        assert contents(service, scope) == ["I keep ants", "Busy", "I keep bees"]
        rig.assert_learned_once(["ants", "bees"], scope)


def test_a_reply_that_is_killed_between_any_two_steps_can_be_sent_again(service, rig, clock):
    def send(scope):
        say(service, "I keep ants", scope=scope, id="a")

    for scope in killed_at_each_step(clock, lambda _: None, send):
        send(scope)
        rig.settle()
        assert contents(service, scope) == ["I keep ants", DEFAULT_ANSWER]
        rig.assert_learned_once(["ants"], scope)


def test_an_erasure_that_is_killed_between_any_two_steps_is_whole_or_not_begun(service, rig, clock):
    def prepare(scope):
        say(service, "I keep ants", scope=scope)
        service.drain()

    for scope in killed_at_each_step(clock, prepare, lambda scope: erase(service, scope)):
        if contents(service, scope):
            assert scope == "killed:0" and erase(service, scope)["messages"] == 2
        rig.settle()
        assert service.sql("select id from messages") == []
        assert "ants" not in repr([service.redis.hgetall(key) for key in service.redis.scan_iter()])


def test_the_sweeper_finds_work_that_was_dropped_for_a_worker_that_then_died(service, rig, clock):
    store(service, "I keep ants")
    service.drain()
    ask_for_extraction(service)
    (job,) = rig.take_jobs()

    def meanwhile(request):
        store(service, "I keep bees")
        ask_for_extraction(service)
        service.drain()
        clock.calls_to_live = 0
        return learn_what_is_kept(request)

    service.model.extract.then(meanwhile)
    with pytest.raises(Killed):
        rig.run_job(job)
    clock.calls_to_live = None
    assert (service.queued(), memories(service), rig.times_extracted()) == ([], [], {"ants": 1})
    rig.settle()
    rig.assert_learned_once(["ants", "bees"])


def test_a_worker_that_outlives_its_lease_commits_nothing_twice(service, rig):
    store(service, "I keep ants")
    ask_for_extraction(service)

    def overtaken(_):
        rig.let_time_pass()
        service.sweep()
        service.drain()
        return {"facts": [{"text": "User has an ant farm", "quote": "I keep ants"}]}

    service.model.extract.then(overtaken, {"facts": []})
    service.drain()
    rig.assert_learned_once([])


def test_a_batch_that_can_never_be_committed_is_set_aside_and_blocks_nothing(service, rig):
    service.sql("alter table memories add check (text <> 'User keeps wasps')")
    store(service, "I keep ants", "I keep wasps", "I keep bees")
    ask_for_extraction(service)
    for _ in range(8):
        service.drain(hidden=True)
        rig.let_time_pass()
    assert (sorted(texts(service)), status(service)["failed"]) == (["User keeps ants", "User keeps bees"], 1)


def test_a_commit_whose_answer_is_lost_counts_as_done(service, rig):
    store(service, "I keep ants")
    ask_for_extraction(service)

    def then_lose_the_next_answer(request):
        rig.database.lose_answer()
        return learn_what_is_kept(request)

    service.model.extract.then(then_lose_the_next_answer)
    service.drain()
    rig.settle()
    rig.assert_learned_once(["ants"])
    assert (rig.times_extracted(), status(service)["last_failure"]) == ({"ants": 1}, None)
