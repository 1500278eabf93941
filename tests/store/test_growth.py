"""Work is counted in rows read, on a database that autovacuum never visits, and must not grow with the scope."""

import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import pytest

from tests.harness.talk import SCOPE, bot, note, ok, store, teach, texts
from tests.safety import stored_database
from threadkeep import wiring
from threadkeep.domain.conversation import now

THINGS = ["kettle", "ladder", "lamp", "rug", "stool", "vase", "clock", "basket"]


def load(service, records, scope=SCOPE):
    for first in range(0, len(records), 500):
        page = [record | {"scope": scope} for record in records[first : first + 500]]
        ok(service.post("/v1/import", version=1, records=page))


def remarks(count, start=0, **fields):
    """One thread. Each is about the garden, and has a word of its own."""
    return [
        {"type": "message", "id": f"m{n}", "role": "user", "content": f"The garden needs item{n}x", **fields}
        for n in range(start, start + count)
    ]


def facts(*sentences):
    return [{"type": "memory", "id": str(uuid.uuid4()), "kind": "fact", "text": text} for text in sentences]


def belongings(count, start=0):
    return facts(*(f"User keeps {THINGS[n % 8]} number {n} in the garden" for n in range(start, start + count)))


@pytest.fixture
def counted(service):
    """Appends to the list that it yields how many rows the handlers read meanwhile."""
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    for row in service.sql("select tablename from pg_tables where schemaname = 'threadkeep'"):
        service.sql(f"alter table {row['tablename']} set (autovacuum_enabled = off)")

    def rows_read():
        for connection, _ in wiring.services().store.forgetting._db._idle:
            connection.execute("select pg_stat_force_next_flush()")
        query = "select sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) as rows from pg_stat_user_tables"
        return int(service.sql(query)[0]["rows"])

    @contextmanager
    def counting(counts):
        before = rows_read()
        yield
        counts.append(rows_read() - before)

    return counting


def test_a_page_of_an_import_reads_no_more_in_a_larger_scope(service, counted):
    counts = []
    for start in range(0, 2500, 500):
        with counted(counts):
            load(service, remarks(450, start) + belongings(50, start))
    assert 0 < counts[-1] < 1.2 * counts[1] and counts[-1] < 500 * 20


def test_a_page_of_deletions_reads_no_more_in_a_larger_scope(service, counted):
    counts, first_day = [], datetime(2025, 1, 1, tzinfo=UTC)
    for start, count in (0, 1200), (1200, 2400):
        history = [
            said | {"created_at": (first_day + timedelta(minutes=start + n)).isoformat()}
            for n, said in enumerate(remarks(count, start))
        ]
        load(service, history)
        deletions = [
            {"type": "forgotten", "kind": "message", "hash": sha256(said["id"].encode()).hexdigest()[:32]}
            | {"created_at": said["created_at"], "forgotten_at": now().isoformat()}
            for said in history[:: count // 20]
        ]
        with counted(counts):
            load(service, deletions)
    assert ok(service.get("/v1/status", scope=SCOPE))["messages"] == 3600 - 40
    assert 0 < counts[1] < 1.2 * counts[0]


def test_an_extraction_reads_no_more_with_more_known_and_more_waiting(service, counted):
    counts = []
    for start, count in (0, 300), (300, 1200):
        load(service, remarks(count, start) + belongings(count, start))
        ok(service.post("/v1/flush", scope=SCOPE, imported=True), 202)
        extraction = wiring.services().store.extraction
        with counted(counts):
            batch = extraction.claim_batch(1, messages=40, chars=12_000, lease_seconds=60)
            assert extraction.commit_batch(batch, [])
    assert 0 < counts[1] < 1.3 * counts[0]


@pytest.mark.parametrize("learn", [True, False])
def test_a_forget_reads_little_more_in_a_larger_scope_and_still_finds_every_repeat(service, counted, learn):
    counts = []
    for start, count, name in (0, 2100, "Quillon"), (2100, 2400, "Zarvath"):
        load(service, remarks(count, start, learn=learn))
        kept = note(service, f"The garden is tended by {name}")
        said = [f"Yes, the garden is tended by {name}.", bot(f"Say hello to {name}."), "The garden is dry"]
        for thread, message in enumerate(said):
            store(service, message, thread=f"{name} {thread}", learn=learn)
        with counted(counts):
            found = ok(service.post("/v1/forget", scope=SCOPE, query=f"{name} garden"))["items"]
            assert service.delete(f"/v1/memories/{kept['id']}").status < 300
        assert {item["text"] for item in found} >= {kept["text"], said[0]}
        newest = ok(service.get("/v1/messages", scope=SCOPE, limit=3))["messages"]
        assert [message["forgotten"] for message in newest] == [False, True, True]
    # The texts for the model are a fixed number by each measure, and in a larger scope fewer of them are the same.
    assert 0 < counts[1] < 1.5 * counts[0]


def test_deleting_an_authors_only_message_does_not_read_what_the_others_said(service, counted):
    load(service, [said | {"author": f"U{n}", "author_name": f"Name {n}"} for n, said in enumerate(remarks(500))])
    counts = []
    with counted(counts):
        ok(service.delete("/v1/messages", scope=SCOPE, id="m250"), 204)
    assert 0 < counts[0] < 100 and service.sql("select count(*) from people") == [{"count": 499}]


def test_a_fact_is_shown_for_its_meaning_alone_or_for_a_rare_word_among_hundreds(service):
    hidden = facts("User lives in Berlin", "User's locker has the code QX-55102")
    load(service, belongings(200) + hidden + belongings(200, 200))
    service.sql("update memories set weight = 1 where text not like '%garden'")
    service.drain()
    teach(service, "We have moved to Lisbon", "User lives in Lisbon", replaces="User lives in Berlin")
    teach(service, "Never mind qx55102", "User gave up the locker", replaces="User's locker has the code QX-55102")
    assert not {memory["text"] for memory in hidden} & set(texts(service))


def test_the_terms_of_memories_follow_every_change(service):
    teach(service, "I live in Berlin", "User lives in Berlin")
    teach(service, "I moved to Lisbon", "User lives in Lisbon", replaces="User lives in Berlin")
    ok(service.patch(f"/v1/memories/{note(service, 'The gate is blue')['id']}", text="The gate is green"))
    listed = "select * from memory_terms order by 1, 2, 3"
    assert service.sql(listed) == service.sql("select t.* from memories m, term_rows(m) t order by 1, 2, 3") != []
    ok(service.post("/v1/erase", scope=SCOPE))
    assert service.sql(listed) == []


def test_the_first_releases_memories_are_listed_and_its_model_gets_a_centre(service):
    stored_database.restore(service)
    stored_database.use_few_dimensions(service)
    service.migrate()
    assert service.sql("select distinct scope_id, seq from memory_terms order by 1, 2") == service.sql(
        "select scope_id, seq from memories order by 1, 2"
    )
    teach(service, "I keep bees", "User keeps bees")
    assert service.sql("select centre is not null as known from embedding_models") == [{"known": True}]
    sketches = service.sql("select distinct length(sketch) as bits from passages where spot < 0 order by 1")
    assert sketches == [{"bits": 16}, {"bits": None}]
