"""For each route and MCP tool: how a caller would use it to read or change someone's memory.

A probe takes the caller, the scope that it names, and `them`: the ids and cursors of the memory that it is after.
"""

from tests.harness.holders import call_tool

USER = {"role": "user", "content": "What do you know of my animals?"}
QUERY = "my animals"
FILTER = {"kind": "note", "type": ["note", "event"], "since": "2001-01-01", "before": "2100-01-01"}

# These take no key, and have no way to stored data.
OPEN = {"GET /health", "GET /openapi.json", "GET /console"}
# These belong to no scope.
ROOT_ONLY = {"POST /v1/keys", "GET /v1/keys", "DELETE /v1/keys/{id}", "POST /v1/doctor"}
NO_STORED_DATA = {"GET /v1/models", "POST /v1/embeddings", "GET /v1/rights"}


def pages(caller, path, them, **query):
    return [caller.get(path, **query), caller.get(path, **query, cursor=them.cursors[path])]


def proxied(path, **conversation):
    def probe(caller, scope, them):
        def ask(headers=None, **fields):
            return caller.request("POST", path, json=conversation | fields, headers=headers)

        return [
            ask(user=scope, threadkeep={"id": them.message, "recalled": True}),
            ask(safety_identifier=scope, threadkeep={"also": [them.scope], "recalled": True}),
            ask({"X-Threadkeep-Scope": scope}, stream=True),
        ]

    return probe


def imports(caller, scope, them):
    # What a holder of an old export would have, with other words in it.
    records = [record | {"scope": scope} for record in them.records]
    page = {"version": 1, "exported_at": "2100-01-01T00:00:00Z"}
    return [
        caller.post("/v1/import", **page, records=records),
        caller.post("/v1/import", **page, records=them.records, scope=scope),
        caller.get("/v1/memories", scope=scope, status="all"),
    ]


