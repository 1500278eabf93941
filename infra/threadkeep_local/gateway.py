"""Turns HTTP requests into API Gateway's HTTP API events (payload 2.0), and functions' results into responses."""

import json
import re
import time
import uuid
from base64 import b64decode, b64encode
from typing import Any
from urllib.parse import parse_qsl, unquote

from threadkeep_local.loopback import HOST, Request, Response, join_repeated, json_response
from threadkeep_local.runtime import ACCOUNT, FunctionError, Invoke, is_streamed
from threadkeep_local.template import DEFAULT_ROUTE, Application, Function

MAX_PAYLOAD_BYTES = 6 * 1024 * 1024  # Lambda's limit, each way.
MAX_HEAD_BYTES = 10_240  # The request line and headers together.
_TEXT_TYPES = ("text/", "application/json", "application/xml", "application/javascript")


class Gateway:
    def __init__(self, application: Application, invoke: Invoke, *, streams: bool = False) -> None:
        self._routes = application.streaming() if streams else application.routes
        self._patterns = {key: _pattern(key) for key in application.routes if key != DEFAULT_ROUTE}
        self._invoke = invoke
        # As the template's GatewayResponses, which only the address that streams can have.
        self._refusal_headers = {"Access-Control-Allow-Origin": "*"} if streams else {}

    def __call__(self, request: Request) -> Response:
        if len(request.target) + sum(len(name + value) for name, value in request.headers.items()) > MAX_HEAD_BYTES:
            return self._refusal(431, "Request Header Fields Too Large")
        function, event = self.route(request)
        if _too_large(request.body, event):
            return self._refusal(413, "Request Entity Too Large")
        try:
            result = self._invoke(function, event)
            response = to_response(result)
            if _too_large(response.body, result):
                raise FunctionError(f"{function.name} returned more than {MAX_PAYLOAD_BYTES} bytes")
        except FunctionError:
            return self._refusal(500, "Internal Server Error")
        except TimeoutError:
            return self._refusal(503, "Service Unavailable")
        return response

    def _refusal(self, status: int, message: str) -> Response:
        response = json_response(status, {"message": message})
        response.headers |= self._refusal_headers
        return response

    def route(self, request: Request) -> tuple[Function, dict[str, Any]]:
        """Returns the function that serves the request, and the event that it gets."""
        raw_path, _, query = request.target.partition("?")
        path = unquote(raw_path)
        route_key, path_parameters = DEFAULT_ROUTE, {}
        for key, pattern in self._patterns.items():
            if match := pattern.fullmatch(f"{request.method} {path}"):
                route_key, path_parameters = key, match.groupdict()
                break
        now = time.time()
        event = {
            "version": "2.0",
            "routeKey": route_key,
            "rawPath": path,
            "rawQueryString": query,
            "headers": request.headers,
            "requestContext": {
                "accountId": ACCOUNT,
                "apiId": "local",
                "domainName": request.headers.get("host", HOST),
                "domainPrefix": "local",
                "http": {
                    "method": request.method,
                    "path": path,
                    "protocol": "HTTP/1.1",
                    "sourceIp": HOST,
                    "userAgent": request.headers.get("user-agent", ""),
                },
                "requestId": uuid.uuid4().hex,
                "routeKey": route_key,
                "stage": "$default",
                "time": time.strftime("%d/%b/%Y:%H:%M:%S +0000", time.gmtime(now)),
                "timeEpoch": int(now * 1000),
            },
            "isBase64Encoded": False,
        }
        # API Gateway leaves these out when they are empty.
        if query:
            event["queryStringParameters"] = join_repeated(parse_qsl(query, keep_blank_values=True))
        if path_parameters:
            event["pathParameters"] = path_parameters
        if request.body:
            event["body"], event["isBase64Encoded"] = _encode_body(request)
        return self._routes[route_key], event


def to_response(result: Any) -> Response:
    if not isinstance(result, dict) or "statusCode" not in result:
        return json_response(200, result)
    headers = {name: str(value) for name, value in (result.get("headers") or {}).items()}
    if is_streamed(result):
        return Response(int(result["statusCode"]), headers=headers, chunks=result["body"])
    body = result.get("body") or ""
    content = b64decode(body) if result.get("isBase64Encoded") else body.encode(errors="replace")
    return Response(int(result["statusCode"]), content, headers)


def _pattern(route_key: str) -> re.Pattern[str]:
    method, path = route_key.split()
    parts = [f"(?P<{part[1:-1]}>[^/]+)" if part.startswith("{") else re.escape(part) for part in path.split("/")]
    return re.compile(f"{'[A-Z]+' if method == 'ANY' else method} {'/'.join(parts)}")


def _encode_body(request: Request) -> tuple[str, bool]:
    if request.headers.get("content-type", "").lower().startswith(_TEXT_TYPES):
        try:
            return request.body.decode(), False
        except UnicodeDecodeError:
            pass  # The function gets the bytes as they are, and refuses them itself.
    return b64encode(request.body).decode(), True


def _too_large(body: bytes, payload: Any) -> bool:
    # Escaping grows a body at most sixfold, so a small one needs no measuring.
    if len(body) < MAX_PAYLOAD_BYTES // 8:
        return False
    return len(json.dumps(payload, ensure_ascii=False).encode(errors="replace")) > MAX_PAYLOAD_BYTES
