import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.fakes.model import Raw
from tests.harness.talk import (
    SCOPE,
    bot,
    fact,
    flush,
    memories,
    note,
    ok,
    prompt_text,
    recall,
    say,
    small_talk,
    status,
    store,
    teach,
    texts,
)

BEES = {"facts": [fact("User keeps bees", "I keep bees")]}


def completion(finish_reason="stop", **message):
    return Raw({"choices": [{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}]})


def shown(service):
    return [request["messages"][-1]["content"] for request in service.model.extract_requests]


def let_retries_pass(service, rounds):
    for _ in range(rounds):
        service.sql("update threads set retry_at = now()")
        service.drain(hidden=True)


def test_a_fact_carries_its_source_and_its_words(service):
    teach(service, {"id": "m1", "content": "I keep bees", "created_at": "2025-05-01T10:00:00Z"}, "User keeps bees")
    (learned,) = memories(service)
    assert (learned["kind"], learned["sources"], learned["created_at"]) == ("fact", ["m1"], "2025-05-01T10:00:00Z")
    assert learned["quotes"][0]["text"] == "I keep bees"


def test_a_quiet_thread_is_extracted_whole(service):
    store(service, "I keep bees")
    service.model.extract.then(BEES)
    service.sweep()
    service.drain()
    assert memories(service) == []
    service.sql("update threads set last_stored_at = now() - interval '10 minutes'")
    service.sweep()
    service.drain()
    assert (texts(service), status(service)["unextracted"]) == (["User keeps bees"], 0)


def test_the_sweeper_finds_work_whose_job_was_lost(service):
    store(service, *small_talk(20))
    service.queues.reset()
    service.sweep()
    service.drain()
    assert (status(service)["unextracted"], status(service)["unembedded"]) == (12, 0)


def test_without_a_model_extraction_waits(service):
    service.configure(OPENAI_API_KEY=None, OPENAI_BASE_URL=None)
    store(service, "I keep bees")
    flush(service)
    assert (status(service)["unextracted"], status(service)["last_failure"], service.queued()) == (1, None, [])


@pytest.mark.parametrize(
    ("said", "quote", "kept"),
    [
        ("Well, I  KEEP\nbees.", "i keep bees", True),
        ("I’m a ﬁsher", "I'm a fisher.", True),
        ("私は猫を飼っています", "猫を飼って", True),
        ("ฉันแพ้กุ้งมาก", "แพ้กุ้ง", True),
        ("I use a <div> a lot", "I use a &lt;div>", True),
        ("I keep beetles", "I keep bee", False),
        ("I can't swim", "I can", False),
        ("Meat is fine", "eat", False),
        ("Hello", "You keep wasps", False),
        ("Hello.", ".", False),
        ("Hello", "", False),
    ],
)
def test_a_fact_needs_a_quote_from_a_users_message(service, said, quote, kept):
    old = note(service, "An old note")
    store(service, said, bot("You keep wasps"))
    service.model.extract.then({"facts": [fact("A new fact", quote, replaces=[1])]})
    flush(service)
    assert texts(service) == (["A new fact"] if kept else [old["text"]])
    assert status(service)["unextracted"] == 0


def test_the_bots_own_sentence_is_no_fact_whatever_its_quote(service):
    store(service, "I feel bloated", bot("I see. You are probably lactose intolerant. I feel bloated is a clue."))
    guess, stated = "You are probably lactose intolerant.", "I feel bloated"
    service.model.extract.then({"facts": [fact(guess, stated), fact(stated, stated)]})
    flush(service)
    assert texts(service) == [stated]


def test_a_fact_is_kept_although_the_bot_confirmed_it_in_the_same_words(service):
    store(service, "My daughter Mia has a peanut allergy", bot("Understood: Mia is allergic to peanuts."))
    service.model.extract.then({"facts": [fact("Mia is allergic to peanuts", "Mia has a peanut allergy")]})
    flush(service)
    assert texts(service) == ["Mia is allergic to peanuts"]


