import os

import psycopg
import pytest

from tests.faults.load import count_session_state, run_load
from tests.faults.pooler import find_pgbouncer, run_pgbouncer

pytestmark = pytest.mark.skipif(not find_pgbouncer() and os.environ.get("CI") != "true", reason="needs pgbouncer")


def test_many_clients_through_a_transaction_pooler_lose_repeat_and_leave_behind_nothing(servers, tmp_path):
    with servers.database() as url:
        result = run_load(url, tmp_path, clients=16, turns=160)
    assert result["turns"] == 160
    assert {fault: count for fault, count in result["faults"].items() if count} == {}


def test_the_check_for_session_state_sees_a_setting_a_lock_and_a_prepared_statement(servers):
    with servers.database() as url, run_pgbouncer(url) as pooled_url:
        with psycopg.connect(pooled_url, autocommit=True) as connection:
            connection.execute("set jit = on; select pg_advisory_lock(1); prepare one as select 1")
        assert count_session_state(pooled_url) == 3
