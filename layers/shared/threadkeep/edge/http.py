"""Turn routers into a Lambda handler: check the caller and the size, parse, route, and shape errors."""

import base64
import codecs
import json
from contextvars import copy_context
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.exceptions import NotFoundError
from aws_lambda_powertools.event_handler.middlewares import NextMiddleware
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter
from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic_core import to_json

from threadkeep.api.fields import Json
from threadkeep.domain.access import UserAccess
from threadkeep.domain.conversation import now
from threadkeep.domain.time_budgets import GATEWAY_SECONDS, MEMORY_SECONDS, STREAM_SECONDS
from threadkeep.edge import caller, reporting
from threadkeep.edge.auth.bearer import authenticate
from threadkeep.edge.http_errors import error_answer, invalid_fields
from threadkeep.edge.rest_api import as_http_api_event, as_rest_api_answer, is_from_rest_api
from threadkeep.edge.routing import OPEN_PATHS, wrong_method
from threadkeep.edge.streaming import Stream, started_body
from threadkeep.errors import InvalidInput, NotFound, TooLarge
from threadkeep.runtime import activity
from threadkeep.runtime.deadline import Deadline
from threadkeep.text.cleaning import size
from threadkeep.wiring import services

MAX_BODY_BYTES = 4_000_000
MAX_DEPTH = 64
MAX_VALUES = 100_000
MAX_ANSWER_BYTES = 6_000_000
_TOO_DEEP = f"body: it is nested over {MAX_DEPTH} levels deep. Flatten it."


def _new_resolver(*routers: APIGatewayHttpRouter) -> APIGatewayHttpResolver:
    resolver = APIGatewayHttpResolver(
        enable_validation=True, serializer=lambda value: to_json(value).decode(), json_body_deserializer=_parse_json
    )
    resolver.use([_refuse_unknown_query])
    for router in routers:
        resolver.include_router(router)

    def refuse_fields(error: RequestValidationError) -> None:
        problems = error.errors()
        if any(problem["loc"][:1] == ("response",) for problem in problems):
            raise RuntimeError("An answer does not match its schema.")
        # A path starts with the part of the request and, in a query, the name of the route's argument.
        raise invalid_fields([p | {"loc": p["loc"][2 if p["loc"][0] == "query" else 1 :]} for p in problems])

    def refuse_route(_: NotFoundError) -> Response[str]:
        from threadkeep.edge.openapi import methods_of

        allowed = methods_of(resolver.current_event.path)
        # With the right method, it is the id in the path that cannot be one.
        if not allowed or resolver.current_event.http_method in allowed.split(", "):
            raise NotFound("No route has this path. See /openapi.json.")
        return wrong_method(f"This path takes {allowed}.", allowed)

    resolver.exception_handler(RequestValidationError)(refuse_fields)
    resolver.not_found(refuse_route)
    return resolver


class HttpHandler:
    """The Lambda handler that serves some routers, with a second entry point for an address that streams."""

    def __init__(self, *routers: APIGatewayHttpRouter) -> None:
        self._resolver = _new_resolver(*routers)

    def __call__(self, event: Json, context: LambdaContext) -> Json:
        """Answers whole, as an HTTP API needs it. The chunks of a streamed body are joined."""
        return self._answer(event, context, can_stream=False)

    def stream(self, event: Json, context: LambdaContext) -> Json:
        """Answers with more time, and with a `Stream` as the body if the route streams."""
        return self._answer(event, context, can_stream=True)

    def _answer(self, event: Json, context: LambdaContext, can_stream: bool) -> Json:
        if is_from_rest_api(event):
            return as_rest_api_answer(self._answer(as_http_api_event(event), context, can_stream))
        request = copy_context()  # It holds the caller for as long as the body is being made.
        request.run(activity.current.set, done := reporting.begin(self._route_of(event), context))
        origin = event.get("headers", {}).get("origin")
        try:
            if origin and _is_preflight(event):
                from threadkeep.edge.cors import preflight_answer

                answer = preflight_answer(origin)
            else:
                request.run(_admit, event, context, STREAM_SECONDS if can_stream else GATEWAY_SECONDS)
                answer = request.run(self._resolve, done.route, event, context)
            if stream := started_body(request):
                answer["body"] = stream if can_stream else b"".join(stream).decode()
            _check_size(answer["body"])
        except Exception as error:  # The caller gets our error shape, and the log gets no chat text.
            answer = request.run(error_answer, error)
        answer["headers"] = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"} | answer["headers"]
        if origin:
            from threadkeep.edge.cors import cors_headers  # Only a browser sends an origin.

            answer["headers"] |= cors_headers(origin)
        done.status = answer["statusCode"]
        if isinstance(body := answer["body"], Stream):
            first_chunk_ms = done.milliseconds()
            body.on_close = lambda: reporting.report(done, first_chunk_ms=first_chunk_ms, sent_whole=body.has_ended)
        else:
            if done.budget:
                done.answer_bytes = size(body or "")
            reporting.report(done)
        return answer

    def _route_of(self, event: Json) -> str:
        """The route as it is declared. The path itself may hold a name."""
        method, path = event["requestContext"]["http"]["method"], event["rawPath"]
        routes = (*self._resolver._static_routes, *self._resolver._dynamic_routes)
        found = next((route for route in routes if route.method == method and route.rule.match(path)), None)
        return f"{method} {found.openapi_path}" if found else "unknown"

    def _resolve(self, route: str, event: Json, context: LambdaContext) -> Json:
        try:
            return self._resolver.resolve(_within_users_rights(route, _as_json_request(event)), context)
        finally:
            if hasattr(self._resolver, "current_event"):  # Powertools would keep the parsed body beside the next.
                vars(self._resolver.current_event).pop("json_body", None)