def test_the_same_words_from_two_people_are_each_the_source_of_their_own_fact(service):
    store(service, *({"content": "I am vegan", "author": name, "id": name} for name in ("Ines", "Tomas")))
    service.model.extract.then({"facts": [fact(f"{name} is vegan", "I am vegan") for name in ("Ines", "Tomas")]})
    flush(service)
    learned = {memory["text"]: (memory["author"], memory["sources"]) for memory in memories(service)}
    assert learned == {"Ines is vegan": ("Ines", ["Ines"]), "Tomas is vegan": ("Tomas", ["Tomas"])}


def test_recalled_text_is_not_shown_to_extraction_as_new(service):
    teach(service, "My bicycle is a green Brompton", "User has a bicycle", thread="old")
    say(service, "Which bicycle do I ride?")
    assert "Brompton" in prompt_text(service)
    flush(service)
    assert "Brompton" not in shown(service)[-1]


def test_extraction_sees_each_messages_own_day_speaker_and_the_question_before(service):
    service.configure(THREADKEEP_EXTRACT_FOCUS="food and training")
    store(service, bot("Are you vegetarian?"))
    flush(service)
    store(service, {"content": "Yes", "author": "Ana", "created_at": "2025-03-01T20:00:00Z"}, timezone="Asia/Tokyo")
    flush(service)
    (text,) = shown(service)
    assert text.endswith("Sunday 2025-03-02:\nuser (Ana): Yes") and "Are you vegetarian?" in text
    assert "food and training" in service.model.extract_requests[0]["messages"][0]["content"]


def test_a_changed_fact_replaces_the_old_one_and_keeps_its_pin_if_the_model_does_not_say(service):
    teach(service, "I take 5 mg a day", "User takes 5 mg a day", pinned=True)
    teach(service, "Now I take 10 mg", "User takes 10 mg a day", replaces="User takes 5 mg a day", pinned=None)
    new, old = memories(service, status="all")
    assert (new["status"], new["pinned"], old["status"], old["replaced_by"]) == ("current", True, "replaced", new["id"])
    assert [entry["text"] for entry in recall(service, "dose")["profile"]] == ["User takes 10 mg a day"]


def test_two_changes_in_one_batch_leave_the_last(service):
    teach(service, "I live in Porto", "User lives in Porto")
    store(service, "I moved to Oslo", "And now on to Bergen")
    changes = [
        fact("User lives in Bergen", "on to Bergen", replaces=[1]),
        fact("User lives in Oslo", "Oslo", replaces=[1]),
    ]
    service.model.extract.then({"facts": changes})
    flush(service)
    assert texts(service) == ["User lives in Bergen"]


@pytest.mark.parametrize("flagged", [True, False])
def test_old_history_never_overrules_the_present(service, flagged):
    def old(year):
        return {"content": "I live in Porto", "created_at": f"{year}-01-01T00:00:00Z"}

    if not flagged:
        teach(service, old(2020), "User lives in Porto")
    teach(service, "I live in Oslo", "User lives in Oslo", replaces=None if flagged else "User lives in Porto")
    teach(service, old(2019), "User lives in Porto", replaces="User lives in Oslo" if flagged else None)
    (current,) = memories(service)
    assert current["text"] == "User lives in Oslo"
    assert [m["replaced_by"] for m in memories(service, status="all") if m != current] == [current["id"]]


def test_a_number_that_was_not_shown_replaces_nothing(service):
    teach(service, "I live in Porto", "User lives in Porto")
    store(service, "I keep bees")
    service.model.extract.then({"facts": [fact("User keeps bees", "I keep bees", replaces=[0, 2, -1, 10**30])]})
    flush(service)
    assert len(memories(service)) == 2


@pytest.mark.parametrize(
    ("shared", "speaker", "replaced"), [(False, "ana", True), (False, "ben", False), (True, "ana", False)]
)
def test_only_its_author_corrects_a_note_and_never_in_a_shared_scope(service, shared, speaker, replaced):
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=shared, learn=True))
    note(service, "Lunch is at noon", author="ana")
    teach(
        service, {"content": "Lunch is at one now", "author": speaker}, "Lunch is at one", replaces="Lunch is at noon"
    )
    assert ("Lunch is at noon" not in texts(service)) == replaced


