"""Who and what may reach the database."""

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.harness.supabase import PUBLIC_ROLES, as_on_supabase
from tests.harness.talk import note, ok
from threadkeep.errors import DatabaseUnavailable
from threadkeep.store.postgres import connection_options


def test_an_owner_who_may_not_enable_pgvector_is_told_so_and_nothing_is_left(service):
    with as_on_supabase(service, pgvector=False):
        with pytest.raises(DatabaseUnavailable, match="enable pgvector, or set THREADKEEP_EMBEDDING_MODEL=none"):
            service.migrate()
        assert service.sql("select 1 from pg_namespace where nspname = 'threadkeep'") == []


def test_supabases_public_roles_can_read_and_call_nothing(service):
    with as_on_supabase(service):
        service.migrate()
        note(service, "The hives face south.")
        for role in PUBLIC_ROLES:
            rights = service.sql(
                """select nspname as name, has_schema_privilege(%(role)s, oid, 'usage, create') as held
                   from pg_namespace where nspname = 'threadkeep'
                   union all
                   select relname, case relkind when 'S' then has_sequence_privilege(%(role)s, oid, 'usage, select')
                       else has_table_privilege(%(role)s, oid, 'select, insert, update, delete, truncate') end
                   from pg_class where relowner = 'project_owner'::regrole and relkind in ('r', 'p', 'v', 'm', 'S')
                   union all
                   select proname, has_function_privilege(%(role)s, oid, 'execute')
                   from pg_proc where proowner = 'project_owner'::regrole""",
                {"role": role},
            )
            assert len(rights) > 60 and [right["name"] for right in rights if right["held"]] == []

        # Should someone grant them everything by hand, row security still shows them no row.
        service.sql("grant usage on schema threadkeep to anon; grant select on all tables in schema threadkeep to anon")
        with psycopg.connect(service.database_url, options="-c role=anon") as anon:
            assert anon.execute("select count(*) from threadkeep.memories").fetchone() == (0,)
        findings = ok(service.post("/v1/doctor"))["findings"]
        assert any(f["level"] == "fault" and "The role anon may use" in f["message"] for f in findings)


@pytest.mark.parametrize(
    ("url", "sslmode"),
    [
        ("postgresql://u@db.example/d", "require"),
        ("postgresql://u@db.example/d?sslmode=disable", "require"),
        ("postgresql://u@db.example/d?sslmode=prefer", "require"),
        ("postgresql://u@db.example/d?sslmode=verify-full", "verify-full"),
        ("postgresql://u@localhost,db.example/d", "require"),
        ("postgresql://u@localhost/d?hostaddr=192.0.2.1", "require"),
        ("postgresql://u@localhost.example/d", "require"),
        ("postgresql://u@127.0.0.1/d", None),
        ("postgresql://u@[::1]/d", None),
        ("postgresql:///d?host=/run/postgresql", None),
    ],
)
def test_tls_is_required_unless_the_database_is_local(url, sslmode):
    assert connection_options(url).get("sslmode") == sslmode


def test_a_remote_database_without_tls_is_refused(service):
    # With hostaddr, libpq goes straight to our own server and never looks the name up.
    remote = make_conninfo(service.database_url, host="db.example", hostaddr="127.0.0.1", sslmode="disable")
    service.configure(THREADKEEP_DATABASE_URL=remote)
    assert service.get("/v1/scopes").status == 503
    with pytest.raises(DatabaseUnavailable, match="does not offer TLS"):
        service.migrate()
