from tests.harness.talk import SCOPE, bot, fact, flush, memories, number_of, ok, status, store, teach, texts
from tests.usecases.admin.transfer.story import export, records, restore


def as_the_first_release_left_it(service):
    service.sql("update messages set read_for_events = false")
    service.model.extract_requests.clear()


def estimate(service):
    return ok(service.get("/v1/import/estimate", scope=SCOPE, reread="true"))


def reread(service):
    due = ok(service.post("/v1/flush", scope=SCOPE, reread=True), 202)["messages"]
    service.drain()
    return due


def test_old_history_gives_its_events_and_plans_once_and_changes_no_fact(service):
    teach(service, "I live in Porto", "User lives in Porto")
    store(service, bot("Shall we walk 8,000 steps a day?"), "Deal", "I saw a whale today")
    teach(service, "I moved to Oslo", "User lives in Oslo", replaces="User lives in Porto")
    teach(service, "I owe Rui money", "User owes Rui money")
    ok(service.delete(f"/v1/memories/{memories(service)[0]['id']}"), 204)
    assert estimate(service)["messages"] == 0
    before = memories(service, status="all")
    as_the_first_release_left_it(service)

    def answer(asked):
        oslo = [number_of("User lives in Oslo", asked)]
        return {
            "facts": [
                fact("User's home is Porto", "I live in Porto", replaces=oslo),
                fact("User lives in Porto", "Deal", kind="plan"),
                fact("Agreed to walk 8,000 steps a day", "Deal", kind="plan"),
                fact("User saw a whale", "saw a whale", kind="event"),
                fact("User moved to Oslo", "moved to Oslo", kind="event", replaces=oslo),
            ]
        }

    service.model.extract.always(answer)
    assert (estimate(service)["messages"], estimate(service)["calls"], service.model.extract_requests) == (5, 1, [])
    assert reread(service) == 5
    after = memories(service, status="all")
    assert [memory for memory in after if memory["type"] == "fact"] == before
    assert sorted(memory["type"] for memory in after if memory not in before) == ["event", "event", "plan"]
    assert (estimate(service)["messages"], reread(service), status(service)["unextracted"]) == (0, 0, 0)
    (asked,) = service.model.extract_requests
    assert "Rui" not in str(asked)


def test_an_old_plan_that_a_later_fact_changed_becomes_its_history(service):
    store(service, *(said | {"created_at": "2024-01-01T10:00:00Z"} for said in (bot("Save 50?"), {"content": "Deal"})))
    flush(service)
    teach(service, "I save 80 now", "User saves 80")
    as_the_first_release_left_it(service)
    service.model.extract.then({"facts": [fact("Agreed to save 50", "Deal", kind="plan", replaces=[1])]})
    reread(service)
    assert texts(service) == ["User saves 80"] and len(memories(service, status="all")) == 2


def test_a_scope_that_does_not_learn_is_not_read_again(service):
    teach(service, "I keep bees", "User keeps bees")
    as_the_first_release_left_it(service)
    ok(service.patch("/v1/scopes", scope=SCOPE, learn=False))
    assert (estimate(service)["messages"], service.post("/v1/flush", scope=SCOPE, reread=True).status) == (0, 409)


def test_an_export_tells_which_messages_need_no_second_reading(service):
    teach(service, "I live in Porto", "User lives in Porto")
    as_the_first_release_left_it(service)
    teach(service, "I keep ants", "User keeps ants")
    pages = export(service)
    restore(service, pages, scope="copy")
    assert "read_for_events" not in repr(records(pages))
    assert ok(service.get("/v1/import/estimate", scope="copy", reread="true"))["messages"] == 1
