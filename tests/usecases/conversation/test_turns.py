import pytest

from tests.harness.talk import SCOPE, bot, flush, history, note, ok, recall, small_talk, status, store


def test_an_id_is_stored_once(service):
    first = {"id": "a", "content": "Hello"}
    assert store(service, first, first) == {"stored": 1, "duplicates": 1, "degraded": []}
    assert store(service, first, "New") == {"stored": 1, "duplicates": 1, "degraded": []}
    assert [m["content"] for m in history(service)] == ["Hello", "New"]


@pytest.mark.parametrize(("content", "thread"), [("Other", "main"), ("Hello", "other")])
def test_a_conflicting_id_refuses_the_whole_request(service, content, thread):
    store(service, {"id": "a", "content": "Hello"})
    messages = [{"role": "user", "content": "Fine"}, {"role": "user", "id": "a", "content": content}]
    assert service.post("/v1/turns", scope=SCOPE, thread=thread, messages=messages).status == 409
    assert len(history(service)) == 1


def test_system_messages_are_never_stored(service):
    assert store(service, {"role": "system", "content": "Be brief"}, "Hello")["stored"] == 1
    assert [m["role"] for m in history(service)] == ["user"]


def test_order_is_the_order_stored_not_the_clock(service):
    store(service, {"content": "Stored first", "created_at": "2026-06-01T00:00:00Z"})
    store(service, {"content": "Stored second", "created_at": "2020-06-01T12:00:00"}, timezone="Asia/Tokyo")
    assert [(m["content"], m["created_at"]) for m in history(service)] == [
        ("Stored first", "2026-06-01T00:00:00Z"),
        ("Stored second", "2020-06-01T03:00:00Z"),
    ]


def walk(service, path, key, **query):
    rows, cursor = [], {}
    while True:
        page = ok(service.get(path, **query, **cursor))
        assert page[key]
        rows += page[key]
        if page["cursor"] is None:
            return rows
        cursor = {"cursor": page["cursor"]}


def test_scroll_back_pages_through_the_whole_history(service):
    store(service, *small_talk(30))
    store(service, "Elsewhere", thread="other")
    service.drain()
    main = walk(service, "/v1/messages", "messages", scope=SCOPE, thread="main", limit=10)
    assert [m["content"].split()[1] for m in main] == [str(n) for n in reversed(range(30))]
    assert len(walk(service, "/v1/messages", "messages", scope=SCOPE, limit=7)) == 31


def test_a_page_of_huge_messages_stays_under_the_payload_limit(service):
    for _ in range(3):
        store(service, *["\x01" * 50_000] * 10, learn=False)
    assert len(walk(service, "/v1/messages", "messages", scope=SCOPE, limit=500)) == 30


def test_scopes_threads_and_memories_are_paged(service):
    names = ["a,b", "a%", "a_", "a*", "ab", "b ", "é/?&"]
    for name in names:
        store(service, "Hello", scope=name, thread=name)
        store(service, "Hello", thread=name)
        note(service, f"Note on {name}.")
    assert [s["scope"] for s in walk(service, "/v1/scopes", "scopes", limit=2)] == sorted([*names, SCOPE])
    assert [s["scope"] for s in walk(service, "/v1/scopes", "scopes", prefix="a%")] == ["a%"]
    assert [t["thread"] for t in walk(service, "/v1/threads", "threads", scope=SCOPE, limit=3)] == sorted(names)
    assert len(walk(service, "/v1/memories", "memories", scope=SCOPE, limit=3)) == len(names)
    for name in names:
        assert [m["thread"] for m in history(service, name, thread=name)] == [name]


def test_unlearned_messages_serve_their_window_only(service):
    store(service, "My bicycle is green", *small_talk(30), learn=False)
    flush(service)
    assert recall(service, "bicycle")["items"] == []
    assert len(recall(service, "bicycle", thread="main")["recent"]) == 12
    assert (service.model.extract_requests, status(service)["unextracted"]) == ([], 0)


def test_a_shared_scope_learns_only_when_told_to(service):
    assert ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))["learn"] is False
    store(service, "My bicycle is green")
    note(service, "Lunch is at noon")
    assert recall(service, "bicycle")["items"] == recall(service, "bicycle")["profile"] == []
    ok(service.patch("/v1/scopes", scope=SCOPE, learn=True))
    store(service, "My bicycle is red")
    assert "red" in recall(service, "bicycle")["context"]


def test_messages_are_found_by_words_at_once_and_by_meaning_after_their_job(service):
    store(service, "I adopted a beagle last spring", bot("Lovely!"))
    found = recall(service, "beagle")
    assert "beagle" in found["context"] and found["unembedded"] == status(service)["unembedded"] > 0
    service.drain()
    assert "beagle" in recall(service, "Which dog do I have?")["context"]
    assert status(service)["unembedded"] == 0


def test_nul_and_half_an_emoji_are_stored_as_replacement_characters(service):
    store(service, "a\x00b \ud83d")
    assert history(service)[0]["content"] == "a\ufffdb \ufffd"


@pytest.mark.parametrize("max_tokens", [1, 30, 200])
def test_the_context_never_exceeds_its_budget(service, max_tokens):
    note(service, "Je déteste le café froid", pinned=True)
    store(service, *[f"Le café numéro {n} était très bon ☕" for n in range(60)])
    found = recall(service, "café", max_tokens=max_tokens)
    assert len(found["context"].encode()) <= 4 * max_tokens
    assert found["pinned_left_out"] == (max_tokens == 1)


def test_a_large_budget_is_filled_for_a_summary_and_a_third_of_it_for_a_lookup(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    store(
        service, *[f"On day {n} I watered the tomatoes, and then I sat in the garden for a while" for n in range(450)]
    )
    assert len(recall(service, "Sum up all I told you about my tomatoes", max_tokens=8000)["context"]) > 30_000
    assert 10_000 < len(recall(service, "tomatoes", max_tokens=8000)["context"]) < 11_000
