"""Finding a place in history, and what the console needs to tell an owner the truth."""

import pytest

from tests.harness.talk import SCOPE, bot, flush, history, memories, note, ok, status, store, teach, texts


def found(service, **query):
    """Every page, two messages at a time."""
    contents, cursor = [], ""
    while cursor is not None:
        page = ok(service.get("/v1/messages", scope=SCOPE, limit=2, cursor=cursor, **query))
        contents += [message["content"] for message in page["messages"]]
        cursor = page["cursor"]
    return contents


def said(content, day, **fields):
    return {"content": content, "created_at": f"{day}T12:00:00Z", **fields}


@pytest.mark.parametrize("is_large", [False, True])
def test_a_search_finds_each_message_with_all_its_words_however_it_is_kept(service, is_large):
    store(service, "Hello")
    if is_large:  # What follows is found through the indexes.
        service.sql("update scopes set passage_count = 5000, last_seq = 5000")
    long = f"Søren keeps bees. {'Nothing else is new. ' * 60}He sells honey."
    store(service, said(long, "2024-03-01"), said("Soren sold the honey", "2024-05-01"), thread="farm")
    store(service, said("SØREN ate honey", "2024-04-01"), "Søren alone", "Order PX-4471", "蜂蜜很好吃", learn=False)
    teach(service, said("Honey harms Søren", "2024-02-01"), "Is allergic")
    ok(service.delete(f"/v1/memories/{memories(service)[0]['id']}"), 204)
    note(service, "Søren likes honey")
    store(service, "Søren stole honey", scope="user:43")
    service.sql("update messages set terms = null where forgotten")

    everywhere = ["Soren sold the honey", "SØREN ate honey", long, "Honey harms Søren"]
    assert found(service, query="the honey, søren") == everywhere
    assert found(service, query="honey soren", thread="farm") == [everywhere[0], long]
    assert found(service, query="honey soren", before="2024-04-01") == everywhere[2:]
    assert found(service, query="bee") == [long]
    assert [found(service, query=words) for words in ("px4471", "蜂蜜")] == [["Order PX-4471"], ["蜂蜜很好吃"]]
    assert found(service, query="honey wasps") == found(service, query="honey", thread="none") == []


def test_a_date_and_a_threads_day_go_by_when_messages_were_said_not_stored(service):
    store(service, said("May", "2024-05-01"), said("Moon", "1969-07-20"), said("Landing", "1969-07-20"))
    service.sql("update scopes set last_seq = 5000")  # What follows is found through the index.
    store(service, said("April", "2024-04-01"), said("Return", "1969-07-24"), thread="other")
    assert found(service, before="2024-05-01") == ["April", "Return", "Landing", "Moon"]
    assert found(service, before="2024-05-02T00:00:00+09:00", thread="main") == ["May", "Landing", "Moon"]
    threads = ok(service.get("/v1/threads", scope=SCOPE))["threads"]
    assert [thread["last_said_at"][:10] for thread in threads] == ["2024-05-01", "2024-04-01"]


def test_a_page_around_a_message_holds_it_even_among_long_ones(service):
    for n in range(6):
        store(service, {"content": str(n), "id": f"m{n}"}, thread="odd" if n % 2 else "even")
    assert found(service, around="m2") == ["3", "2", "1", "0"]
    assert found(service, around="m2", thread="even") == ["4", "2", "0"]
    store(service, *["x " * 120_000] * 2, learn=False)
    assert ok(service.get("/v1/messages", scope=SCOPE, around="m5"))["messages"][0]["id"] == "m5"

    refusals = [{"around": "gone"}, {"around": "m2", "thread": "odd"}, {"around": "m2", "query": "x"}, {"query": "the"}]
    assert [service.get("/v1/messages", scope=SCOPE, **query).status for query in refusals] == [404, 404, 422, 422]


def test_a_preview_names_what_a_deletion_then_does_and_changes_nothing(service):
    teach(service, "I live in Porto", "Lives in Porto", thread="old")
    teach(service, {"content": "I moved to Faro", "id": "moved"}, "Lives in Faro", replaces="Lives in Porto")
    teach(service, "I keep bees", "Keeps bees")
    teach(service, "Yes, I keep bees", "Keeps bees", thread="old")

    def preview(**query):
        answer = ok(service.get("/v1/deletion-preview", scope=SCOPE, **query))
        return [[memory["text"] for memory in answer[part]] for part in ("removed", "restored")]

    before = memories(service, status="all"), history(service), service.sql("select * from scopes")
    assert preview(id="moved") == preview(thread="main") == [["Lives in Faro"], ["Lives in Porto"]]
    assert preview(thread="old") == [[], []]
    assert (memories(service, status="all"), history(service), service.sql("select * from scopes")) == before
    assert [service.get("/v1/deletion-preview", scope=SCOPE, **query).status for query in ({}, {"id": "x"})] == [
        422,
        404,
    ]
    ok(service.delete("/v1/messages", scope=SCOPE, id="moved"), 204)
    assert texts(service) == ["Keeps bees", "Lives in Porto"]


def test_a_correction_of_a_text_that_has_changed_is_refused_and_a_repeated_one_is_not(service):
    path = f"/v1/memories/{note(service, 'Keeps bees')['id']}"
    for _ in range(2):
        ok(service.patch(path, text="Keeps wasps", if_text="Keeps bees"))
    stale = service.patch(path, text="Keeps ants", pinned=True, if_text="Keeps bees")
    assert ok(stale, 409)["error"]["message"].startswith("if_text:")
    assert [(memory["text"], memory["pinned"]) for memory in memories(service)] == [("Keeps wasps", False)]


def test_scopes_are_found_by_any_part_of_their_name_however_it_is_written(service):
    for scope in ("guest:057", "Ørsted [1]", "José", "Zoe\u0308", "phone:351912345678"):
        note(service, "Keeps bees", scope)
    parts = {
        "guest:057": ["057", "GUEST:0", "guest 057", "“guest-057”,", "guest057", "\uff10\uff15\uff17"],
        "Ørsted [1]": ["ørsted [", "orsted", "["],
        "José": ["jose", "JOSE\u0301"],
        "Zoe\u0308": ["zoë"],
        "phone:351912345678": ["+351 912 345 678"],
    }
    wanted = {part: [scope] for scope in parts for part in parts[scope]} | {
        "\\": [],
        ".*": [],
        "g.5": [],
        "é" * 200: [],
    }
    listed = {part: ok(service.get("/v1/scopes", contains=part))["scopes"] for part in wanted}
    assert {part: [info["scope"] for info in scopes] for part, scopes in listed.items()} == wanted


def test_a_failure_names_its_message_and_ends_when_that_is_forgotten(service):
    store(service, {"content": "I keep bees", "id": "bees"}, bot("Lovely"))
    service.model.extract.then("not JSON")
    flush(service)
    assert [(message["id"], message["opening"]) for message in status(service)["failing"]] == [("bees", "I keep bees")]
    ok(service.post("/v1/forget", scope=SCOPE, ids=["bees"]))
    assert (status(service)["last_failure"], status(service)["failing"]) == (None, [])
