"""Events, plans and histories in lists, counts, exports and retention."""

from datetime import UTC, date, datetime, timedelta

from tests.harness.holders import call_tool
from tests.harness.records import course, event, memory, plan, put
from tests.harness.talk import SCOPE, memories, ok, say, status, texts
from threadkeep import Client

WEIGHTS = ["Weighs 82 kg", "Weighs 88 kg", "Weighs 80.8 kg", "Weighs 79 kg"]


def weights():
    """The second was a typo, corrected in the same minute."""
    days = ["09-01", "10-05", "10-05", "11-02"]
    versions = [memory(text, f"2026-{day}T08:00:00Z") for text, day in zip(WEIGHTS, days, strict=True)]
    versions[1]["never_true"] = True
    return course(*versions)


def versions(service, memory_id, **query):
    return [each["text"] for each in ok(service.get(f"/v1/memories/{memory_id}/history", **query))["memories"]]


def test_memories_are_filtered_by_type_and_time_and_an_event_counts_by_its_day(service):
    put(service, event("Ran", "2026-09-30"), event("Swam", "2026-10-31"), plan("Walks"), memory("Rows", kind="note"))
    put(service, memory("Cooks", "2026-10-31T23:30:00Z"))
    for query, expected in [
        ({"type": "event"}, ["Swam", "Ran"]),
        ({"type": ["plan", "note"]}, ["Rows", "Walks"]),
        ({"type": "plan,fact"}, ["Cooks", "Walks"]),
        ({"kind": "note"}, ["Rows"]),
        ({"before": "2026-10-01"}, ["Ran"]),
        ({"since": "2026-10-31T18:00:00Z", "before": "2026-11-01"}, ["Cooks", "Swam"]),
        ({"since": "2026-11-01T00:00:00+09:00"}, ["Cooks"]),
    ]:
        assert texts(service, **query) == expected, query
    for query in ({"type": "dream"}, {"since": "soon"}, {"before": "2026-01-01", "since": "2026-01-01"}):
        refused = ok(service.get("/v1/memories", scope=SCOPE, **query), 422)
        assert refused["error"]["message"].startswith(next(iter(query)))

    with Client(service.url, service.key) as client:
        found = client.memories(SCOPE, type=["event", "plan"], since=date(2026, 10, 1))
        assert [(each.type, each.on) for each in found] == [("plan", None), ("event", date(2026, 10, 31))]
    listed = call_tool(service, "list_memories", scope=SCOPE, type=["event"], before="2026-10-01").text
    assert "Ran" in listed and "Swam" not in listed


def test_any_version_leads_to_the_whole_history_in_order(service):
    records = weights()
    put(service, *records[::-1], memory("Rows"))
    assert [versions(service, record["id"]) for record in records] == [WEIGHTS] * 4
    ok(service.patch(f"/v1/memories/{records[-1]['id']}", text="Weighs 78 kg"))
    cursor = ok(service.get(f"/v1/memories/{records[0]['id']}/history", limit=3))["cursor"]
    assert versions(service, records[0]["id"], cursor=cursor) == ["Weighs 79 kg", "Weighs 78 kg"]

    with Client(service.url, service.key) as client:
        assert [each.never_true for each in client.memory_history(records[0]["id"])] == [0, 1, 0, 1, 0]
    told = call_tool(service, "list_memories", scope=SCOPE, history_of=records[2]["id"]).json["result"]
    assert [each["text"] for each in told["structuredContent"]["memories"]] == [*WEIGHTS, "Weighs 78 kg"]
    assert "not_found" in call_tool(service, "list_memories", scope=SCOPE, history_of="weight").text


def test_a_history_that_a_file_made_circular_is_listed_once(service):
    first, second = course(memory("One"), memory("Two"))
    put(service, first, second | {"status": "replaced", "replaced_by": first["id"]})
    assert sorted(versions(service, first["id"])) == ["One", "Two"]


