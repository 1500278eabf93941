"""The parts of the OpenAPI document whose shapes belong to others: MCP, the model's provider and the chat platforms."""

from threadkeep.api.fields import Json
from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep.edge.mcp.protocol import MAX_CALLS_AT_ONCE

_TEXT = {"type": "string"}
_OBJECT = {"type": "object"}


def _json(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _object(*required: str, **properties: Json) -> Json:
    return _OBJECT | {"properties": properties, "required": list(required)}


_RPC_REQUEST = _object(
    "jsonrpc",
    "method",
    jsonrpc={"const": "2.0"},
    id={"type": ["string", "integer"]},
    method=_TEXT | {"examples": ["tools/list", "tools/call"]},
    params=_OBJECT,
)
_RPC_ANSWER = _object(
    "jsonrpc",
    "id",
    jsonrpc={"const": "2.0"},
    id={"type": ["string", "integer", "null"]},
    result=_OBJECT,
    error=_object("code", "message", code={"type": "integer"}, message=_TEXT),
)
MCP_BODY = {"required": True} | _json(
    "A JSON-RPC message. In a batch, each message is checked and answered on its own.",
    {"anyOf": [_RPC_REQUEST, {"type": "array", "minItems": 1, "maxItems": MAX_CALLS_AT_ONCE}]},
)
MCP_RESPONSES = {
    "200": _json("The answer, or a batch's.", {"anyOf": [_RPC_ANSWER, {"type": "array", "items": _RPC_ANSWER}]}),
    "202": {"description": "A notification was taken."},
    "400": _json("The message is malformed, or of an unknown revision.", _RPC_ANSWER),
    "404": _json("There is no such method.", _RPC_ANSWER),
}

_MAYBE_TEXT = {"type": ["string", "null"]}
_PROVIDER_ERROR = _object(
    "error", error=_object("message", message=_TEXT, type=_MAYBE_TEXT, param=_MAYBE_TEXT, code=_MAYBE_TEXT)
)
PROVIDER_RESPONSES = {"default": _json("The provider's own error, with its status.", _PROVIDER_ERROR)}


def webhook_paths(errors: Json) -> Json:
    """Describes each platform's webhook, which has no router to be generated from."""
    taken = {
        "description": "The events are queued. The body is what the platform expects.",
        "content": {"application/json": {"schema": _OBJECT}, "text/plain": {"schema": _TEXT}},
    }
    shared = {"tags": ["webhooks"], "security": [], "responses": {"200": taken} | errors}
    paths: Json = {
        f"/webhooks/{platform.name}": {
            "post": shared
            | {
                "operationId": f"post_{platform.name}_webhook",
                "summary": "Take the platform's events, under its own signature",
                "requestBody": {"required": True} | _json("The platform's own payload, unchanged.", _OBJECT),
            }
        }
        for platform in PLATFORMS
    }
    paths["/webhooks/whatsapp"]["get"] = shared | {
        "operationId": "get_whatsapp_webhook",
        "summary": "Answer WhatsApp's handshake with its challenge",
        "parameters": [
            {"name": f"hub.{name}", "in": "query", "required": True, "schema": _TEXT}
            for name in ("mode", "verify_token", "challenge")
        ],
    }
    return paths
