"""What the routes, the HTTP handler and the OpenAPI document share."""

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter

from threadkeep.edge.http_errors import error_answer
from threadkeep.errors import MethodNotAllowed

OPEN_PATHS = ("/", "/health", "/openapi.json", "/console")  # These need no key.


def new_router() -> APIGatewayHttpRouter:
    return APIGatewayHttpRouter()  # type: ignore[no-untyped-call]


def wrong_method(message: str, allowed: str) -> Response[str]:
    """A 405 answer, whose Allow header lists the methods that the path takes."""
    answer = error_answer(MethodNotAllowed(message))
    return Response(answer["statusCode"], body=answer["body"], headers=answer["headers"] | {"Allow": allowed})
