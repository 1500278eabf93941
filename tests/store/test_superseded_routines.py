"""A migration drops the routines that no file defines, and keeps all that other code or the schema needs."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
from psycopg.types.json import Jsonb

from tests.harness.dev import eventually
from tests.harness.talk import SCOPE, note, ok, store
from tests.safety import stored_database
from threadkeep.store import migrate

# What the first release calls. Their signatures are those in its stored database.
RELEASED_ENTRY_POINTS = """
    add_embedding_model append_turn applied_migrations backlog_health begin_attempt chat_message_versions claim_batch
    claim_chat_event claim_unembedded clear_erased close_offer commit_batch configure_scope create_key erase_scope
    exchange_state expire_oldest export_records fail_batch find_key find_memory finish_chat_event flush forget
    held_history import_records link_chat_alias list_keys list_memories list_messages list_scopes list_threads
    mark_chat_posted pending_purges read_key_seal recall record_failure release_chat_event release_unembedded
    rename_scope revoke_key save_chat_posts save_note scope_with_alias scopes_behind settle_purges status
    store_embeddings sweep sweep_chat unlearned_messages update_memory warn_chat_sender"""


def routines(service):
    """Each as its name, arguments and result."""
    rows = service.sql("""
        select proname, pg_get_function_arguments(oid), pg_get_function_result(oid)
        from pg_proc where pronamespace = 'threadkeep'::regnamespace""")
    return {tuple(row.values()) for row in rows}


def test_an_upgrade_keeps_the_released_entry_points_and_ends_with_the_routines_of_a_new_database(service):
    fresh = routines(service)
    stored_database.restore(service)
    names = RELEASED_ENTRY_POINTS.split()
    released = {routine for routine in routines(service) if routine[0] in names}
    assert sorted(routine[0] for routine in released) == names

    migrate.migrate(service.database_url, embedding_label=None)  # The release before it had embeddings on.
    assert released <= routines(service) == fresh


def test_the_routines_kept_for_the_first_release_answer_as_it_expects(service):
    store(service, "Meet me at the Café.", learn=False)
    ok(service.patch(f"/v1/memories/{note(service, 'The gate is blue')['id']}", text="The gate is green"))

    [answers] = service.sql(
        "select export_records(tenant, name, '', %s, 3, 100000) as page, unlearned_messages(digest, %s) as found "
        "from scopes",
        [Jsonb(["", 0, 0, 0]), Jsonb(["%cafe%"])],
    )
    records = ok(service.get("/v1/export", scope=SCOPE))["records"]
    assert [set(entry["row"]) for entry in answers["page"][:3]] == [set(record) for record in records[:3]]
    assert answers["page"][2]["row"]["text"] == "The gate is green" and answers["page"][3:] == [{"row": None}]
    assert [message["text"] for message in answers["found"]] == ["Meet me at the Café."]


def test_a_routine_that_an_index_needs_stays(service):
    before = routines(service)
    service.sql("""
        create function needed(text) returns text language sql immutable return lower($1);
        create function needless() returns integer language sql return 1;
        create index on threads (needed(name))""")
    service.migrate()
    assert {routine[0] for routine in routines(service) - before} == {"needed"}


def test_a_call_that_began_before_the_migration_can_still_use_the_old_routines(service):
    service.sql("""
        create function old_part() returns integer language sql return 7;
        create function old_entry() returns integer language plpgsql as $$
        begin
            perform pg_advisory_xact_lock(1);
            return old_part();
        end $$""")
    with ThreadPoolExecutor(2) as pool, psycopg.connect(service.database_url) as blocker:
        blocker.execute("select pg_advisory_xact_lock(1)")
        call = pool.submit(service.sql, "select threadkeep.old_entry()")
        eventually(lambda: service.sql("select 1 from pg_locks where not granted"))
        migrating = pool.submit(migrate.migrate, service.database_url, None)
        eventually(lambda: service.sql("select 1 from pg_stat_activity where query like '-- The calls of our%'"))
        blocker.rollback()
        assert call.result() == [{"old_entry": 7}]
        migrating.result()
    assert not {"old_part", "old_entry"} & {routine[0] for routine in routines(service)}
