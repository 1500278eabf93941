import pytest

from tests.harness import talk
from tests.harness.talk import SCOPE, ok
from tests.usecases.admin.transfer.story import (
    CHANNEL,
    export,
    forget,
    id_of,
    live_a_little,
    move_to_a_new_deployment,
    records,
    restore,
)
from threadkeep.text.masking import MASK

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def message(id, content="Hello", scope=SCOPE, **fields):
    return {"type": "message", "scope": scope, "id": id, "role": "user", "content": content, **fields}


def memory(number, text, scope=SCOPE, **fields):
    return {"type": "memory", "scope": scope, "id": f"{number:032x}", "kind": "fact", "text": text, **fields}


def send(service, *rows, **fields):
    return service.post("/v1/import", **{"version": 1, "records": rows} | fields)


def seen_from_outside(service):
    service.drain()
    recalled = talk.recall(service, "Where do I live, and whom do I owe money?", thread="main")
    return {
        "scopes": ok(service.get("/v1/scopes")),
        "status": ok(service.get("/v1/status")) | {"usage": None},
        "history": talk.history(service),
        "memories": [talk.memories(service, scope, status="all") for scope in (SCOPE, CHANNEL)],
        "recalled": [recalled["profile"], recalled["recent"], sorted(item["text"] for item in recalled["items"])],
    }


def let_tombstones_expire(service):
    service.sql("delete from tombstones")


@pytest.mark.parametrize("page_size", [1, 500])
def test_a_tenant_comes_back_whole_in_another_deployment(service, page_size):
    live_a_little(service)
    before, pages = seen_from_outside(service), export(service, limit=page_size)
    move_to_a_new_deployment(service)

    assert restore(service, pages) == {"messages": 10, "memories": 6, "duplicates": 0, "forgotten": 0, "removed": 0}
    assert seen_from_outside(service) == before
    assert records(export(service)) == records(pages)
    assert restore(service, pages) == {"messages": 0, "memories": 0, "duplicates": 16, "forgotten": 0, "removed": 0}
    assert records(export(service)) == records(pages)


def test_an_export_holds_no_words_of_what_was_deleted(service):
    live_a_little(service)
    text = str(export(service))
    assert "locker" not in text
    assert "User owes Ines" not in text


def test_a_copy_in_the_same_database_has_its_own_ids_and_history(service):
    live_a_little(service)
    pages = export(service, scope=SCOPE, limit=1)

    assert restore(service, pages, scope="copy")["memories"] == 5
    assert restore(service, pages, scope="copy")["memories"] == 0
    copied = {memory["text"]: memory for memory in talk.memories(service, "copy", status="all")}
    assert copied["User lives in Porto"]["replaced_by"] == copied["User lives in Zürich"]["id"]
    assert copied["User lives in Porto"]["sources"] == ["porto"]
    assert "Zürich" in talk.recall(service, "User lives in Zürich", "copy")["context"]
    forget(service, "User lives in Zürich", "copy")
    assert "User lives in Zürich" in talk.texts(service)


@pytest.mark.parametrize("months_later", [False, True])
def test_an_old_export_brings_back_nothing_that_was_removed_since(service, months_later):
    live_a_little(service)
    talk.teach(service, {"content": "I smoke", "id": "smoke"}, "User smokes")
    pages = export(service)
    forget(service, "User lives in Zürich")
    ok(service.delete("/v1/messages", scope=SCOPE, id="smoke"), 204)
    ok(service.patch(f"/v1/memories/{id_of(service, 'User is allergic to peanuts')}", text="User avoids cashews"))
    ok(service.patch("/v1/scopes", scope=CHANNEL, shared=False))
    if months_later:
        let_tombstones_expire(service)
    before = seen_from_outside(service)

    counts = restore(service, pages)

    assert (counts["messages"], counts["memories"], counts["forgotten"]) == (0, 0, 4)
    assert seen_from_outside(service) == before


def test_an_erased_scope_is_restored_without_what_was_forgotten_first(service):
    live_a_little(service)
    talk.store(service, {"content": "I smoke", "id": "smoke"}, talk.bot("So you smoke."))
    pages = export(service, scope=SCOPE, limit=1)
    forget(service, "User lives in Zürich")
    ok(service.delete("/v1/messages", scope=SCOPE, id="smoke"), 204)
    history = talk.history(service)
    kept = talk.texts(service, status="all")
    ok(service.post("/v1/erase", scope=SCOPE))
    assert service.sql("select from removals") == []

    restore(service, pages, restore=True)

    assert talk.texts(service, status="all") == kept
    assert talk.history(service) == history
    assert "Zürich" not in talk.recall(service, "I moved to Zürich")["context"]


