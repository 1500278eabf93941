"""An import refills an erased scope only when it is asked to."""

from datetime import UTC, datetime, timedelta

from tests.harness import talk
from tests.harness.talk import SCOPE, ok
from tests.safety import stored_database
from tests.usecases.admin.transfer.story import CHANNEL, export, live_a_little, records, restore
from tests.usecases.admin.transfer.test_round_trip import let_tombstones_expire, memory, message, send


def erase(service):
    ok(service.post("/v1/erase", scope=SCOPE))


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat()


def contents(service):
    return [said["content"] for said in talk.history(service)]


def test_a_tenants_export_brings_back_neither_the_words_nor_the_name_of_an_erased_scope(service):
    live_a_little(service)
    pages = export(service, limit=3)
    erase(service)
    let_tombstones_expire(service)

    counts = restore(service, pages)

    assert (counts["erased"], counts["forgotten"], counts["duplicates"]) == (15, 15, 1)
    assert {record["scope"] for record in records(export(service))} == {CHANNEL}

    talk.store(service, {"content": "A fresh start", "id": "porto"})  # An id that the export has too.
    assert restore(service, pages)["erased"] == 15
    assert (contents(service), talk.texts(service, status="all")) == (["A fresh start"], [])


def test_only_what_is_known_to_be_said_after_the_erasure_comes_in(service):
    ahead = in_hours(9)  # Local time, read as UTC.
    old = [
        message("old", "Old", created_at=in_hours(-1)),
        message("undated", "Undated"),
        message("ahead", "Ahead", created_at=ahead),
        memory(1, "Undated"),
        memory(2, "Ahead", created_at=in_hours(8)),
        memory(3, "Reworded since", created_at=in_hours(-1), stated_at=in_hours(1)),
    ]
    ok(send(service, *old))
    erase(service)
    erase(service)
    new = [message("new", "New", created_at=in_hours(0)), memory(4, "New", created_at=in_hours(0))]

    assert ok(send(service, *old, *new))["erased"] == 6
    assert (contents(service), talk.texts(service)) == (["New"], ["New"])


def test_a_restore_covers_its_own_records_and_no_others(service):
    erase(service)
    rows = [message("a", "Wanted"), memory(1, "Wanted")]
    assert ok(send(service, *rows))["erased"] == 2
    assert ok(send(service, *rows, restore=True))["messages"] == 1

    counts = ok(send(service, *rows, message("b", "Of another file")))

    assert (counts["duplicates"], counts["erased"], contents(service)) == (2, 1, ["Wanted"])


def test_a_scope_that_retention_emptied_takes_imports(service):
    talk.store(service, {"content": "Long ago", "created_at": in_hours(-2400)})
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    assert service.sql("select from scopes") == []
    assert ok(send(service, message("a"), message("b", created_at=in_hours(-2400))))["messages"] == 2


def test_an_erasure_under_schema_1_counts(service):
    stored_database.use_few_dimensions(service)
    stored_database.restore(service)  # In it, the scope "gone" was erased.
    service.migrate()
    let_tombstones_expire(service)
    counts = ok(send(service, message("a", scope="gone"), message("a", scope="team")))
    assert (counts["erased"], counts["messages"]) == (1, 1)
