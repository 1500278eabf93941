from tests.harness.talk import SCOPE, bot, fact, flush, history, memories, note, ok, recall, store, teach, texts


def correct(service, old, new, **fields):
    (memory,) = [memory for memory in memories(service) if memory["text"] == old]
    return ok(service.patch(f"/v1/memories/{memory['id']}", text=new, **fields))


def test_a_correction_changes_the_current_version_and_hides_no_history(service):
    teach(service, "The scale says 91 kg", "Weighs 91 kg")
    teach(service, "Down to 88 kg on the scale", "Weighs 88 kg", replaces="Weighs 91 kg")
    store(service, bot("Well done"))
    corrected = correct(service, "Weighs 88 kg", "Weighs 86 kg")
    wrong, current, first = memories(service, status="all")
    assert [(m["text"], m["status"], m["never_true"], m["replaced_by"]) for m in (first, wrong, current)] == [
        ("Weighs 91 kg", "replaced", False, wrong["id"]),
        ("Weighs 88 kg", "replaced", True, corrected["id"]),
        ("Weighs 86 kg", "current", False, None),
    ]
    assert not any(message["forgotten"] for message in history(service))
    lines = recall(service, "What did the scale say I weigh?")["context"].splitlines()
    assert [line for line in lines if "91 kg" in line] and [line for line in lines if "86 kg" in line]
    assert all("(outdated)" in line for line in lines if "88 kg" in line)


def test_a_correction_keeps_the_end_the_pin_the_quote_and_the_rest_of_the_source(service):
    said = {"id": "trip", "content": "I am in Brugges until 2099-03-04, hotel voucher QK-7731"}
    teach(service, said, "Is in Brugges", pinned=True, until="2099-03-04")
    (before,) = memories(service)
    after = correct(service, "Is in Brugges", "Is in Bruges")
    assert after == before | {"text": "Is in Bruges"} and after["expires_at"] and after["quotes"]
    assert "QK-7731" in recall(service, "What is my hotel voucher?")["context"]
    ok(service.delete("/v1/messages", scope=SCOPE, id="trip"), 204)
    assert texts(service, status="all") == ["Is in Bruges"]


def test_older_words_do_not_overrule_a_correction(service):
    teach(service, "I have 3 hens", "Has 3 hens")
    store(service, "Yes, I have 3 hens")
    correct(service, "Has 3 hens", "Has 4 hens")
    service.model.extract.then({"facts": [fact("Has 3 hens", "I have 3 hens", replaces=[1])]})
    flush(service)
    assert texts(service) == ["Has 4 hens"]


def test_a_correction_into_another_memory_is_a_conflict(service):
    note(service, "The gate is blue")
    other = note(service, "The gate is red")
    assert service.patch(f"/v1/memories/{other['id']}", text="the gate is blue").status == 409


def test_with_a_scope_another_scopes_memory_does_not_exist(service):
    saved = note(service, "The gate is blue")
    path = f"/v1/memories/{saved['id']}"
    refused = [
        service.get(path, scope="user:7"),
        service.patch(path, scope="user:7", text="The gate is red"),
        service.request("PATCH", path, json={"pinned": True}, query={"scope": "user:7"}),
        service.delete(path, scope="user:7"),
    ]
    assert [answer.status for answer in refused] == [404] * 4
    assert ok(service.get(path)) == ok(service.get(path, scope=SCOPE)) == saved
    assert ok(service.patch(path, scope=SCOPE, pinned=True))["pinned"]
    ok(service.delete(path, scope=SCOPE), 204)
    assert service.get(path).status == 404
