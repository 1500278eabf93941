"""What the chat provider's errors become: our own words, or its words with nothing of the owner's key in them."""

import re
from collections.abc import Mapping

import openai

from threadkeep.adapters.models.reasons import as_error, error_in, without_key
from threadkeep.api.openai import ProviderError
from threadkeep.errors import BadModelAnswer, ContextOverflow, ModelFailed, PathMissing, ToolsRefused

_OVERFLOW = re.compile(
    r"context.(length|size|window)|(prompt|input) is too long|input token count|maximum model length", re.IGNORECASE
)
_NAMES_TOOLS = re.compile(r"tool|function.call", re.IGNORECASE)
_BOTCHED_CALL = re.compile(r"tool_use_failed|(pars|validat)\w* (of )?tool.call|tool.call validation", re.IGNORECASE)
_NO_ROUTE = re.compile(r"\b(route|url|path|endpoint|page)\b|^\W*(404\W*)?(resource )?not.found\W*$", re.IGNORECASE)
_SHOWN_HEADER = re.compile(r"x-request-id|retry-after-ms|x-ratelimit-[a-z-]+")
_API_NAMES = {"/responses": "the Responses API", "/embeddings": "embeddings"}


def said_in(error: openai.APIStatusError) -> dict[str, object]:
    return error_in(error.response.content)


def is_overflow(error: openai.APIStatusError) -> bool:
    """Whether the prompt was too long for the model's context."""
    status = error.status_code
    return status == 413 or (status in (400, 422) and bool(_OVERFLOW.search(f"{error.code} {error.message}")))


def in_our_words(error: openai.APIStatusError, *, had_tools: bool = False) -> ModelFailed:
    """Our own error for the provider's, whose message may quote the prompt or the key."""
    status = error.status_code
    if is_overflow(error):
        return ContextOverflow("The prompt is too long for the chat model. Lower THREADKEEP_PROMPT_TOKENS.")
    # OpenRouter refuses tools with a 404, and llama.cpp with a 500.
    if had_tools and (status in (400, 422) or (status in (404, 500, 501) and _NAMES_TOOLS.search(error.message))):
        return ToolsRefused(
            f"The chat model's server refused a request with tools (HTTP {status}).",
            is_lasting=not _BOTCHED_CALL.search(f"{error.code} {error.message}"),
        )
    if status in (400, 422):
        return BadModelAnswer(f"The chat model's server refused the request (HTTP {status}).")
    if status == 402 or any(name in ("insufficient_quota", "billing_not_active") for name in (error.type, error.code)):
        return ModelFailed("The chat model's account is out of credit.")
    advice = {
        401: "Check OPENAI_API_KEY.",
        404: "Check OPENAI_BASE_URL and the model's name; it may have been retired.",
        429: "It is rate limited; try again shortly.",
    }.get(status, "Try again.")
    return ModelFailed(f"The chat model answered HTTP {status}. {advice}", retry_after=5 if status == 429 else None)


def passed_on(error: openai.APIStatusError, key: str | None, path: str) -> ModelFailed:
    """The provider's own error, without the key, for a client that speaks its protocol."""
    if path in _API_NAMES and lacks_path(error):
        return PathMissing(f"The model provider does not offer {_API_NAMES[path]} (HTTP {error.status_code}).")
    # A 401 is about the owner's key, and would read as being about the caller's.
    if error.status_code == 401 or error.status_code < 400:
        return in_our_words(error)
    wait = error.response.headers.get("retry-after", "")
    seconds = int(wait) if re.fullmatch("[0-9]{1,6}", wait) else None
    refusal = provider_error(error.status_code, said_in(error), key, seconds)
    refusal.headers = shown_headers(error.response.headers, key)
    return refusal


def lacks_path(error: openai.APIStatusError) -> bool:
    """Whether the server has no such route. A 404 may also be about a model or an earlier response."""
    if error.status_code != 404:
        return error.status_code in (405, 501)
    message = said_in(error).get("message")
    return not isinstance(message, str) or not message or bool(_NO_ROUTE.search(message))


def refuses_responses(error: openai.APIStatusError) -> bool:
    """Whether the Responses API is closed to us, as it is to a key that is restricted to chat completions."""
    return lacks_path(error) or (error.status_code in (401, 403) and "responses" in error.message)


def shown_headers(headers: Mapping[str, str], key: str | None) -> dict[str, str]:
    """Those of the provider's headers that a client may see: its request id and rate limits."""
    shown = {name.lower(): value for name, value in headers.items() if _SHOWN_HEADER.fullmatch(name.lower())}
    return {name: value for name, value in shown.items() if value.isascii() and not (key and key in value)}


def provider_error(status: int, detail: object, key: str | None, retry_after: int | None = None) -> ProviderError:
    """Only OpenAI's four fields are passed on: a proxy's page or a debugging field may echo our request's headers."""
    given = as_error(detail)
    fields = {name: without_key(given.get(name), key) for name in ("message", "type", "param", "code")}
    return ProviderError(status, fields, retry_after)