def test_what_was_said_again_after_forgetting_survives_a_move(service):
    talk.note(service, "Lunch is at noon")
    forget(service, "Lunch is at noon")
    talk.note(service, "Lunch is at noon")
    pages = export(service)
    move_to_a_new_deployment(service)

    for _ in range(2):
        restore(service, pages)
        assert talk.texts(service) == ["Lunch is at noon"]


@pytest.mark.parametrize("newest_first", [False, True])
def test_two_exports_of_one_scope_end_as_the_later_in_either_order(service, newest_first):
    live_a_little(service)
    talk.teach(service, {"content": "I smoke", "id": "smoke"}, "User smokes")
    earlier = export(service)
    forget(service, "User is travelling")
    ok(service.delete("/v1/messages", scope=SCOPE, id="smoke"), 204)
    ok(service.patch(f"/v1/memories/{id_of(service, 'User is allergic to peanuts')}", text="User avoids cashews"))
    talk.teach(service, "Now I am in Oslo", "User lives in Oslo", replaces="User lives in Zürich")
    later, expected = export(service), (talk.history(service), sorted(talk.texts(service)))
    move_to_a_new_deployment(service)

    for pages in (later, earlier) if newest_first else (earlier, later):
        restore(service, pages)

    assert (talk.history(service), sorted(talk.texts(service))) == expected


def test_a_forgotten_fact_is_not_learned_again_after_a_move(service):
    talk.teach(service, "I owe Ines money", "User owes Ines money")
    talk.store(service, "Yes, I owe Ines money", thread="other")
    forget(service, "User owes Ines money")
    pages = export(service)
    move_to_a_new_deployment(service)
    restore(service, pages)

    service.model.extract.then({"facts": [talk.fact("User owes Ines money", "I owe Ines money")]})
    talk.flush(service)

    assert talk.texts(service) == []
    assert [message["forgotten"] for message in talk.history(service)] == [True, True]


def test_a_deletion_in_the_export_spares_another_message_with_that_id(service):
    live_a_little(service)
    talk.store(service, {"content": "Mine is 9", "id": "locker"}, scope="other")
    restore(service, export(service, scope=SCOPE), scope="other")
    assert "Mine is 9" in [message["content"] for message in talk.history(service, "other")]


def test_a_fact_learned_during_an_export_goes_out_after_its_source(service):
    talk.note(service, "First")
    talk.note(service, "Second")
    first = ok(service.get("/v1/export", limit=2))
    talk.teach(service, "I row", "User rows")
    rest = ok(service.get("/v1/export", cursor=first["cursor"]))
    assert [r.get("content") or r["text"] for r in rest["records"]] == ["I row", "Second", "User rows"]
    assert rest["exported_at"] == first["exported_at"]


