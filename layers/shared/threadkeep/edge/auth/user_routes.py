"""What a signed-in user may ask for. A route or a field that is not listed here is closed to users."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from threadkeep.api.fields import Json
from threadkeep.domain.limits import USER_BODY_BYTES
from threadkeep.errors import Forbidden, InvalidInput, TooLarge


@dataclass(frozen=True)
class UserRoute:
    """The fields that a user may send beside `scope`."""

    query: tuple[str, ...] = ()
    body: tuple[str, ...] | None = None  # None: the route reads no body.
    needs_scope: bool = True
    # Whether a request with this body is held to the day's tokens. Seeing, exporting and deleting never are.
    uses_models: Callable[[Json], bool] = lambda _: False


_PAGE = ("limit", "cursor")
USER_ROUTES = {
    "POST /v1/reply": UserRoute(
        body=("message", "thread", "id", "timezone", "stream", "store", "commands", "learn"), uses_models=lambda _: True
    ),
    "GET /v1/messages": UserRoute(query=("thread", "query", "before", "around", *_PAGE)),
    "DELETE /v1/messages": UserRoute(query=("id",)),
    "GET /v1/threads": UserRoute(query=_PAGE),
    "DELETE /v1/threads": UserRoute(query=("thread",)),
    "GET /v1/memories": UserRoute(query=("status", "kind", "type", "since", "before", *_PAGE)),
    "GET /v1/memories/{id}": UserRoute(),
    "GET /v1/memories/{id}/history": UserRoute(query=_PAGE),
    "GET /v1/changes": UserRoute(query=("since", *_PAGE)),
    "PATCH /v1/memories/{id}": UserRoute(body=("text", "pinned", "if_text"), uses_models=lambda body: "text" in body),
    "DELETE /v1/memories/{id}": UserRoute(),
    "POST /v1/forget": UserRoute(body=("query", "ids"), uses_models=lambda body: "ids" not in body),
    "POST /v1/erase": UserRoute(body=()),
    # With a scope, the export of a user who has said nothing yet would be a 404.
    "GET /v1/export": UserRoute(query=_PAGE, needs_scope=False),
}


@dataclass(frozen=True)
class UserRequest:
    event: Json  # With the user's scope filled in.
    uses_models: bool


def as_users_request(route: str, event: Json, scope: str, parse: Callable[[bytes], object]) -> UserRequest:
    """Refuses what a user may not ask for. The request that goes on is made anew of the fields that were checked."""
    if (allowed := USER_ROUTES.get(route)) is None:
        raise Forbidden(
            "A user's token can chat at /v1/reply, and see, correct, export and forget that user's own messages and "
            "memories. Any other call needs an API key, on a server."
        )
    query = _checked(event.get("queryStringParameters") or {}, allowed.query, scope)
    own = {"scope": scope} if allowed.needs_scope else {}
    if allowed.body is None:
        return UserRequest(event | {"queryStringParameters": query | own, "body": b""}, uses_models=False)
    if len(event["body"]) > USER_BODY_BYTES:
        raise TooLarge(f"body: it is over the {USER_BODY_BYTES:,} bytes that a user may send. Send it in parts.")
    if not isinstance(given := parse(event["body"] or b"{}"), dict):
        raise InvalidInput("body: must be a JSON object.")
    body = _checked(given, allowed.body, scope)
    if body.get("learn") is True:
        raise Forbidden("learn: a user can turn learning off, but not on against the scope's setting. Leave it out.")
    checked = event | {"queryStringParameters": query, "body": json.dumps(body | own).encode()}
    return UserRequest(checked, allowed.uses_models(body))


def _checked(given: Json, allowed: tuple[str, ...], scope: str) -> Json:
    """The fields that have a value, without `scope`."""
    fields = {name: value for name, value in given.items() if value is not None}
    if fields.pop("scope", scope) != scope:
        raise Forbidden("scope: a user's token reaches only that user's own scope. Leave it out.")
    if closed := sorted(fields.keys() - allowed):
        takes = ", ".join(["scope", *allowed])
        raise Forbidden(f"{closed[0][:60]}: a user's token may not set this. Here it may set: {takes}.")
    return fields
