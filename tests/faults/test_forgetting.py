"""Nothing that was forgotten or erased returns, whatever was under way at the time."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.faults.rig import KINDS, contents, erase, forget_memory, learn_what_is_kept
from tests.harness.dev import eventually
from tests.harness.talk import (
    SCOPE,
    all_stored_text,
    bot,
    fact,
    flush,
    history,
    memories,
    note,
    ok,
    prompt_text,
    recall,
    say,
    store,
    texts,
)
from threadkeep.usecases.commands import answers, command_run


def delete_message(service, message_id="wasps"):
    return service.delete("/v1/messages", scope=SCOPE, id=message_id).status


REMOVALS = {
    "forget": lambda service: forget_memory(service, "wasps"),
    "pick": lambda service: ok(service.post("/v1/forget", scope=SCOPE, ids=[memories(service)[0]["id"]])),
    "delete": delete_message,
    "thread": lambda service: service.delete("/v1/threads", scope=SCOPE, thread="main"),
    "erase": erase,
}


@pytest.fixture(params=REMOVALS)
def remove(request, service, rig):
    """Teaches that the user keeps wasps, and gives one of the ways to undo that."""
    say(service, "I keep wasps", id="wasps")
    flush(service)
    assert "wasps" in recall(service, "Hello", thread="main")["profile"][0]["text"]
    return lambda: REMOVALS[request.param](service)


@pytest.mark.parametrize("kind", ["event", "plan"])
@pytest.mark.parametrize("removal", REMOVALS)
def test_an_event_or_a_plan_stays_gone_through_an_answer_an_old_job_and_an_outage(service, rig, kind, removal):
    said = {"id": "wasps", "content": KINDS[kind][0].format("wasps")}
    store(service, *[bot("How about wasps?")] * (kind == "plan"), said)
    ok(service.post("/v1/flush", scope=SCOPE), 202)
    jobs = service.queued()
    service.drain()
    assert [(m["type"], len(m["sources"])) for m in memories(service)] == [(kind, 1 + (kind == "plan"))]
    if (kind, removal) == ("plan", "delete"):  # Withdrawing an acceptance leaves the bot's proposal.
        delete_message(service, history(service)[0]["id"])

    def meanwhile(_):
        REMOVALS[removal](service)
        return "It was wasps."

    service.model.chat.then(meanwhile)
    say(service, "Which insects was it?")
    assert all(map(rig.run_job, jobs))
    assert_gone(service, rig)


def test_a_proposal_that_is_forgotten_during_the_extraction_of_its_acceptance_makes_no_plan(service, rig):
    store(service, bot("How about wasps?", id="proposal"))
    flush(service)
    store(service, "Agreed")

    def meanwhile(_):
        ok(service.post("/v1/forget", scope=SCOPE, ids=["proposal"]))
        return {"facts": [fact("Agreed on wasps", "Agreed", kind="plan")]}

    service.model.extract.then(meanwhile)
    flush(service)
    assert_gone(service, rig)


def next_prompt(service):
    say(service, "Which insects live with me?")
    return prompt_text(service)


def assert_gone(service, rig):
    with rig.down("database"):
        assert "wasps" not in next_prompt(service)
    rig.settle()
    assert "wasps" not in next_prompt(service)
    assert "wasps" not in repr([recall(service, "wasps")["context"], memories(service, status="all")])


@pytest.mark.parametrize("queued", [False, True])
def test_an_answer_that_was_being_written_does_not_bring_it_back(service, rig, remove, queued):
    def meanwhile(_):
        remove()
        if queued:
            rig.fail("database")
        return "You keep wasps."

    service.model.chat.then(meanwhile)
    assert say(service, "Which insects are mine?")["reply"] == "You keep wasps."
    assert_gone(service, rig)


@pytest.mark.parametrize("scope_exists", [False, True])
def test_an_answer_that_was_being_written_does_not_bring_back_a_queued_message(service, rig, scope_exists):
    if scope_exists:
        say(service, "Hello")
    with rig.down("database"):
        say(service, "I keep wasps", id="wasps")
    service.model.chat.then(lambda _: delete_message(service) and "You keep wasps.")
    say(service, "Which insects are mine?")
    assert_gone(service, rig)


def test_an_answer_that_was_written_after_a_forget_stays_in_the_window(service, rig, remove):
    remove()
    for outage in ("cache", "database"):
        service.model.chat.then(f"Said without the {outage}")
        with rig.down(outage):
            say(service, "Hello")
    rig.settle()
    assert "without the cache" in next_prompt(service) and "without the database" in prompt_text(service)


def test_a_cache_fill_that_was_under_way_does_not_bring_it_back(service, rig, remove):
    service.redis.flushall()
    rig.cache.stall(after=1)
    assert recall(service, "Hello", thread="main")["degraded"] == ["cache"]
    rig.cache.heal(keep_stalled=True)
    remove()
    rig.cache.deliver_stalled()
    assert_gone(service, rig)


def test_an_extraction_that_was_under_way_does_not_bring_it_back(service, rig, remove):
    store(service, "They buzz a lot")

    def meanwhile(request):
        assert "User keeps wasps" in request["messages"][-1]["content"]
        remove()
        return {"facts": [{"text": "User's wasps buzz a lot", "quote": "They buzz a lot"}]}

    service.model.extract.then(meanwhile)
    flush(service)
    assert_gone(service, rig)


def test_a_job_that_comes_again_does_not_bring_it_back(service, rig):
    with rig.down("database"):
        say(service, "I keep wasps", id="wasps")
    (job,) = service.queued()
    rig.settle()
    say(service, "Hello")
    delete_message(service)
    assert rig.run_job(job)
    assert [message["forgotten"] for message in history(service)] == [True, False, False]
    assert_gone(service, rig)


def test_an_entry_that_redis_kept_through_a_forget_is_not_served_and_is_then_purged(service, rig, remove):
    with rig.down("cache"):
        remove()
        service.sweep()
    assert "wasps" in repr([service.redis.hgetall(key) for key in service.redis.scan_iter()])
    assert "wasps" not in repr(recall(service, "Hello"))
    service.sweep()
    assert_gone(service, rig)


def test_a_stale_entry_is_not_served_while_postgres_is_up(service, rig, remove):
    with rig.down("cache"):
        remove()
    assert "wasps" not in next_prompt(service)


def test_the_one_limit_is_an_unpurged_entry_while_postgres_is_down_and_even_that_does_not_last(service, rig, remove):
    with rig.down("cache"):
        remove()
    service.model.chat.then("You keep wasps.")
    with rig.down("database"):
        assert "wasps" in next_prompt(service)
    rig.settle()
    assert_gone(service, rig)


def test_a_message_that_is_deleted_during_its_own_extraction_teaches_nothing(service, rig):
    store(service, {"id": "wasps", "content": "I keep wasps"}, "I keep ants")
    service.model.extract.then(lambda request: delete_message(service) and learn_what_is_kept(request))
    flush(service)
    assert texts(service) == ["User keeps ants"] and "wasps" not in all_stored_text(service)


@pytest.mark.parametrize("said", ["I keep wasps", "remember that I keep wasps"])
@pytest.mark.parametrize("removal", [delete_message, REMOVALS["thread"], erase])
def test_a_queued_turn_or_note_that_was_removed_meanwhile_never_lands(service, rig, said, removal):
    if not said.startswith("remember"):
        service.model.chat.then("How nice, wasps.")
    with rig.down("database"):
        say(service, said, id="wasps")
    removal(service)
    assert_gone(service, rig)
    assert "wasps" not in all_stored_text(service)


@pytest.mark.parametrize("said", ["I keep wasps", "The wasps are restless", "remember that user keeps wasps"])
def test_a_queued_turn_or_note_cannot_teach_a_forgotten_memory_again(service, rig, said):
    note(service, "User keeps wasps")
    with rig.down("database"):
        say(service, said)
    forget_memory(service, "wasps")
    rig.settle()
    assert_gone(service, rig)


def test_a_queued_repeat_still_teaches_its_other_facts(service, rig):
    note(service, "User keeps wasps")
    with rig.down("database"):
        say(service, "I keep wasps and I keep goats")
    forget_memory(service, "wasps")
    assert_gone(service, rig)
    assert texts(service) == ["User keeps goats"]


def test_a_note_whose_write_was_stalled_does_not_come_back_after_it_was_forgotten(service, rig):
    note(service, "User keeps wasps")
    rig.database.stall()
    assert service.post("/v1/memories", scope=SCOPE, text="User keeps wasps").status == 503
    rig.database.heal(keep_stalled=True)
    forget_memory(service, "wasps")
    rig.database.deliver_stalled()
    assert_gone(service, rig)


@pytest.mark.parametrize("removal", ["forget", "delete", "thread"])
def test_the_answer_that_a_bot_stores_after_its_question_was_removed_is_hidden(service, rig, removal):
    store(service, {"id": "wasps", "content": "I keep wasps"})
    flush(service)
    REMOVALS[removal](service)
    store(service, bot("How nice, wasps."), "I keep ants")
    store(service, bot("Ants are busy."))
    assert_gone(service, rig)
    assert "I keep ants" in prompt_text(service) and "Ants are busy." in prompt_text(service)


@pytest.mark.parametrize("order", ["together", "question first", "answer first"])
def test_the_queued_answer_to_a_deleted_queued_message_is_hidden(service, rig, order):
    messages = [{"id": "wasps", "content": "I keep wasps"}, bot("How nice, wasps.")]
    with rig.down("database"):
        for batch in [messages] if order == "together" else [messages[:1], messages[1:]]:
            store(service, *batch)
    delete_message(service)
    jobs = rig.take_jobs()
    assert all(map(rig.run_job, reversed(jobs) if order == "answer first" else jobs))
    assert [(m["content"], m["forgotten"]) for m in history(service)] == [("How nice, wasps.", True)]
    assert_gone(service, rig)


def test_a_repeated_erasure_is_not_finished_until_the_first_ones_rows_are_gone(service, rig):
    store(service, "I keep wasps")
    rig.database.refuse(after=1)
    assert erase(service)["finished"] is False
    rig.heal()
    assert erase(service)["finished"] is True
    assert "wasps" not in all_stored_text(service)


def test_a_greeting_after_an_erasure_is_not_taken_for_an_old_answer(service, rig):
    store(service, {"id": "wasps", "content": "I keep wasps"})
    delete_message(service)
    erase(service)
    store(service, bot("Welcome!"))
    assert "Welcome!" in next_prompt(service)


@pytest.mark.parametrize("said", ["remember that I keep wasps", "what do you remember?", "Forget: the gate"])
def test_a_command_that_is_crossed_by_an_erasure_says_so_and_keeps_nothing(service, rig, said, monkeypatch):
    note(service, "The gate is blue")
    read_state = command_run.exchange_state
    monkeypatch.setattr(command_run, "exchange_state", lambda *given: (read_state(*given), erase(service))[0])
    replied = say(service, said)
    assert (replied["reply"], replied["stored"]) == (answers.ERASED_MEANWHILE, False)
    assert contents(service) == texts(service) == []


def test_a_reply_that_began_while_an_erasure_waited_for_its_lock_keeps_nothing(service, rig):
    note(service, "User keeps wasps")
    with psycopg.connect(service.database_url) as writer, ThreadPoolExecutor() as threads:
        writer.execute("select from threadkeep.scopes for no key update")
        erasing = threads.submit(erase, service)
        eventually(lambda: service.sql("select pid from pg_locks where not granted"))

        def meanwhile(_):
            writer.rollback()
            erasing.result()
            return "You keep wasps."

        service.model.chat.then(meanwhile)
        assert say(service, "Which insects are mine?")["stored"] is False
    assert "wasps" not in all_stored_text(service)


def test_a_list_lapses_when_the_person_moved_on_during_an_outage(service, rig):
    note(service, "The gate is blue")
    say(service, "forget the gate")
    with rig.down("database"):
        say(service, "How many eggs go into an omelette?")
    service.drain()
    say(service, "1")
    assert texts(service) == ["The gate is blue"]


@pytest.mark.parametrize("said", ["all", "forget the wasps"])
def test_a_model_that_gets_a_pick_during_an_outage_is_told_that_nothing_was_forgotten(service, rig, said):
    note(service, "The wasps are mine")
    say(service, "forget: wasps")
    with rig.down("database"):
        say(service, said)
        assert "nothing was forgotten" in recall(service, said)["prompt"][-1]["content"]
    assert "nothing was forgotten" in prompt_text(service)


@pytest.mark.parametrize("fault", ["hang", "garbage"])
def test_a_failing_model_delays_a_menu_by_at_most_15_seconds_and_search_makes_it(service, rig, clock, fault):
    note(service, "The wasps are mine")
    started = clock.now
    with rig.down("model", fault=fault):
        assert [item["text"] for item in say(service, "forget: wasps")["items"]] == ["The wasps are mine"]
    assert clock.now - started <= 15.001
    assert say(service, "all")["reply"] == answers.FORGOTTEN
