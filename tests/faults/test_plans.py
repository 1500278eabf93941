"""A session keeps its plans for as long as it lives, so they must not depend on how full the tables were."""

from pathlib import Path

import pytest

from tests.harness.talk import SCOPE, bot, flush, ok, recall, say, store
from threadkeep.wiring import services

ROWS = 3000
_ROWS_READ = """
    select relname, seq_tup_read + (select sum(idx_tup_read) from pg_stat_user_indexes i where i.relid = t.relid) as n
    from pg_stat_user_tables t
"""


def rows_read(service, work):
    """By table."""

    def so_far():
        for connection, _ in services().store._db._idle:
            connection.execute("select pg_stat_force_next_flush()")
            connection.execute("select 1")
        return {row["relname"]: int(row["n"] or 0) for row in service.sql(_ROWS_READ)}

    before = so_far()
    work()
    return {table: rows - before[table] for table, rows in so_far().items()}


def talk(service, word):
    say(service, f"I keep {word}", id=word)
    store(service, bot("By the way"))
    recall(service, word, thread="main")


def manage(service, word):
    say(service, f"remember that {word} are fed at noon")
    flush(service)
    ok(service.get("/v1/messages", scope=SCOPE, limit=5))
    newest = ok(service.get("/v1/memories", scope=SCOPE, limit=5))["memories"][0]
    ok(service.delete(f"/v1/memories/{newest['id']}"), 204)
    ok(service.delete("/v1/messages", scope=SCOPE, id=word), 204)


@pytest.mark.parametrize("statistics", ["none", "of tiny tables", "of many small scopes"])
def test_a_reply_reads_little_of_a_scope_that_has_grown_since_its_plans_were_made(service, rig, statistics):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    tables = service.sql("select tablename from pg_tables where schemaname = 'threadkeep'")
    service.sql(";".join(f"alter table {row['tablename']} set (autovacuum_enabled = false)" for row in tables))
    fill = (Path(__file__).parent / "fill.sql").read_text()
    for day in range(7):  # A plan is kept from its sixth use.
        talk(service, f"ants{day}")
        manage(service, f"ants{day}")
        if day == 0 and statistics != "none":
            if statistics == "of many small scopes":
                service.sql(fill.format(rows=ROWS, weight=0, first=1, thread="id = last - 1 - n / 10"))
            service.sql("vacuum analyze")
    service.sql(fill.format(rows=ROWS, weight=0, first=ROWS + 1, thread="name = 'main'"))

    talking = rows_read(service, lambda: talk(service, "bees"))
    assert {table: rows for table, rows in talking.items() if rows >= ROWS / 2} == {} and talking["messages"] > 0
    # Until autovacuum notices the growth, these may pass over the scope a few times, but never once for each row.
    managing = rows_read(service, lambda: manage(service, "bees"))
    assert {table: rows for table, rows in managing.items() if rows >= 30 * ROWS} == {}
