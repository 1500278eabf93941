"""Enough ordinary talk that a small budget has to choose."""

from itertools import product

from tests.harness.talk import SCOPE, recall, store

_DOINGS = ("I cleaned", "We talked about", "My neighbour borrowed", "I repaired", "I am thinking of selling")
_THINGS = (
    "the garden hose",
    "a wooden ladder",
    "the kitchen radio",
    "an old suitcase",
    "the blue tent",
    "a floor lamp",
)


def store_background(service, scope=SCOPE):
    remarks = [f"{doing} {thing} for a while." for doing, thing in product(_DOINGS, _THINGS)]
    store(service, *(at("2023-01-10T12:00:00Z", remark) for remark in remarks), scope=scope, thread="background")


def store_apart(service, *messages, scope=SCOPE):
    """Each in a thread of its own, so that none gains from its neighbours."""
    for n, message in enumerate(messages):
        store(service, message, scope=scope, thread=f"apart {n}")
    service.drain()


def at(time, content, **fields):
    return {"content": content, "created_at": time, **fields}


def found(service, query, **fields):
    return [item["text"] for item in recall(service, query, **fields)["items"]]
