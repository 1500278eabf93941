"""The route of the MCP server."""

import json

from aws_lambda_powertools.event_handler import Response

from threadkeep.edge.mcp.protocol import PARSE_ERROR, RpcError, answer_post
from threadkeep.edge.name_headers import ScopeHeader
from threadkeep.edge.routing import new_router, wrong_method
from threadkeep.errors import InvalidInput

router = new_router()


@router.post("/mcp", summary="MCP over stateless Streamable HTTP: recall, remember, list_memories and forget")
def post_mcp(scope: ScopeHeader = None) -> Response[str]:
    event = router.current_event
    try:
        status, answer = answer_post(event.json_body, event.headers, scope)
    except InvalidInput as error:
        status, answer = RpcError(PARSE_ERROR, error.message).answer()
    return (
        Response(status, "text/plain", "")
        if answer is None
        else Response(status, "application/json", json.dumps(answer))
    )


@router.route("/mcp", method=["GET", "DELETE"], include_in_schema=False)
def refuse_mcp_session() -> Response[str]:
    return wrong_method("This MCP server has no stream to open and no session to end. Use POST.", "POST")