def test_events_crowd_neither_the_counts_nor_the_answer_to_what_is_remembered(service):
    put(service, memory("Rows"), plan("Walks daily"), *(event(f"Ate soup {n}", "2026-10-02") for n in range(40)))
    for counts in (status(service), ok(service.get("/v1/scopes"))["scopes"][0]):
        assert (counts["memories"], counts["events"]) == (2, 40)
    answer = say(service, "What do you remember?")["reply"]
    assert "1. Walks daily (plan, 2026-10-20)\n2. Rows (fact" in answer
    assert answer.count("(event, 2026-10-02)") == 5


def test_an_export_brings_back_types_days_corrections_and_a_plans_sources(service):
    said = [
        {"type": "message", "id": "offer", "role": "assistant", "content": "Try 1,550 kcal."},
        {"type": "message", "id": "yes", "role": "user", "content": "Deal."},
    ]
    agreed = plan("Agreed on 1,550 kcal", standalone=False, sources=[{"id": "offer"}, {"id": "yes", "quote": "Deal"}])
    agreed |= {"importance": 3, "pinned": True, "pinned_by": "owner"}
    put(service, *said, agreed, event("Ran 5 km", "2026-10-01"), event("Ran 5 km", "2026-10-08"), *weights())

    def held(scope):
        fields = ("text", "type", "on", "never_true", "status", "sources")
        return [[each[name] for name in fields] for each in memories(service, scope, status="all")]

    page = ok(service.get("/v1/export", scope=SCOPE))
    assert not {"memory_type", "on", "never_true"} & {name for record in page["records"] for name in record}
    ok(service.post("/v1/import", **page, scope="by-http"))
    with Client(service.url, service.key) as client:
        for whole in client.export(SCOPE):
            client.import_records(whole.records, exported_at=whole.exported_at, scope="by-client")
    assert held("by-http") == held("by-client") == held(SCOPE)
    assert [row[1:3] for row in held(SCOPE)[4:]] == [["event", "2026-10-08"], ["event", "2026-10-01"], ["plan", None]]
    assert held(SCOPE)[-1][-1] == ["offer", "yes"]
    rated = service.sql("select importance, pinned_by from memories where type = 'plan'")
    assert rated == [{"importance": 3, "pinned_by": "owner"}] * 3
    assert ok(service.post("/v1/import", **page))["memories"] == 0

    for wrong in (plan("Walks", kind="note"), memory("Rows", on="2026-10-01"), event("Ran", None, at=None)):
        ok(service.post("/v1/import", version=1, records=[wrong | {"scope": SCOPE}]), 422)


def test_a_corrected_event_keeps_its_day_and_is_told_apart_by_it(service):
    first, _, third = records = [
        event("Jogged", "2026-10-01"),
        event("Ran", "2026-10-08"),
        event("Hiked", "2026-10-08"),
    ]
    put(service, *records)
    assert ok(service.patch(f"/v1/memories/{first['id']}", text="Ran"))["on"] == "2026-10-01"
    ok(service.patch(f"/v1/memories/{third['id']}", text="Ran"), 409)


def test_retention_takes_old_events_and_versions_and_leaves_no_history_without_its_latest_value(service):
    def ago(days):
        return (datetime.now(UTC) - timedelta(days=days)).isoformat()

    kept = course(memory("Weighs 82 kg", ago(50)), memory("Weighs 81 kg", ago(20)), memory("Weighs 80 kg", ago(2)))
    ended = course(memory("Lives in Porto", ago(60), stated_at=ago(5)), memory("Lives in Faro", ago(40)))
    put(service, *kept, *ended, event("Ran", ago(40)[:10], at=ago(40)), event("Swam", ago(3)[:10], at=ago(3)))
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    assert texts(service, status="all") == ["Swam", "Weighs 80 kg", "Weighs 81 kg"]
    assert versions(service, kept[-1]["id"]) == ["Weighs 81 kg", "Weighs 80 kg"]
