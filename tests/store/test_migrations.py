import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.harness.dev import eventually
from tests.harness.talk import fact, flush, history, note, recall, say, store, texts
from tests.safety import stored_database
from threadkeep.errors import DatabaseUnavailable
from threadkeep.store import migrate

# Every column, constraint, index and enum, in a form that survives a dump.
SHAPE = """
    select concat_ws(' ', table_name, column_name, udt_name, collation_name, is_nullable, column_default) as part
    from information_schema.columns where table_schema = 'threadkeep'
    union all select pg_get_constraintdef(oid) from pg_constraint where connamespace = 'threadkeep'::regnamespace
    union all select indexdef from pg_indexes where schemaname = 'threadkeep'
    union all select enumlabel from pg_enum order by 1"""


@pytest.fixture
def newer_code(service, tmp_path, monkeypatch):
    """Runs the migrations of a later version, which has one more."""
    shutil.copytree(migrate._SQL, tmp_path / "store")
    (folder := tmp_path / "store/migrations/9000_later").mkdir()

    def run(migration, routine=""):
        (folder / "change.sql").write_text(migration)
        (tmp_path / "store/sql/internal/zz_later.sql").write_text(routine)
        with monkeypatch.context() as patch:
            patch.setattr(migrate, "_SQL", tmp_path / "store")
            return service.migrate()["applied"]

    return run


def holds(now, before):
    """Whether all that was answered before is answered now. A later version may add fields."""
    if isinstance(before, dict):
        return all(key in now and holds(now[key], value) for key, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def test_the_stored_database_of_schema_1_opens_whole(service):
    stored_database.use_few_dimensions(service)
    fresh = service.sql(SHAPE)
    key, answers = stored_database.restore(service)
    assert 1 not in service.migrate()["applied"]
    assert service.sql(SHAPE) == fresh, "an applied migration was edited; add a new one instead"
    for part, now in stored_database.read_everything(service, key).items():
        assert holds(now, answers[part]), part

    found = recall(service, "What colour is my bicycle?")
    assert found["degraded"] == [] and "green" in found["context"] and "peanuts" in found["context"]
    service.model.extract.then({"facts": [fact("Has a green bicycle.", "My bicycle is green")]})
    flush(service)
    assert "Has a green bicycle." in texts(service)
    assert say(service, "Hello again.")["stored"]


def test_migrations_that_start_together_apply_each_step_once(service):
    service.use_empty_database()
    together = threading.Barrier(4)

    def run(_):
        together.wait()
        return migrate.migrate(service.database_url, "local@native")

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(run, range(4))) == [[], [], [], list(migrate.known_migrations())]
    assert say(service, "Hello")["degraded"] == []


def test_older_code_serves_a_newer_schema_and_a_rollback_leaves_it_alone(service, newer_code):
    say(service, "Before")
    routine = (
        "create or replace function read_key_seal() returns text language plpgsql as $$ begin return 'new'; end $$"
    )
    assert newer_code("alter table messages add column mood text", routine) == [9000]
    assert say(service, "During")["degraded"] == []
    assert service.migrate() == {"applied": []}
    assert service.sql("select read_key_seal()") == [{"read_key_seal": "new"}]
    assert say(service, "After")["degraded"] == []
    assert [message["content"] for message in history(service)[::2]] == ["Before", "During", "After"]


def test_a_failed_migration_changes_nothing_and_quotes_no_row(service, newer_code):
    store(service, "I breed zebras.")
    before = service.sql(SHAPE)
    with pytest.raises(DatabaseUnavailable, match="changed nothing") as failure:
        newer_code("alter table messages add column mood text; update messages set role = null")
    assert service.sql(SHAPE) == before
    assert "zebras" not in failure.value.message and failure.value.__cause__ is None


def test_a_deploy_with_nothing_new_waits_for_no_writer(service, monkeypatch):
    monkeypatch.setattr(migrate, "_LOCK_TRIES", 1)
    tables = service.sql(
        "select string_agg('threadkeep.' || tablename, ',') t from pg_tables where schemaname = 'threadkeep'"
    )
    with psycopg.connect(service.database_url) as writer:
        writer.execute(f"lock table {tables[0]['t']} in row exclusive mode")
        assert service.migrate() == {"applied": []}


def test_a_migration_that_waits_for_a_lock_lets_requests_through_and_then_finishes(service, newer_code):
    note(service, "Likes tea.")
    with ThreadPoolExecutor(1) as pool, psycopg.connect(service.database_url) as backup:
        backup.execute("select from threadkeep.memories")
        migrating = pool.submit(newer_code, "alter table memories add column mood text")
        eventually(lambda: service.sql("select 1 from pg_locks where not granted"))
        assert texts(service) == ["Likes tea."]
        backup.rollback()
        assert migrating.result() == [9000]


def test_an_upgrade_weighs_the_memories_that_have_no_weight(service, newer_code):
    store(service, "Lots of news")
    service.model.extract.then({"facts": [fact(f"User owns stamp {n}", "Lots of news") for n in range(12)]})
    flush(service)
    weights = service.sql("select weight from memories order by seq")
    newer_code("update memories set weight = 0")
    assert service.sql("select weight from memories where weight > 0 order by seq") == weights
