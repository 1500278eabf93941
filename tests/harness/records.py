"""Events, plans and histories, put in through an import."""

from itertools import pairwise
from uuid import uuid4

from tests.harness.talk import SCOPE, ok


def memory(text, at="2026-10-20T09:00:00Z", **fields):
    return {"type": "memory", "id": str(uuid4()), "kind": "fact", "text": text, "created_at": at, **fields}


def event(text, on, **fields):
    return memory(text, memory_type="event", on=on, **fields)


def plan(text, **fields):
    return memory(text, memory_type="plan", **fields)


def course(*versions):
    """Makes each record the replacement of the one before it."""
    earlier = [old | {"status": "replaced", "replaced_by": new["id"]} for old, new in pairwise(versions)]
    return [*earlier, versions[-1]]


def put(service, *records, scope=SCOPE):
    """The memories keep their ids."""
    rows = [record | {"scope": scope} for record in records]
    return ok(service.post("/v1/import", version=1, records=rows, exported_at="2026-12-31T00:00:00Z"))
