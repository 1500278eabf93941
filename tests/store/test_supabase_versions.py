"""The main job on the Postgres versions that Supabase has, set up as it is there. Other tests run on a newer one."""

import subprocess
from pathlib import Path

import pytest

from tests.faults.pooler import run_pgbouncer
from tests.harness.holders import Holder
from tests.harness.programs import missing, require
from tests.harness.servers import Servers
from tests.harness.service import Service
from tests.harness.supabase import as_on_supabase
from tests.harness.talk import note, ok, recall, say, status, store, teach, texts
from threadkeep_local.binaries import install_servers


def postgres_15():
    programs = install_servers(packages=("postgresql 15.*",))
    if not list(programs.parent.glob("share/**/vector.control")):
        if not Path("/usr/share/keyrings/debian-archive-keyring.gpg").exists():
            missing("debian-archive-keyring")
        for program in ("apt-get", "cc", "make"):
            require(program)
        subprocess.run([Path(__file__).parents[1] / "harness" / "build_pgvector", programs], check=True)
    return {"postgres": programs, "locale": ("--locale=C.UTF-8",)}  # This build lacks ICU.


def postgres_17():
    return {"postgres": install_servers(packages=("postgresql 17.*", "pgvector 0.8.*"))}


@pytest.fixture(params=[(15, postgres_15), (17, postgres_17)], ids=["15", "17"])
def service(request, tmp_path, model):
    require("pgbouncer")
    version, install = request.param
    with Servers() as servers:
        servers.start(tmp_path, **install())
        with Service(servers, model) as service:
            service.start()
            assert service.sql("show server_version")[0]["server_version"].startswith(f"{version}.")
            yield service


def test_an_owner_who_is_no_superuser_migrates_and_serves_through_a_transaction_pooler(service):
    with as_on_supabase(service) as url, run_pgbouncer(url) as pooled_url:
        service.configure(THREADKEEP_DATABASE_URL=f"{pooled_url}?pgbouncer=true")
        assert service.migrate()["applied"][0] == 1
        assert service.migrate() == {"applied": []}
        holder = Holder(service)
        teach(holder, "I keep bees.", "Keeps bees.")
        teach(holder, "I live in Porto.", "Lives in Porto.")
        teach(holder, "I moved to Graz.", "Lives in Graz.", replaces="Lives in Porto.")
        note(holder, "The hives face south.")
        store(holder, "The extractor cost 340 euros.", thread="shopping")
        for _ in range(7):  # The driver would prepare a statement at its sixth use.
            assert say(holder, "Hello")["degraded"] == []
        service.drain()
        service.sweep()
        assert status(holder)["unembedded"] == 0
        assert set(texts(holder)) == {"Keeps bees.", "Lives in Graz.", "The hives face south."}
        for query, expected in [("beekeeping", "Keeps bees."), ("What did the extractor cost?", "340 euros")]:
            found = recall(holder, query)
            assert found["degraded"] == [] and expected in found["context"]
        service.model.extract.then({"ready": True})
        assert [f for f in ok(service.post("/v1/doctor"))["findings"] if f["level"] == "fault"] == []
        assert ok(holder.post("/v1/erase", scope="user:42"))["finished"]
        assert texts(holder) == []
