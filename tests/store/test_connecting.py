"""The database's URL, its certificate, and the advice when a connection fails."""

import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from threadkeep.errors import DatabaseUnavailable, Misconfigured
from threadkeep.store import postgres
from threadkeep.store.connection_problems import open_connection, why_unreachable
from threadkeep.store.postgres import connection_options
from threadkeep_local.binaries import install_servers
from threadkeep_local.postgres import run_postgres

URL = "postgresql://postgres.ref:a?b@db.example:6543/postgres"


@pytest.mark.parametrize("query", ["pgbouncer=true", "pgbouncer=true&connection_limit=1", "sslmode=require&supa=x"])
def test_options_that_are_meant_for_other_drivers_are_passed_over(query):
    assert connection_options(f"{URL}?{query}") == connection_options(URL)
    assert connection_options(f"{URL}?{query}&sslmode=verify-full")["sslmode"] == "verify-full"


def test_a_misspelt_option_is_not_passed_over():
    with pytest.raises(Misconfigured, match=r"an option after its \?"):
        connection_options(f"{URL}?ssl_mode=verify-full")


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("(ECIRCUITBREAKER) too many authentication failures, new connections are temporarily blocked", "wrong passw"),
        ("Circuit breaker open: Too many authentication errors", "wrong passwords"),
        ("Circuit breaker open: Unable to establish connection to upstream database", "cannot reach the database"),
        ("Address not in tenant allow_list: {192, 0, 2, 1}", "network restrictions"),
        ("(EMAXCONN) max client connections reached", "no connection to spare"),
        ("sorry, too many clients already", "no connection to spare"),
    ],
)
def test_the_poolers_refusals_each_get_their_own_advice(said, advice):
    assert advice in why_unreachable(URL, f"connection failed: FATAL:  {said}")


def certify(programs, folder, name, *options):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
    command = [programs / "openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.crt", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def test_a_private_root_certificate_in_the_layers_folder_verifies_the_server(tmp_path, monkeypatch):
    assert (postgres.CERTIFICATES / "README.md").is_file()
    monkeypatch.setattr(postgres, "CERTIFICATES", tmp_path)
    programs, data = install_servers(), tmp_path / "postgres" / "data"
    certify(programs, tmp_path, "root")
    certify(programs, tmp_path, "other-root")
    certify(programs, tmp_path, "db.example", "-CA", "root.crt", "-CAkey", "root.key")
    with run_postgres(programs, data.parent, durable=False) as url, psycopg.connect(url, autocommit=True) as admin:
        for kind in ("crt", "key"):
            copy = Path(shutil.copy(tmp_path / f"db.example.{kind}", data / f"server.{kind}"))
            shutil.chown(copy, data.stat().st_uid)
        admin.execute("alter system set ssl = on")

    with run_postgres(programs, data.parent, durable=False) as url:
        # With hostaddr, libpq goes straight to our own server and never looks the name up.
        verified = {"host": "db.example", "hostaddr": "127.0.0.1", "sslmode": "verify-full", "sslrootcert": "root.crt"}
        with open_connection(make_conninfo(url, **verified)) as connection:
            assert connection.pgconn.ssl_in_use
        for change, advice in [
            ({"sslrootcert": "other-root.crt"}, "store/certificates"),
            ({"sslrootcert": "missing.crt"}, "store/certificates"),
            ({"host": "another.example"}, "for another host"),
        ]:
            with pytest.raises(DatabaseUnavailable, match=advice):
                open_connection(make_conninfo(url, **verified | change))
