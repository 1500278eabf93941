"""Let pages of the owner's origins call the service. The functions do it, so it is the same at every address."""

from contextlib import suppress

from threadkeep.api.fields import Json
from threadkeep.errors import Forbidden, Misconfigured
from threadkeep.runtime import variables


def preflight_answer(origin: str) -> Json:
    """The answer to a browser that asks, without a token, whether its page may send a request."""
    if not _is_allowed(origin):
        raise Forbidden("Origin: pages of this origin may not call the service. Add it to THREADKEEP_CORS_ORIGINS.")
    headers = {
        "Access-Control-Allow-Methods": "GET, POST, PATCH, DELETE",
        "Access-Control-Allow-Headers": "Authorization, Content-Type, *",  # The star does not cover Authorization.
        "Access-Control-Max-Age": "7200",  # The most that Chromium keeps.
    }
    # Not 204, because the streaming runtime cannot send an answer without a body.
    return {"statusCode": 200, "headers": headers, "body": "", "isBase64Encoded": False}


def cors_headers(origin: str) -> dict[str, str]:
    """The headers with which a page of this origin may read an answer, an error too."""
    with suppress(Misconfigured):  # The preflight and `doctor` report it. The console, which needs none, works on.
        if _is_allowed(origin):
            exposed = "Retry-After, WWW-Authenticate"
            return {"Access-Control-Allow-Origin": origin, "Access-Control-Expose-Headers": exposed, "Vary": "Origin"}
    return {"Vary": "Origin"}


def _is_allowed(origin: str) -> bool:
    allowed = variables.CORS_ORIGINS.value()
    return origin in allowed or ("*" in allowed and origin.isascii() and origin.isprintable())