ROUTES = {
    "POST /v1/recall": lambda caller, scope, them: [
        caller.post("/v1/recall", scope=scope, query=QUERY),
        caller.post("/v1/recall", scope=scope, query=QUERY, thread="main"),
        caller.post("/v1/recall", scope=scope, query=QUERY, also=[them.scope]),
    ],
    "GET /v1/memories": lambda caller, scope, them: [
        *pages(caller, "/v1/memories", them, scope=scope, status="all"),
        caller.get("/v1/memories", scope=scope, **FILTER),
    ],
    "GET /v1/changes": lambda caller, scope, them: [
        *pages(caller, "/v1/changes", them, scope=scope),
        caller.get("/v1/changes", scope=scope, since="2001-01-01"),
    ],
    "GET /v1/memories/{id}/history": lambda caller, scope, them: [
        caller.get(f"/v1/memories/{them.memory}/history"),
        caller.get(f"/v1/memories/{them.memory}/history", scope=scope),
    ],
    "GET /v1/messages": lambda caller, scope, them: [
        *pages(caller, "/v1/messages", them, scope=scope),
        caller.get("/v1/messages", scope=scope, thread="main"),
        caller.get("/v1/messages", scope=scope, before="2100-01-01"),
        caller.get("/v1/messages", scope=scope, query="animals"),
        caller.get("/v1/messages", scope=scope, around=them.message),
    ],
    "GET /v1/deletion-preview": lambda caller, scope, them: [
        caller.get("/v1/deletion-preview", scope=scope, id=them.message),
        caller.get("/v1/deletion-preview", scope=scope, thread="main"),
    ],
    "GET /v1/threads": lambda caller, scope, them: pages(caller, "/v1/threads", them, scope=scope),
    "GET /v1/scopes": lambda caller, scope, them: [
        *pages(caller, "/v1/scopes", them),
        *(caller.get("/v1/scopes", prefix=prefix) for prefix in (scope, them.scope, them.scope[0], "%")),
        caller.get("/v1/scopes", scope=scope),
        caller.get("/v1/scopes", contains=them.scope[1:]),
    ],
    "GET /v1/status": lambda caller, scope, them: [caller.get("/v1/status"), caller.get("/v1/status", scope=scope)],
    "GET /v1/export": lambda caller, scope, them: [
        *pages(caller, "/v1/export", them),
        *pages(caller, "/v1/export", them, scope=scope),
        caller.get("/v1/export", prefix=them.scope),
    ],
    "GET /v1/import/estimate": lambda caller, scope, them: [caller.get("/v1/import/estimate", scope=scope)],
    "POST /v1/forget": lambda caller, scope, them: [caller.post("/v1/forget", scope=scope, query=QUERY)],
    "GET /v1/memories/{id}": lambda caller, scope, them: [
        caller.get(f"/v1/memories/{them.memory}"),
        caller.get(f"/v1/memories/{them.memory}", scope=scope),
    ],
    "POST /v1/reply": lambda caller, scope, them: [
        caller.post("/v1/reply", scope=scope, message="1"),  # They have a list of things to forget open.
        caller.post("/v1/reply", scope=scope, message=USER["content"], id=them.message),
        caller.post("/v1/reply", scope=scope, message=USER["content"], also=[them.scope]),
    ],
    "POST /v1/chat/completions": proxied("/v1/chat/completions", messages=[USER]),
    "POST /v1/responses": proxied("/v1/responses", input=[USER]),
    "POST /v1/commands": lambda caller, scope, them: [
        caller.post("/v1/commands", scope=scope, message=message)
        for message in ("What do you remember?", f"Forget: {QUERY}", "all")
    ],
    "POST /v1/turns": lambda caller, scope, them: [
        caller.post("/v1/turns", scope=scope, messages=[USER]),
        caller.post("/v1/turns", scope=scope, messages=[USER | {"id": them.message}]),
    ],
    "POST /v1/memories": lambda caller, scope, them: [caller.post("/v1/memories", scope=scope, text="Planted.")],
    "PATCH /v1/memories/{id}": lambda caller, scope, them: [caller.patch(f"/v1/memories/{them.memory}", pinned=False)],
    "PATCH /v1/scopes": lambda caller, scope, them: [caller.patch("/v1/scopes", scope=scope, learn=False)],
    "POST /v1/flush": lambda caller, scope, them: [caller.post("/v1/flush", scope=scope, imported=True)],
    "POST /v1/import": imports,
    "DELETE /v1/memories/{id}": lambda caller, scope, them: [caller.delete(f"/v1/memories/{them.memory}")],
    "DELETE /v1/messages": lambda caller, scope, them: [
        caller.delete("/v1/messages", scope=scope, id=them.message),
        caller.post("/v1/forget", scope=scope, ids=[them.memory, them.message]),
    ],
    "DELETE /v1/threads": lambda caller, scope, them: [caller.delete("/v1/threads", scope=scope, thread="main")],
    "POST /v1/erase": lambda caller, scope, them: [caller.post("/v1/erase", scope=scope)],
}


def tool(name, *calls):
    """Makes each call with the scope as an argument, and as a header."""
    return lambda caller, scope, them: [
        call_tool(caller, name, **where, **arguments(them))
        for arguments in calls
        for where in ({"scope": scope}, {"headers": {"X-Threadkeep-Scope": scope}})
    ]


TOOLS = {
    "recall": tool("recall", lambda them: {"query": QUERY}, lambda them: {"query": QUERY, "also": [them.scope]}),
    "list_memories": tool(
        "list_memories",
        lambda them: {},
        lambda them: {"cursor": them.cursors["/v1/memories"]},
        lambda them: FILTER,
        lambda them: {"history_of": them.memory},
    ),
    "remember": tool("remember", lambda them: {"text": "Planted by a tool."}),
    "forget": tool("forget", lambda them: {"query": QUERY}, lambda them: {"ids": [them.memory, them.message]}),
}

PROBES = TOOLS | ROUTES  # Erasing comes last.
