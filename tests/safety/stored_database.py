"""A small database of schema 1, kept as an SQL dump with what the API answered from it. Never make it anew.

The dump has the routines' signatures but not their bodies, which every migration replaces.
"""

import json
from pathlib import Path

from tests.harness.talk import history, memories, ok

DUMP = Path(__file__).with_name("schema_1") / "database.sql"
ANSWERS = DUMP.with_name("answers.json")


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


def restore(service):
    """Returns the key of the tenant acme, and what the API answered when the dump was made."""
    service.use_empty_database()
    service.sql(DUMP.read_text(encoding="utf-8"))
    stored = json.loads(ANSWERS.read_text(encoding="utf-8"))
    return stored["key"], stored["answers"]
