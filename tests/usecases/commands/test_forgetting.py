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
    teach,
    texts,
)


def ask(service):
    say(service, "Where do I live, which city?")
    return prompt_text(service)


def move_house(service):
    teach(service, {"id": "porto", "content": "I live in Porto"}, "User lives in Porto")
    store(service, bot("Porto is lovely"), "I like trams")
    teach(service, {"id": "oslo", "content": "I moved to Oslo"}, "User lives in Oslo", replaces="User lives in Porto")
    store(service, bot("Oslo is cold"))
    service.drain()
    assert "Oslo" in ask(service)
    return memories(service)[0]


def test_a_deleted_memory_takes_its_versions_sources_and_answers_out_of_every_prompt(service):
    ok(service.delete(f"/v1/memories/{move_house(service)['id']}"), 204)
    assert "Oslo" not in repr([service.redis.hgetall(key) for key in service.redis.scan_iter()])
    prompt = ask(service)
    assert "Oslo" not in prompt and "Porto" not in prompt and "trams" in prompt
    assert memories(service, status="all") == []
    marked = [m["content"] for m in history(service) if m["forgotten"]]
    assert marked == ["I live in Porto", "Porto is lovely", "I moved to Oslo", "Oslo is cold"]


def test_pinning_hides_nothing(service):
    memory = move_house(service)
    assert ok(service.patch(f"/v1/memories/{memory['id']}", pinned=True))["sources"] == ["oslo"]
    assert "Oslo" in recall(service, "Explain photosynthesis", max_tokens=20)["context"]
    assert not any(m["forgotten"] for m in history(service))


def test_a_deleted_message_takes_what_was_learned_only_from_it(service):
    teach(service, {"id": "a", "content": "I keep bees"}, "User keeps bees")
    teach(service, {"id": "b", "content": "My bees are well"}, "User keeps bees")
    ok(service.delete("/v1/messages", scope=SCOPE, id="a"), 204)
    assert memories(service)[0]["sources"] == ["b"]
    ok(service.delete("/v1/messages", scope=SCOPE, id="b"), 204)
    assert "bees" not in all_stored_text(service)
    assert service.delete("/v1/messages", scope=SCOPE, id="b").status == 404


def test_deleting_the_source_of_a_change_undoes_the_change(service):
    move_house(service)
    ok(service.delete("/v1/messages", scope=SCOPE, id="oslo"), 204)
    assert [(m["text"], m["status"]) for m in memories(service, status="all")] == [("User lives in Porto", "current")]
    prompt = ask(service)
    assert "Oslo" not in prompt and "outdated" not in prompt
    assert "Porto" in ok(service.post("/v1/forget", scope=SCOPE, query="Porto"))["items"][0]["text"]


def test_undoing_a_change_does_not_double_what_was_said_anew(service):
    move_house(service)
    note(service, "User lives in Porto")
    ok(service.delete("/v1/messages", scope=SCOPE, id="oslo"), 204)
    new, old = memories(service, status="all")
    assert (new["status"], old["replaced_by"]) == ("current", new["id"])


def test_an_answer_that_repeats_a_note_can_be_forgotten_where_nothing_is_learned(service):
    service.configure(THREADKEEP_NOTE_WRITERS="*")
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    say(service, "remember that Zoë is on leave for treatment in March", author="ana")
    service.model.chat.then("Zoë is away for her treatments.", "Lunch is at noon.")
    say(service, "Who is away in spring?", author="ben")
    say(service, "When is lunch?", author="ben")
    listed = say(service, "forget Zoe's treatment", author="ana")["items"]
    assert [item["kind"] for item in listed] == ["note", "message"]
    say(service, "all", author="ana")
    say(service, "Anything else?", author="cy")
    assert "Zoë" not in prompt_text(service) and "noon" in prompt_text(service)


def test_forget_lists_a_persons_own_words_first_and_nothing_unrelated(service):
    for n in range(8):
        store(service, f"My ex Marco called again, time {n}", bot(f"Sorry that Marco called, time {n}"))
    store(service, "I like pizza", "My sister is visiting", "The phone rang all day")
    service.drain()
    listed = say(service, "forget Marco")
    assert [item["text"].split()[0] for item in listed["items"]] == ["My"] * 8 + ["Sorry"] * 2
    assert "6 more" in listed["reply"]
    say(service, "all")
    assert "Marco" not in ask(service)
    assert [item["text"] for item in say(service, "forget my sister")["items"]] == ["My sister is visiting"]


def test_a_message_that_was_waiting_cannot_teach_a_forgotten_fact_again(service):
    teach(service, "I keep bees", "User keeps bees")
    store(service, "As I said, I keep bees")
    ok(service.delete(f"/v1/memories/{memories(service)[0]['id']}"), 204)
    service.model.extract.then({"facts": [fact("User keeps bees", "I keep bees")]})
    flush(service)
    assert (memories(service), recall(service, "bees")["context"]) == ([], "")
    teach(service, "I keep bees again", "User keeps bees")
    assert texts(service) == ["User keeps bees"]


def test_forget_lists_memories_and_the_messages_that_repeat_them_and_deletes_nothing(service):
    note(service, "The gate is blue", pinned=True)
    store(service, "We painted the gate blue")
    service.drain()
    items = ok(service.post("/v1/forget", scope=SCOPE, query="blue gate"))["items"]
    assert [(item["kind"], item["id"]) for item in items] == [
        ("note", memories(service)[0]["id"]),
        ("message", history(service)[0]["id"]),
    ]


def test_an_unknown_memory_is_a_404(service):
    for memory_id in ("nonsense", "00000000-0000-0000-0000-000000000000"):
        assert service.delete(f"/v1/memories/{memory_id}").status == 404
        assert service.patch(f"/v1/memories/{memory_id}", pinned=True).status == 404


def test_erase_leaves_no_text_and_spares_other_scopes(service):
    move_house(service)
    note(service, "Keep this", scope="user:421")
    counts = ok(service.post("/v1/erase", scope=SCOPE))
    assert counts == {"messages": 7, "memories": 2, "finished": True}
    left = all_stored_text(service)
    assert not any(word in left.lower() for word in ("oslo", "porto", "tram", f"{SCOPE},"))
    assert texts(service, "user:421") == ["Keep this"]
    assert say(service, "Hello again")["stored"] and len(history(service)) == 2


def test_an_erased_channel_stays_shared(service):
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    ok(service.post("/v1/erase", scope=SCOPE))
    store(service, "My bicycle is green")
    assert recall(service, "bicycle")["items"] == []
