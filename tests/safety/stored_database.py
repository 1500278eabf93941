"""A small database of schema 1, kept as an SQL dump with what the API answered from it.

Never make it anew once schema 1 is released. Until then:

    REWRITE_STORED_DATABASE=1 pytest tests/safety/test_migrations.py -k stored
"""

import json
import re
import subprocess
from pathlib import Path

from tests.harness.holders import Holder
from tests.harness.talk import bot, history, memories, note, ok, say, store, teach
from threadkeep_local.binaries import install_servers

DUMP = Path(__file__).with_name("schema_1") / "database.sql"
ANSWERS = DUMP.with_name("answers.json")

# A routine's signature binds later versions, but its body is replaced by every migration.
_EMPTY_THE_ROUTINES = """
    update pg_proc p set prosrc = '' where pronamespace = 'threadkeep'::regnamespace and not exists (
        select from pg_depend where refobjid = p.oid and classid in ('pg_class'::regclass, 'pg_attrdef'::regclass))"""


def use_few_dimensions(service):
    service.configure(THREADKEEP_EMBEDDING_DIMENSIONS=16)


def read_everything(service, key):
    """`key` is the tenant acme's."""
    return {
        "scopes": ok(service.get("/v1/scopes"))["scopes"],
        "keys": ok(service.get("/v1/keys"))["keys"],
        "status": ok(service.get("/v1/status")),
        "messages": {scope: history(service, scope) for scope in ("user:42", "team")},
        "memories": {scope: memories(service, scope, status="all") for scope in ("user:42", "team")},
        "acme": ok(service.request("GET", "/v1/memories", query={"scope": "user:42"}, key=key))["memories"],
    }


def rewrite(service):
    teach(service, "I live in Porto.", "Lives in Porto.")
    teach(service, "I moved to Zürich.", "Lives in Zürich.", replaces="Lives in Porto.")
    teach(service, "Peanuts make me ill.", "Is allergic to peanuts.", pinned=True, thread="health")
    teach(service, "I smoke.", "Smokes.", thread="health")
    ok(service.delete(f"/v1/memories/{memories(service)[0]['id']}"), 204)
    say(service, "Remember that my sister is called 美咲.")
    store(service, {"content": "My bicycle is green.", "author": "kim"}, bot("A fine colour."), thread="waiting")
    ok(service.patch("/v1/scopes", scope="team", shared=True))
    note(service, "Staging is read-only on Fridays.", scope="team", author="kim")
    store(service, "Good morning, all.", scope="team")
    store(service, "Soon erased.", scope="gone")
    ok(service.post("/v1/erase", scope="gone"))
    acme = Holder(service, name="test data", tenant="acme", prefix="user:")
    note(acme, "Prefers invoices by post.")
    ok(service.delete(f"/v1/keys/{Holder(service).id}"), 204)
    service.drain()

    DUMP.parent.mkdir(exist_ok=True)
    answers = {"key": acme.key, "answers": read_everything(service, acme.key)}
    ANSWERS.write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    service.sql(_EMPTY_THE_ROUTINES)
    command = [install_servers() / "pg_dump", "--no-owner", "--no-privileges", "--inserts", service.database_url]
    dump = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    DUMP.write_text(re.sub(r"(?m)^(--.*|\\.*|SET transaction_timeout.*)?\n", "", dump), encoding="utf-8")


def restore(service):
    """Returns the key of the tenant acme, and what the API answered when the dump was made."""
    service.use_empty_database()
    service.sql(DUMP.read_text(encoding="utf-8"))
    stored = json.loads(ANSWERS.read_text(encoding="utf-8"))
    return stored["key"], stored["answers"]
