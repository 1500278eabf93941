"""An import outruns the planner's statistics, and must still not read a scope once for each record."""

from pathlib import Path

import pytest

from tests.faults import test_plans
from tests.faults.test_plans import ROWS, rows_read
from tests.harness.talk import SCOPE
from tests.usecases.admin.transfer.story import export, live_a_little, restore


@pytest.mark.parametrize("statistics", ["none", "of tiny tables", "of many small scopes"])
def test_an_import_reads_little_of_a_scope_that_has_grown_since_its_plans_were_made(service, statistics):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    tables = service.sql("select tablename from pg_tables where schemaname = 'threadkeep'")
    service.sql(";".join(f"alter table {row['tablename']} set (autovacuum_enabled = false)" for row in tables))
    fill = (Path(test_plans.__file__).parent / "fill.sql").read_text()
    live_a_little(service)
    pages = export(service, scope=SCOPE)
    if statistics == "of many small scopes":
        service.sql(fill.format(rows=ROWS, weight=20, first=1, thread="id = last - 1 - n / 10"))
    if statistics != "none":
        service.sql("vacuum analyze")
    for n in range(7):  # A plan is kept from its sixth use.
        restore(service, pages, scope=f"copy:{n}")
    service.post("/v1/turns", scope="grown", thread="large", messages=[{"role": "user", "content": "Hello"}])
    service.sql(fill.format(rows=ROWS, weight=20, first=ROWS + 1, thread="name = 'large'"))

    for _ in ("new", "again"):
        read = rows_read(service, lambda: restore(service, pages, scope="grown"))
        assert 0 < read.pop("messages") < 1.5 * ROWS  # A page's deletions are known by hash, and found in one pass.
        assert {table: rows for table, rows in read.items() if rows >= ROWS / 2} == {}