def test_saying_a_thing_eight_times_gives_one_memory_with_all_its_sources(service):
    for thread in range(4):
        store(service, "I keep bees", "I keep bees", thread=str(thread))
    service.model.extract.always({"facts": BEES["facts"] * 2})
    flush(service)
    (learned,) = memories(service)
    assert len(learned["sources"]) == 8


def test_a_pinned_fact_is_in_the_prompt_after_300_newer_ones(service):
    teach(service, "I am allergic to peanuts", "User is allergic to peanuts", pinned=True, thread="old")
    store(service, "Lots of news", thread="old")
    service.model.extract.then({"facts": [fact(f"User owns stamp number {n}", "Lots of news") for n in range(300)]})
    flush(service)
    say(service, "Tell me about stamps")
    assert "User is allergic to peanuts" in prompt_text(service)
    found = recall(service, "Tell me about stamps")
    assert "peanuts" in found["context"].splitlines()[0] and len(found["profile"]) == 50


def test_the_oldest_fact_is_shown_to_the_extraction_that_changes_it(service):
    teach(service, "My home is Porto", "User lives in Porto")
    store(service, "Lots of news")
    service.model.extract.then({"facts": [fact(f"User owns stamp number {n}", "Lots of news") for n in range(200)]})
    flush(service)
    teach(service, "I relocated to Lisbon, my new home city", "User lives in Lisbon", replaces="User lives in Porto")
    assert "User lives in Porto" not in texts(service) and "User lives in Lisbon" in texts(service)


def test_a_much_discussed_subject_does_not_crowd_out_the_fact_that_changes(service):
    teach(service, "My home is Porto", "User lives in Porto")
    store(service, "Lots of news")
    runs = [f"User ran {n} km {where}" for n in range(3, 33) for where in ("on the track", "with the running club")]
    service.model.extract.then({"facts": [fact(run, "Lots of news") for run in runs]})
    flush(service)
    store(service, "I ran 10 km today", "The running club meets at the track")
    teach(service, "We have moved to Lisbon", "User lives in Lisbon", replaces="User lives in Porto")
    assert "User lives in Porto" not in texts(service) and "User lives in Lisbon" in texts(service)


