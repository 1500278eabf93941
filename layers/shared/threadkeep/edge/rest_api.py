"""Translate between a REST API's payloads (format 1.0) and the HTTP API's (2.0), for which the routes are written."""

from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]  # Not that of `api`, which would cost the webhook's cold start pydantic.


def is_from_rest_api(event: Json) -> bool:
    return "httpMethod" in event


def as_http_api_event(event: Json) -> Json:
    """The same request as an HTTP API sends it: the path decoded, header names in lower case, repeats joined."""
    path = unquote(event["path"])
    headers, query = event.get("multiValueHeaders") or {}, event.get("multiValueQueryStringParameters") or {}
    return {
        "version": "2.0",
        "rawPath": path,
        "headers": {name.lower(): ",".join(values) for name, values in headers.items()},
        "queryStringParameters": {name: ",".join(values) for name, values in query.items()},
        "pathParameters": event.get("pathParameters"),
        "requestContext": {
            "http": {"method": event["httpMethod"], "path": path},
            "requestId": event["requestContext"]["requestId"],
            "stage": "$default",  # The path comes without its stage.
        },
        "body": event.pop("body", None),
        "isBase64Encoded": event.get("isBase64Encoded", False),
    }


def as_rest_api_answer(answer: Json) -> Json:
    """The answer without `cookies`, for which a REST API would send a 502."""
    return {name: value for name, value in answer.items() if name != "cookies"}
