"""Callers with keys of their own."""

from tests.core.talk import ok
from tests.harness.api import Api


class Holder(Api):
    """Calls the service with a new key, made with these fields."""

    def __init__(self, service, **fields):
        created = ok(service.post("/v1/keys", **fields))
        self.id, self.key = created["id"], created["key"]
        self.send, self.model, self.drain = service.send, service.model, service.drain
