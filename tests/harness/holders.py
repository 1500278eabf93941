"""Other ways in: with a key of its own, and through MCP."""

from tests.harness.api import Api
from tests.harness.talk import ok


class Holder(Api):
    """Calls the service with a new key, made with these fields."""

    def __init__(self, service, **fields):
        created = ok(service.post("/v1/keys", **fields))
        self.id, self.key = created["id"], created["key"]
        self.send, self.model, self._service = service.send, service.model, service

    def drain(self):
        return self._service.drain()


def call_tool(caller, name, headers=None, **arguments):
    asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    return caller.request("POST", "/mcp", json=asked, headers=headers)
