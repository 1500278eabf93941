"""Relays MCP between a client that speaks stdio and the service's `/mcp`, which alone knows the tools."""

import asyncio
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, BinaryIO

from threadkeep.client.async_transport import AsyncTransport
from threadkeep.client.endpoint import Endpoint, Head, parsed
from threadkeep.client.shapes import Request
from threadkeep.errors import Misconfigured, ThreadkeepError, Unauthorized

PARSE_ERROR = -32700
INTERNAL_ERROR = -32603


class McpEndpoint(Endpoint):
    def __init__(self, url: str, key: str, scope: str | None) -> None:
        super().__init__(url, key)
        self.url = self.url.removesuffix("/mcp")  # As it stands in the settings of a remote client.
        if scope is not None:
            if not re.fullmatch(r"[!-~]([ -~]*[!-~])?", scope):  # A header would carry it as another scope, or none.
                raise Misconfigured(
                    "scope: give a name in ASCII, with no space at either end. For any other, use a key that is "
                    "limited to that scope."
                )
            self.headers["X-Threadkeep-Scope"] = scope

    def read(self, head: Head, body: bytes) -> Any:
        """JSON-RPC is an answer under any status. None if nothing was asked."""
        match answer := parsed(body):
            case {"jsonrpc": _} | [{"jsonrpc": _}, *_]:
                return answer
            case None if head.status == 202:
                return None
        raise self.refusal(head, body)


class Relay:
    """Each line is a message. Messages are relayed at once, and answered as the service gets done with them."""

    def __init__(self, endpoint: McpEndpoint, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._transport = AsyncTransport(endpoint)
        self._incoming, self._outgoing = incoming, outgoing
        self._writer = ThreadPoolExecutor(1)  # Keeps lines whole, and a client that is slow to read holds nothing up.
        self._under_way: dict[asyncio.Task[None], object] = {}  # With the id of each request.

    async def run(self) -> None:
        """Ends when the input has, and what was asked is answered."""
        with self._writer:
            async with asyncio.TaskGroup() as tasks:
                while line := await asyncio.to_thread(self._incoming.readline):
                    if line.strip():
                        self._take(line, tasks)
            await self._transport.close()

    def _take(self, line: bytes, tasks: asyncio.TaskGroup) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._write(_error(None, PARSE_ERROR, "Send each message as one line of JSON, in UTF-8."))
            return
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": str() | int() as cancelled}}:
                for task, request_id in self._under_way.items():
                    if request_id == cancelled:
                        task.cancel()
            case _:
                task = tasks.create_task(self._relay(message))
                self._under_way[task] = message.get("id") if isinstance(message, dict) else None
                task.add_done_callback(self._under_way.pop)

    async def _relay(self, message: Any) -> None:
        batch = message if isinstance(message, list) else [message]
        requests = [each for each in batch if isinstance(each, dict) and "id" in each]
        repeatable = all(each.get("method") != "tools/call" for each in requests)
        try:
            answer = await self._transport.send(Request("POST", "/mcp", message, repeatable=repeatable))
        except ThreadkeepError as error:
            said = f"Threadkeep: {error.message}"
            if isinstance(error, Unauthorized):
                said = f"Threadkeep: {self._transport.endpoint.url} refused the key. Check THREADKEEP_API_KEY."
            print(said, file=sys.stderr)
            errors = [_error(each["id"], INTERNAL_ERROR, said, data={"code": error.code}) for each in requests]
            answer = errors if batch is message else next(iter(errors), None)
        if isinstance(answer, dict) and answer.get("id") is None and len(requests) == 1:
            answer["id"] = requests[0]["id"]  # The service could not read it, but the client waits under this id.
        if answer:
            self._write(answer)

    def _write(self, answer: object) -> None:
        def write() -> None:
            with suppress(OSError):  # The client has left, so its input ends too.
                self._outgoing.write(json.dumps(answer).encode() + b"\n")
                self._outgoing.flush()

        self._writer.submit(write)


def _error(request_id: object, code: int, message: str, **more: object) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message, **more}}