def http_handler(*routers: APIGatewayHttpRouter) -> HttpHandler:
    """The Lambda handler that serves these routers."""
    return HttpHandler(*routers)


def _admit(event: Json, context: LambdaContext, seconds: float) -> None:
    """Checks the key and sets the current caller, unless the path is open."""
    path = event["rawPath"]
    if path in OPEN_PATHS or path.startswith("/console/"):
        return
    accepted_at, deadline = now(), Deadline(MEMORY_SECONDS)
    time_limit = Deadline(min(seconds, context.get_remaining_time_in_millis() / 1000) - 0.5)
    access = authenticate(event.get("headers", {}).get("authorization"), deadline)
    caller.current.set(caller.Caller(access, accepted_at, deadline, time_limit))


def _is_preflight(event: Json) -> bool:
    return (
        event["requestContext"]["http"]["method"] == "OPTIONS" and "access-control-request-method" in event["headers"]
    )


def _within_users_rights(route: str, event: Json) -> Json:
    """Holds a signed-in user to what users may ask for and spend. Any other caller's request passes as it is."""
    who = caller.current.get(None)
    if who is None or not isinstance(who.access, UserAccess):
        return event
    from threadkeep.edge.auth.allowance import allowance_of
    from threadkeep.edge.auth.user_routes import as_users_request

    scope = who.access.scope(who.access.only_scope, write=False)
    asked = as_users_request(route, event, scope.name, _parse_json)
    paid_bytes = len(event["body"]) if asked.uses_models else None
    request = activity.activity()
    request.budget = allowance_of(services()).admit(scope.digest, paid_bytes, request, who.memory_deadline)
    return asked.event


def _refuse_unknown_query(app: APIGatewayHttpResolver, proceed: NextMiddleware) -> Response[Any]:
    """Refuses parameters that the route does not declare. If dropped, a mistyped `scope` would widen the query."""
    if (given := app.current_event.query_string_parameters) and caller.current.get(None) is not None:
        shapes = [parameter.field_info.annotation for parameter in app.context["_route"].dependant.query_params]
        if unknown := sorted(given.keys() - {name for shape in shapes for name in shape.model_fields}):
            raise invalid_fields([{"loc": [name], "type": "extra_forbidden"} for name in unknown])
    return proceed(app)


def _as_json_request(event: Json) -> Json:
    """Checks the body and marks it as JSON, whatever its content type says: `curl -d` calls it a form.

    The body moves out of `event` and stays bytes, as one emoji makes a text take four times the memory.
    """
    raw = (event.pop("body", None) or "").encode(errors="surrogatepass")
    if event.get("isBase64Encoded"):
        raw = base64.b64decode(raw)
    if len(raw) > MAX_BODY_BYTES:
        raise TooLarge(f"body: it is over {MAX_BODY_BYTES:,} bytes. Send it in several requests.")
    try:
        raw.decode()
    except UnicodeDecodeError:
        raise InvalidInput("body: it is not UTF-8. Send JSON in UTF-8.") from None
    headers = event.get("headers", {}) | {"content-type": "application/json"}
    return event | {"body": raw.removeprefix(codecs.BOM_UTF8), "isBase64Encoded": False, "headers": headers}


def _parse_json(raw: Any) -> Any:
    try:
        return _within_limits(json.loads(raw.decode(), parse_constant=_refuse_constant))
    except json.JSONDecodeError as error:
        raise InvalidInput(f"body: it is not JSON (line {error.lineno}, column {error.colno}: {error.msg}).") from None
    except ValueError:
        raise InvalidInput("body: it holds a number that is too long. Send it as a string.") from None
    except RecursionError:
        raise InvalidInput(_TOO_DEEP) from None


def _refuse_constant(name: str) -> None:
    raise InvalidInput(f"body: {name} is not JSON. Send a number or null.")


def _within_limits(body: Any) -> Any:
    """Refuses a body that is too deep or has too many values, before validation spends time on each of them."""
    level, values = [body], 0
    for _ in range(MAX_DEPTH + 1):
        if not (level := [node for node in level if isinstance(node, dict | list)]):
            return body
        if (values := values + sum(map(len, level))) > MAX_VALUES:
            raise TooLarge(f"body: it holds over {MAX_VALUES:,} values. Send it in several requests.")
        level = [child for node in level for child in (node.values() if isinstance(node, dict) else node)]
    raise InvalidInput(_TOO_DEEP)


def _check_size(body: str | Stream | None) -> None:
    """Refuses an answer over Lambda's limit, which would reach the caller as a bare 500."""
    if isinstance(body, str) and len(body) > MAX_ANSWER_BYTES // 6 and len(to_json(body)) > MAX_ANSWER_BYTES:
        raise TooLarge(f"limit: the answer would be over {MAX_ANSWER_BYTES:,} bytes. Ask for less at a time.")