def test_pages_stay_under_the_payload_limit(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    for _ in range(5):
        talk.store(service, "\x01" * 256_000, learn=False)
    pages = export(service)
    move_to_a_new_deployment(service)
    assert len(pages) >= 5
    assert restore(service, pages)["messages"] == 5


def test_other_history_is_set_apart_and_extracted_only_on_request(service):
    talk.store(service, "Live")
    talk.flush(service)
    calls = len(service.model.extract_requests)
    ok(send(service, *(message(f"m{n}", f"I ran marathon {n}", extraction="pending") for n in range(50))))
    service.configure(THREADKEEP_QUIET_SECONDS=0)
    service.sweep()
    talk.flush(service)

    recalled = talk.recall(service, "marathon", thread="main")
    assert [message["content"] for message in recalled["recent"]] == ["Live"]
    assert "marathon" in recalled["context"]
    assert len(service.model.extract_requests) == calls
    estimate = ok(service.get("/v1/import/estimate", scope=SCOPE))

    ok(service.post("/v1/flush", scope=SCOPE, imported=True), 202)
    service.drain()
    asked = service.model.extract_requests[calls:]
    tokens = sum(len(part["content"].encode()) for request in asked for part in request["messages"]) / 4
    assert (estimate["messages"], estimate["calls"]) == (50, len(asked))
    assert tokens <= estimate["input_tokens"] <= 3 * tokens
    assert estimate["dollars"] is None


def test_secrets_are_masked_wherever_a_record_holds_text(service):
    said = f"my token is {TOKEN}"
    ok(send(service, message("m", said), memory(1, said, sources=[{"id": "m", "quote": said}])))
    assert TOKEN not in talk.all_stored_text(service)
    assert talk.texts(service) == [f"my token is {MASK}"]


def test_odd_dates_neither_stick_to_the_window_nor_break_paging(service):
    dated = [message(str(year), created_at=f"{year}-01-01T00:00:00Z") for year in (1950, 1960, 2150)]
    ok(send(service, *dated, exported_at="2027-01-01T00:00:00Z"))
    talk.store(service, {"content": "Now", "id": "now"})
    page = ok(service.get("/v1/messages", scope=SCOPE, limit=3))
    rest = ok(service.get("/v1/messages", scope=SCOPE, cursor=page["cursor"]))
    assert [m["id"] for m in page["messages"] + rest["messages"]] == ["now", "2150", "1960", "1950"]


@pytest.mark.parametrize(
    ("rows", "fields", "status", "cause"),
    [
        ([message("a")], {"version": 2}, 422, "version"),
        ([message("a"), message("b", scope="user:43")], {"scope": "one"}, 422, "several scopes"),
        ([message("a"), message("b", role="robot")], {}, 422, "records.1"),
        ([message("a"), message("a", "Another")], {}, 409, "same id"),
        ([message("a"), message("taken")], {}, 409, '"taken"'),
        ([message("a"), memory(1, " ")], {}, 422, "text"),
    ],
)
def test_a_bad_page_is_refused_with_its_cause_and_stores_nothing(service, rows, fields, status, cause):
    talk.store(service, {"content": "First", "id": "taken"})
    assert cause in ok(send(service, *rows, **fields), status)["error"]["message"]
    assert ok(service.get("/v1/status"))["messages"] == 1


def test_a_mistyped_scope_or_cursor_is_no_empty_export(service):
    talk.store(service, "Hello")
    ok(service.get("/v1/export", scope="user:24"), 404)
    ok(service.get("/v1/export", cursor="nonsense"), 422)


def test_export_and_import_keep_to_the_keys_rights(service):
    def key(**rights):
        return service.post("/v1/keys", **rights).json["key"]

    live_a_little(service)
    pages = export(service)
    users, reader, stranger = key(prefix="user:"), key(scope=CHANNEL, read_only=True), key(tenant="acme")

    assert {record["scope"] for record in records(export(service, users))} == {SCOPE}
    assert {record["scope"] for record in records(export(service, reader))} == {CHANNEL}
    assert records(export(service, users, prefix="slack:")) == records(export(service, stranger)) == []
    ok(service.request("GET", "/v1/export", query={"scope": CHANNEL}, key=users), 403)
    for refused in (users, reader):
        page = {"version": 1, "records": [message("new"), message("new", scope=CHANNEL)]}
        ok(service.request("POST", "/v1/import", json=page, key=refused), 403)
    assert records(export(service)) == records(pages)

    assert restore(service, pages, stranger)["memories"] == 6
    assert restore(service, pages, stranger)["memories"] == 0
    assert records(export(service)) == records(pages)


def test_a_corrected_wording_stays_never_true_and_the_records_keep_their_first_fields(service):
    saved = talk.note(service, "The gate is blue")
    ok(service.patch(f"/v1/memories/{saved['id']}", text="The gate is green"))
    pages, before = export(service), talk.memories(service, status="all")
    assert "never_true" not in repr([page["records"] for page in pages]) and before[0]["never_true"]
    move_to_a_new_deployment(service)
    restore(service, pages)
    assert talk.memories(service, status="all") == before


@pytest.mark.parametrize("newest_first", [False, True])
def test_corrections_between_two_exports_leave_one_history_in_either_order(service, newest_first):
    talk.teach(service, "I weigh 82 kg", "Weighs 82 kg")
    talk.teach(service, "I weigh 88 kg", "Weighs 88 kg", replaces="Weighs 82 kg")
    talk.teach(service, "I am 41", "Is 41")
    earlier = export(service)
    ok(service.patch(f"/v1/memories/{id_of(service, 'Weighs 88 kg')}", text="Weighs 80 kg"))
    talk.store(service, "Sorry, I am 47")
    service.model.extract.then(
        lambda asked: {"facts": [talk.fact("Is 47", "I am 47", corrects=[talk.number_of("Is 41", asked)])]}
    )
    talk.flush(service)

    def histories():
        pages = [ok(service.get(f"/v1/memories/{id_of(service, text)}/history")) for text in ("Weighs 80 kg", "Is 47")]
        return [[(version["text"], version["never_true"]) for version in page["memories"]] for page in pages]

    later, expected = export(service), histories()
    move_to_a_new_deployment(service)
    for pages in (later, earlier) if newest_first else (earlier, later):
        restore(service, pages)
    assert histories() == expected
