"""The one place where errors become HTTP answers."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from threadkeep.api.fields import Json
from threadkeep.errors import InvalidInput, NoModel, ThreadkeepError, Unauthorized
from threadkeep.runtime.telemetry import log_failure, metric

_SHOWN_PROBLEMS = 5
_FIXES = {
    "missing": "is required; add it",
    "extra_forbidden": "is not a field of this request; remove it or check its spelling",
    "string_too_short": "is empty; give it a value",
    "model_type": "must be a JSON object",
    "model_attributes_type": "must be a JSON object",
}


def invalid_fields(problems: Sequence[Mapping[str, Any]]) -> InvalidInput:
    """Turns pydantic's problems into one error. Their input is never repeated, since it may be a secret."""
    lines = []
    for problem in problems[:_SHOWN_PROBLEMS]:
        path = [str(part)[:60] for part in problem["loc"]]
        fix = _FIXES.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
        lines.append(f"{'.'.join(path) or 'body'}: {fix}.")
    return InvalidInput(" ".join(lines))


def error_answer(error: Exception) -> Json:
    """The HTTP answer for an error. One that is not ours shows nothing of its message."""
    known = (
        error if isinstance(error, ThreadkeepError) else ThreadkeepError("An internal error occurred; see the logs.")
    )
    # Running without a chat model is the owner's choice, not an error to be alarmed about.
    if known.status >= 500 and not isinstance(known, NoModel):
        log_failure("request", error)
        metric("Errors")
    headers = {"Content-Type": "application/json"}
    if known.retry_after is not None:
        headers["Retry-After"] = str(math.ceil(known.retry_after))
    if isinstance(known, Unauthorized):
        headers["WWW-Authenticate"] = "Bearer"
    body = json.dumps({"error": {"code": known.code, "message": known.message}})
    return {"statusCode": known.status, "headers": headers, "body": body, "isBase64Encoded": False}
