"""The OpenAPI document, generated from the routes of all the functions and fixed where Powertools falls short."""

import json
import pkgutil
import re
from functools import cache
from importlib import import_module

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
from aws_lambda_powertools.event_handler.api_gateway import Route
from aws_lambda_powertools.event_handler.openapi.models import HTTPBearer

from threadkeep.api.answers import ErrorBody
from threadkeep.api.fields import Json
from threadkeep.edge import routes
from threadkeep.edge.openapi_protocols import MCP_BODY, MCP_RESPONSES, PROVIDER_RESPONSES, webhook_paths
from threadkeep.edge.routing import OPEN_PATHS

_SCHEMAS = "#/components/schemas/"
_ERRORS = {
    "400": "The body is not an event of this platform.",
    "401": "The key, the token or the signature is missing or not valid.",
    "403": "The key is read-only, or held to other scopes, or is not the root key; or a user may not ask for this.",
    "404": "Nothing has this id or name.",
    "409": "The id is taken by something else, or the scope was erased meanwhile.",
    "413": "The request or its answer is too large.",
    "422": "A field is wrong; the message names it and how to fix it.",
    "429": "Too many requests; see Retry-After.",
    "431": "The URL and the headers are too long.",
    "500": "A setting is missing, or an internal error occurred.",
    "502": "The chat model failed.",
    "503": "A service that this call needs is down, or no chat model is set.",
}
_LOOK_SOMETHING_UP = ("/v1/deletion-preview", "/v1/export", "/v1/messages", "/v1/responses")
_ALSO_FROM_THE_GATEWAY = ("413", "429", "431", "500", "503")
_GATEWAY_ERROR = {
    "description": "From API Gateway, when it throttles a request or the function does not answer.",
    "type": "object",
    "properties": {"message": {"type": "string"}},
    "required": ["message"],
}
_PASSED_ON = ("/v1/chat/completions", "/v1/responses", "/v1/embeddings")
_ASK_THE_MODEL = ("/v1/reply", *_PASSED_ON)


def methods_of(path: str) -> str:
    """The methods that a path takes, as the Allow header lists them. Empty if no function serves the path."""
    for template, operations in document()["paths"].items():
        if re.fullmatch("[^/]+".join(map(re.escape, re.split(r"{\w+}", template))), path):
            return ", ".join(operations).upper()
    return ""


@cache
def document() -> Json:
    resolver = APIGatewayHttpResolver(enable_validation=True)
    for module in pkgutil.iter_modules(routes.__path__):
        resolver.include_router(import_module(f"{routes.__name__}.{module.name}").router)
    generated: Json = json.loads(
        resolver.get_openapi_json_schema(
            title="Threadkeep",
            version="1",
            description="Long-term memory for chatbots.",
            security_schemes={"key": HTTPBearer()},
            security=[{"key": []}],
        )
    )
    paths = generated["paths"]
    for route in [*resolver._static_routes, *resolver._dynamic_routes]:
        if route.include_in_schema:
            _fix_operation(paths[route.openapi_path][route.method.lower()], route)
    for path in _PASSED_ON:
        paths[path]["post"]["responses"] |= PROVIDER_RESPONSES
    paths["/mcp"]["post"]["requestBody"] = MCP_BODY
    paths["/mcp"]["post"]["responses"] |= MCP_RESPONSES
    paths |= webhook_paths(_error_responses(["400", "401", *_ALSO_FROM_THE_GATEWAY]))

    error_body = ErrorBody.model_json_schema(ref_template=_SCHEMAS + "{model}")
    schemas = generated["components"]["schemas"] | error_body.pop("$defs")
    schemas |= {"ErrorBody": error_body, "GatewayError": _GATEWAY_ERROR}
    generated["components"]["schemas"] = _in_use(schemas, paths)
    return generated | {"paths": dict(sorted(paths.items()))}


def _fix_operation(operation: Json, route: Route) -> None:
    operation["operationId"] = route.func.__name__
    operation["tags"] = [route.func.__module__.rpartition(".")[2]]
    operation["parameters"] = [p for p in operation.get("parameters", []) if p["in"] != "query"] + _query(route)
    for parameter in operation["parameters"]:
        parameter["schema"] = _not_null(parameter["schema"])
    responses = operation["responses"]
    responses.pop("422", None)
    if "204" in responses:
        responses["204"] = {"description": "Done."}
    if route.openapi_path in OPEN_PATHS:
        operation["security"] = []
    else:
        operation["responses"] = dict(sorted((_error_responses(_statuses(route)) | responses).items()))


def _query(route: Route) -> list[Json]:
    """A route's query parameters, with the limits and defaults that Powertools drops."""
    shapes = [parameter.field_info.annotation for parameter in route.dependant.query_params]
    schemas = [shape.model_json_schema() for shape in shapes if shape]
    return [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": field}
        for schema in schemas
        for name, field in schema["properties"].items()
    ]


def _not_null(schema: Json) -> Json:
    """The schema without null: a query or a header can only leave a value out."""
    options = [option for option in schema.get("anyOf", []) if option != {"type": "null"}]
    rest = {name: value for name, value in schema.items() if name != "anyOf" and value is not None}
    return rest | options[0] if len(options) == 1 else schema


def _statuses(route: Route) -> list[str]:
    statuses = ["401", "403", "422", *_ALSO_FROM_THE_GATEWAY]
    if route.method == "DELETE" or route.dependant.path_params or route.openapi_path in _LOOK_SOMETHING_UP:
        statuses.append("404")
    if route.method != "GET":
        statuses.append("409")
    if route.openapi_path in _ASK_THE_MODEL:
        statuses.append("502")
    return statuses


def _error_responses(statuses: list[str]) -> Json:
    ours, gateways = {"$ref": _SCHEMAS + "ErrorBody"}, {"$ref": _SCHEMAS + "GatewayError"}
    return {
        status: {
            "description": _ERRORS[status],
            "content": {
                "application/json": {
                    "schema": {"anyOf": [ours, gateways]} if status in _ALSO_FROM_THE_GATEWAY else ours
                }
            },
        }
        for status in statuses
    }


def _in_use(schemas: Json, paths: Json) -> Json:
    """The schemas that the paths refer to. That leaves out queries, and Powertools' errors, which we never send."""
    used: Json = {}
    text = json.dumps(paths)
    while found := {name: schemas[name] for name in schemas.keys() - used if f'"{_SCHEMAS}{name}"' in text}:
        used |= found
        text = json.dumps(found)
    return dict(sorted(used.items()))
