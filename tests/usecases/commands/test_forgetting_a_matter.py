"""Forgetting takes the matter, wherever it stands, and nothing else."""

import pytest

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
    recall,
    say,
    store,
    teach,
    texts,
)

THREE_THINGS = "I row for Initrode, I own a tortoise and I'm allergic to sesame"
THREE_FACTS = ["User rows for Initrode", "User owns a tortoise", "User is allergic to sesame"]


def delete(service, text):
    (memory,) = [memory for memory in memories(service) if memory["text"] == text]
    ok(service.delete(f"/v1/memories/{memory['id']}"), 204)


def pick(service, text):
    listed = [item["text"] for item in say(service, f"forget: {text}")["items"]]
    assert say(service, str(listed.index(text) + 1))["reply"] == "Forgotten."


def pick_all(service, text):
    say(service, f"forget: {text}")
    assert say(service, "all")["reply"] == "Forgotten."


def in_use(service):
    return [m["content"] for m in history(service) if not m["forgotten"] and not m["command"]]


def prompts(service, question):
    return repr([recall(service, question, **where)["prompt"] for where in ({}, {"thread": "main"})])


either_way = pytest.mark.parametrize("forget", [delete, pick])


@pytest.mark.parametrize("forget", [delete, pick, pick_all])
def test_other_memories_of_the_same_message_stay_and_their_quotes_show_nothing(service, forget):
    store(service, THREE_THINGS, bot("Good to know."))
    service.model.extract.then({"facts": [fact(text, THREE_THINGS, pinned="sesame" in text) for text in THREE_FACTS]})
    flush(service)
    forget(service, THREE_FACTS[0])
    assert sorted(texts(service)) == sorted(THREE_FACTS[1:])
    assert "Initrode" not in repr(memories(service, status="all")) + prompts(service, "Whom do I row for?")
    assert ("Initrode" in all_stored_text(service)) == (forget is delete)


def test_a_picked_message_still_teaches_what_else_it_said(service):
    store(service, THREE_THINGS)
    pick_all(service, "I row for Initrode")
    assert "Initrode" not in all_stored_text(service)
    service.model.extract.then({"facts": [fact(THREE_FACTS[2], "I'm allergic to sesame")]})
    flush(service)
    assert texts(service) == THREE_FACTS[2:]


def test_all_takes_what_the_menu_counted_and_that_holds_the_words(service):
    for n in range(14):
        note(service, f"Ingrid runs workshop {n}")
    note(service, "Astrid runs the canteen")
    store(service, *(f"Ingrid rang about parcel {n}" for n in range(130)), "Astrid rang about the soup")
    service.drain()
    listed = say(service, "forget everything about Ingrid")
    assert len(listed["items"]) == 20 and "124 more" in listed["reply"]
    say(service, "all")
    assert "Ingrid" not in all_stored_text(service)
    assert (texts(service), in_use(service)) == (["Astrid runs the canteen"], ["Astrid rang about the soup"])


@either_way
def test_the_bots_later_mentions_go_too(service, forget):
    teach(service, "I have lupus", "User has lupus")
    store(service, "Is a sunny holiday wise?", bot("With lupus, mind the sun."), "And skiing?", bot("Skiing is fine."))
    forget(service, "User has lupus")
    assert in_use(service) == ["Is a sunny holiday wise?", "And skiing?", "Skiing is fine."]


@either_way
def test_a_common_word_takes_only_what_restates_the_memory(service, forget):
    teach(service, "I like cheese", "Likes cheese")
    store(service, bot("Who does not?"))
    kept = [text for n in range(6) for text in (f"Which cheese suits dish {n}?", f"Grate your cheese like chef {n}.")]
    store(service, *(bot(text) if n % 2 else text for n, text in enumerate(kept)))
    store(service, "Any gift ideas?", bot("Since you like cheese, a fondue set."))
    forget(service, "Likes cheese")
    assert in_use(service) == [*kept, "Any gift ideas?"]


@either_way
def test_a_waiting_repeat_is_hidden_and_teaches_only_its_other_facts(service, forget):
    teach(service, "I have lupus", "User has lupus")
    store(service, "My lupus flared up again, and I have started fencing", "I'm allergic to latex")
    forget(service, "User has lupus")
    assert "lupus" not in prompts(service, "What flared up?")
    offered = [fact("Lupus flared up", "My lupus flared up"), fact("User fences", "I have started fencing")]
    service.model.extract.then({"facts": offered})
    flush(service)
    assert "lupus" not in repr(service.model.extract_requests[-1])
    assert (texts(service), in_use(service)) == (["User fences"], ["I'm allergic to latex"])
    teach(service, "I have lupus", "User has lupus")
    assert "User has lupus" in texts(service)


