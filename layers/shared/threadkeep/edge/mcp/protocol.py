"""MCP's JSON-RPC, with no session. It serves the revisions that open with `initialize`, and those that do not."""

import json
from collections.abc import Mapping

from threadkeep.api.fields import Json
from threadkeep.edge.http_errors import error_answer
from threadkeep.edge.mcp.tools import TOOLS, describe_tools, run_tool

HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
ENVELOPE_REVISIONS = ("2026-07-28",)  # Each request carries its revision in `_meta`.
MAX_CALLS_AT_ONCE = 10

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
HEADER_MISMATCH = -32020
UNSUPPORTED_REVISION = -32022

_META = "io.modelcontextprotocol/"
_SERVER = {"name": "threadkeep", "version": "1"}
_OFFER = {
    "capabilities": {"tools": {}},
    "instructions": "Long-term memory. Call `recall` before you answer, and `remember` what the user wants kept.",
}
# The tools on offer depend on the key.
_CACHING = {"cacheScope": "private", "ttlMs": 300_000}


class RpcError(Exception):
    def __init__(self, code: int, message: str, *, status: int = 400, **more: Json) -> None:
        super().__init__(message)
        self.status = status
        self.error = {"code": code, "message": message, **more}

    def answer(self, request_id: object = None) -> tuple[int, Json]:
        return self.status, {"jsonrpc": "2.0", "id": request_id, "error": self.error}


def answer_post(sent: object, headers: Mapping[str, str], scope: str | None) -> tuple[int, object]:
    """The HTTP status and the JSON, which is None when nothing was asked."""
    if not isinstance(sent, list):
        return _answer(sent, headers, scope)
    # Only the revision 2025-03-26 has batches.
    if not 1 <= len(sent) <= MAX_CALLS_AT_ONCE:
        return RpcError(INVALID_REQUEST, f"body: a batch holds 1 to {MAX_CALLS_AT_ONCE} messages.").answer()
    answers = [answer for message in sent if (answer := _answer(message, headers, scope)[1])]
    return (200, answers) if answers else (202, None)


def _answer(message: object, headers: Mapping[str, str], scope: str | None) -> tuple[int, Json | None]:
    match message:
        case {"jsonrpc": "2.0", "method": str(method), "id": str() | int() as request_id, **rest} if not isinstance(
            request_id, bool
        ):
            try:
                result = _result(method, rest.get("params", {}), headers, scope)
            except RpcError as error:
                return error.answer(request_id)
            return 200, {"jsonrpc": "2.0", "id": request_id, "result": result}
        case {"jsonrpc": "2.0", "method": str(), **rest} if "id" not in rest and isinstance(
            rest.get("params", {}), dict
        ):
            return 202, None
    return RpcError(INVALID_REQUEST, 'body: send a JSON-RPC request, with "jsonrpc", "id" and "method".').answer()


def _result(method: str, params: object, headers: Mapping[str, str], scope: str | None) -> Json:
    if not isinstance(params, dict):
        raise RpcError(INVALID_PARAMS, "params: must be a JSON object.")
    enveloped = method != "initialize" and _is_enveloped(method, params, headers)
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            agreed = asked if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[-1]
            return {"protocolVersion": agreed, "serverInfo": _SERVER, **_OFFER}
        case "ping":
            result: Json = {}
        case "server/discover":
            result = {"supportedVersions": [*HANDSHAKE_REVISIONS, *ENVELOPE_REVISIONS], **_OFFER, **_CACHING}
        case "tools/list":
            result = {"tools": describe_tools(scope), **(_CACHING if enveloped else {})}
        case "tools/call":
            result = _call_tool(params, scope)
        case _:
            # To a client of the older revisions, a 404 means that its session has ended.
            raise RpcError(METHOD_NOT_FOUND, "method: this server has only tools.", status=404 if enveloped else 200)
    return result | ({"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}} if enveloped else {})


def _is_enveloped(method: str, params: Json, headers: Mapping[str, str]) -> bool:
    """Refuses an unknown revision, and headers that would tell a proxy something else than the body tells us."""
    meta = params.get("_meta")
    stated = meta.get(f"{_META}protocolVersion") if isinstance(meta, dict) else None
    revision = stated or headers.get("mcp-protocol-version", HANDSHAKE_REVISIONS[-1])
    mirrored = {"mcp-protocol-version": revision, "mcp-method": method, "mcp-name": params.get("name")}
    for name, value in mirrored.items():
        if value is not None and headers.get(name, value) != value:
            raise RpcError(HEADER_MISMATCH, f"{name}: the header differs from the body.")
    if revision not in (supported := [*HANDSHAKE_REVISIONS, *ENVELOPE_REVISIONS]):
        data = {"supported": supported, "requested": str(revision)[:40]}
        raise RpcError(UNSUPPORTED_REVISION, "Unsupported protocol version", data=data)
    return revision in ENVELOPE_REVISIONS


def _call_tool(params: Json, scope: str | None) -> Json:
    if (tool := TOOLS.get(str(params.get("name")))) is None:
        raise RpcError(INVALID_PARAMS, f"name: there is no such tool. Use one of {', '.join(TOOLS)}.", status=200)
    try:
        result = run_tool(tool, params.get("arguments") or {}, scope)
    except Exception as error:  # As a result, so that the model reads it and can fix its call.
        return {"content": [{"type": "text", "text": error_answer(error)["body"]}], "isError": True}
    text = json.dumps(result, ensure_ascii=False)
    return {"content": [{"type": "text", "text": text}], "structuredContent": result, "isError": False}
