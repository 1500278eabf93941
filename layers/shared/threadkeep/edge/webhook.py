"""Answer a chat platform's HTTP request. There is no router here, as the platforms wait 3 s, cold start included."""

import json
from base64 import b64decode
from typing import Any

from threadkeep.chat.platforms.inbound import WebhookRequest
from threadkeep.chat.webhook import accept
from threadkeep.edge.reporting import reported
from threadkeep.edge.rest_api import as_http_api_event, is_from_rest_api


def answer_webhook(http: dict[str, Any], context: object) -> dict[str, Any]:
    """Takes and returns API Gateway's shapes."""
    with reported("/webhooks/{platform}", context) as done:
        answer = _answer(http)
        done.status = answer["statusCode"]
    return answer


def _answer(http: dict[str, Any]) -> dict[str, Any]:
    if is_from_rest_api(http):
        http = as_http_api_event(http)
    try:
        answer = accept(http["pathParameters"]["platform"], _request(http)).answer
    except Exception as error:
        from threadkeep.edge.http_errors import error_answer  # It imports pydantic, which takes a while.

        return error_answer(error)
    if isinstance(answer, str):
        headers = {"Content-Type": "text/plain; charset=utf-8", "X-Content-Type-Options": "nosniff"}
        return {"statusCode": 200, "headers": headers, "body": answer}
    return {"statusCode": 200, "headers": {"Content-Type": "application/json"}, "body": json.dumps(answer)}


def _request(http: dict[str, Any]) -> WebhookRequest:
    body = http.get("body") or ""
    return WebhookRequest(
        method=http["requestContext"]["http"]["method"],
        headers=http.get("headers") or {},
        query=http.get("queryStringParameters") or {},
        body=b64decode(body) if http.get("isBase64Encoded") else body.encode(errors="replace"),
    )