def test_pinned_memories_that_outgrow_their_room_are_counted(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    for n in range(53):
        note(service, f"Rule {n}", pinned=True)
    assert say(service, "Hello")["pinned_left_out"] == 3
    found = recall(service, "Hello", max_tokens=100)
    assert found["pinned_left_out"] == 53 - found["context"].count("Rule") > 3


def test_a_passing_state_leaves_the_profile_when_it_lapses(service):
    today = datetime.now(UTC).date()
    teach(service, "I was away until yesterday", "User was away", until=str(today - timedelta(days=1)), pinned=True)
    teach(service, "I am on a diet until tonight", "User is on a diet", until=str(today))
    found = recall(service, "Explain photosynthesis")
    assert ([entry["text"] for entry in found["profile"]], found["pinned_left_out"]) == (["User is on a diet"], 0)
    assert len(memories(service)) == 2


@pytest.mark.parametrize(
    "wrapped",
    ["```json\n%s\n```", '<think>{"facts": []} would be wrong</think>\n%s', "Here you go:\n```\n%s\n```\nDone."],
)
def test_json_in_a_fence_or_after_thinking_is_read(service, wrapped):
    store(service, "I keep bees")
    service.model.extract.then(wrapped % json.dumps(BEES))
    flush(service)
    assert texts(service) == ["User keeps bees"]


@pytest.mark.parametrize(
    "failure",
    [
        completion(content=None, refusal="I cannot"),
        completion("length", content='{"facts": []}'),
        '{"facts": [{"text": "User keeps',
        '<think>perhaps {"facts": []}',
        '{"memories": []}',
        "",
        500,
    ],
)
def test_a_bad_answer_is_a_failure_that_is_shown_and_retried(service, failure):
    store(service, "I keep bees")
    service.model.extract.then(failure, BEES)
    flush(service)
    failed = status(service)
    assert (failed["unextracted"], failed["last_failure"]["step"], len(service.queued())) == (1, "extraction", 1)
    let_retries_pass(service, 1)
    assert (texts(service), status(service)["last_failure"], service.queued()) == (["User keeps bees"], None, [])


def test_a_batch_that_keeps_failing_is_split_and_blocks_nothing(service):
    store(service, *small_talk(6), "poison", *small_talk(6), "I keep bees")
    service.model.extract.always(lambda asked: "broken" if "poison" in str(asked["messages"]) else BEES)
    flush(service)
    let_retries_pass(service, 8)
    after = status(service)
    assert (texts(service), after["unextracted"], after["failed"]) == (["User keeps bees"], 1, 1)
    assert after["last_failure"] is not None
    service.model.extract.always(None)
    flush(service)
    assert (status(service)["unextracted"], status(service)["last_failure"]) == (0, None)


def test_an_outage_sets_no_message_aside(service):
    store(service, "I keep bees")
    service.model.extract.always(503)
    flush(service)
    let_retries_pass(service, 8)
    assert (status(service)["unextracted"], status(service)["failed"]) == (1, 0)


def test_a_long_history_and_a_huge_message_are_extracted_in_bounded_batches(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    store(service, *small_talk(400), "filler words here. " * 5000 + "I keep bees")
    service.model.extract.always(BEES)
    flush(service)
    assert max(map(len, shown(service))) < 18_000
    assert sorted(int(line.split()[-1]) for t in shown(service) for line in t.splitlines() if "Remark" in line) == list(
        range(0, 400, 2)
    )
    assert (texts(service), status(service)["unextracted"]) == (["User keeps bees"], 0)


def test_extraction_costs_little_for_each_turn(service):
    turns = 60
    service.model.extract.always(
        lambda asked: {"facts": [fact(f"User ran lap {len(shown(service))}.{n} in the park", "lap") for n in range(4)]}
    )
    for n in range(turns):
        said = f"Today I ran lap {n} in the park and then had porridge with blueberries, which was a treat."
        store(service, said, bot("That sounds like a fine start to the day. How did your knee feel afterwards?"))
        service.drain()
    sent = sum(len(json.dumps(request).encode()) for request in service.model.extract_requests)
    assert 0 < len(service.model.extract_requests) <= turns / 3 and sent / turns <= 3000


def test_the_prompt_stays_the_same_size_from_10_to_10000_turns(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    service.model.extract.always(
        lambda asked: {"facts": [fact(f"User ran lap {len(shown(service)):05} in the park", "park")]}
    )
    sizes, stored = {}, 0
    for turns in (10, 100, 2000, 10_000):
        while stored < turns:
            batch = range(stored, min(turns, stored + 250))
            store(service, *(m for n in batch for m in (f"I ran lap {n:05} in the park", bot("Well done"))))
            stored = batch.stop
        service.drain()
        prompt = recall(service, "How were my laps in the park?", thread="main")["prompt"]
        sizes[turns] = sum(len(message["content"]) for message in prompt)
    # It grows only until the profile and the recall budget are full.
    assert max(sizes.values()) < 8000 and sizes[10_000] < 1.1 * sizes[2000], sizes


def test_of_a_hidden_message_only_the_remainder_is_read_and_it_can_still_change_a_fact(service):
    teach(service, "I live in Porto", "User lives in Porto")
    store(service, "I owe money. " * 2000 + "I moved to Oslo")
    service.sql("update messages set forgotten = true where seq in (select seq from backlog)")
    service.sql("delete from passages where seq in (select seq from backlog)")
    service.sql("update backlog set remainder = 'I moved to Oslo'")
    service.model.extract.then({"facts": [fact("User lives in Oslo", "moved to Oslo", replaces=[1])]})
    flush(service)
    (text,) = shown(service)[1:]
    assert "money" not in text and texts(service) == ["User lives in Oslo"]