@either_way
def test_another_thing_of_the_same_kind_or_about_the_same_person_stays(service, forget):
    teach(service, "I am allergic to sesame", "User is allergic to sesame")
    note(service, "Ingrid likes tea")
    others = ["I am allergic to latex", "Ingrid is visiting on Sunday"]
    store(service, *others)
    forget(service, "User is allergic to sesame")
    forget(service, "Ingrid likes tea")
    assert in_use(service) == others


def test_after_a_pick_the_answer_and_the_command_are_nowhere(service):
    service.model.chat.then("Kaunas is charming")
    say(service, "The retreat is in Kaunas", id="told")
    for message in ("forget the retreat", "none", "forget the retreat", "all"):
        say(service, message)
    kept = all_stored_text(service) + service.get("/v1/export", scope=SCOPE).text
    assert "Kaunas" not in kept and "retreat" not in kept
    assert "charming" not in say(service, "The retreat is in Kaunas", id="told")["reply"]


def test_an_earlier_version_can_be_forgotten_by_itself(service):
    teach(service, "I live in Ghent", "User lives in Ghent")
    teach(service, "Home is Turku now", "User lives in Turku", replaces="User lives in Ghent")
    pick_all(service, "Ghent")
    assert "Ghent" not in all_stored_text(service) and texts(service) == ["User lives in Turku"]


def test_text_that_is_not_learned_is_found_in_any_alphabet_and_at_any_depth(service):
    names = {"Bjørn": "bjorn", "Łucja": "ŁUCJA", "Schloßallee": "schlossallee", "Yıldız": "Yıldız", "Ёлкин": "ёлкин"}
    names |= {"Νίκος": "ΝΙΚΟΣ", "山田": "山田", "שָׁלוֹם": "שלום"}
    store(service, *(f"Ask {name} first" for name in names), "Lorem ipsum. " * 3000 + "Ask Quentin", learn=False)
    service.sql("update messages set terms = null")  # As the released version stored them.
    for _ in range(11):
        store(service, *["Good morning"] * 500, thread="other", learn=False)
    for name, asked in (names | {"Quentin": "quentin"}).items():
        (item,) = ok(service.post("/v1/forget", scope=SCOPE, query=asked))["items"]
        assert name in item["text"]


def test_an_author_is_named_in_any_alphabet(service):
    store(service, {"content": "The tide was high", "author": "Bjørn Aas"}, {"content": "So it was", "author": "Kim"})
    assert "by_named_author" in recall(service, "What did Bjørn say of the tide?")["items"][0]["signals"]


def test_a_program_picks_by_id(service):
    store(service, {"id": "three", "content": THREE_THINGS})
    service.model.extract.then({"facts": [fact(text, THREE_THINGS) for text in THREE_FACTS]})
    flush(service)
    ids = [item["id"] for item in ok(service.post("/v1/forget", scope=SCOPE, query="Initrode"))["items"]]
    assert ok(service.post("/v1/forget", scope=SCOPE, ids=[*ids, "unknown"]))["deleted"] == 2
    assert sorted(texts(service)) == sorted(THREE_FACTS[1:]) and "Initrode" not in all_stored_text(service)
    assert service.post("/v1/forget", scope=SCOPE).status == 422


def test_an_own_bots_answer_from_an_earlier_recall_is_hidden_until_the_user_says_it_anew(service):
    note(service, "User has lupus")
    delete(service, "User has lupus")
    store(service, "Is a sunny holiday wise?", bot("With lupus, mind the sun."))
    store(service, "What is lupus?", bot("Lupus is an illness."))
    assert in_use(service) == ["Is a sunny holiday wise?", "What is lupus?", "Lupus is an illness."]


def test_a_bare_forget_that_was_chat_is_chat_the_next_time_too(service):
    service.model.chat.always("All right, no more about the diet.")
    assert {say(service, "forget the diet")["reply"] for _ in range(2)} == {"All right, no more about the diet."}
    assert "cannot forget" in recall(service, "forget the diet")["prompt"][-1]["content"]


def test_the_same_event_on_another_day_keeps_its_message(service):
    for day in ("2026-03-02", "2026-03-09"):
        said = {"content": "I swam across the quarry", "created_at": f"{day}T10:00:00Z"}
        teach(service, said, "Swam across the quarry", kind="event", on=day)
    (first,) = [memory for memory in memories(service) if memory["on"] == "2026-03-02"]
    ok(service.post("/v1/forget", scope=SCOPE, ids=[first["id"]]))
    assert [(memory["on"], len(memory["quotes"])) for memory in memories(service)] == [("2026-03-09", 1)]
    assert in_use(service) == ["I swam across the quarry"]


def test_a_plan_goes_with_its_proposal_and_leaves_other_acceptances(service):
    store(service, bot("Shall we say cold showers at dawn?"))
    teach(service, "Brilliant suggestion", "Agreed on cold showers at dawn", kind="plan")
    store(service, bot("Shall I book the dentist?"), "Brilliant suggestion", thread="other")
    pick(service, "Agreed on cold showers at dawn")
    assert in_use(service) == ["Shall I book the dentist?", "Brilliant suggestion"]
