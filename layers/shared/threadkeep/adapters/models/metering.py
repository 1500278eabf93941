"""Read the tokens that a provider reports, in any of OpenAI's protocols, and count the call."""

from collections.abc import Callable, Iterator

from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import ForwardedStream, ModelRequest, ServerEvent, ToolCallMessage, Usage
from threadkeep.domain.limits import BYTES_PER_TOKEN, UNLIMITED_ANSWER_TOKENS
from threadkeep.runtime.activity import activity, count_call
from threadkeep.runtime.usage import Counts, Purpose
from threadkeep.text.cleaning import size

_MOST_TOKENS = 10**9


def usage_in(answer: Json) -> Usage | None:
    """The tokens of a completion, a response, an event of either, or embeddings. None if it tells none."""
    try:
        usage = answer.get("usage") or answer["response"]["usage"]
        asked, written = ("prompt", "completion") if "prompt_tokens" in usage else ("input", "output")
        tokens_in, tokens_out = int(usage[f"{asked}_tokens"]), int(usage.get(f"{written}_tokens") or 0)
        cached = int((usage.get(f"{asked}_tokens_details") or {}).get("cached_tokens") or 0)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return None
    if not all(0 <= tokens < _MOST_TOKENS for tokens in (tokens_in, tokens_out, cached)):
        return None
    return Usage(tokens_in, tokens_out, min(cached, tokens_in))


def count(purpose: Purpose, model: str, usage: Usage | None) -> None:
    """Count a call that the provider accepted."""
    count_call(purpose, model, Counts(calls=1, **usage._asdict()) if usage else Counts(calls=1, unmeasured_calls=1))


def within_budget(request: ModelRequest) -> tuple[ModelRequest, Callable[[], None]]:
    """Holds a call to its user's budget, and notes the most that it can use, in case it tells no tokens.

    Returns the request to send, and what takes the note back for a call that was measured or refused.
    """
    budget, estimates = activity().budget, activity().estimated_tokens
    if budget is None:
        return request, lambda: None
    request = request._replace(max_tokens=request.max_tokens or budget.answer_tokens)
    prompt_bytes = sum(size(m.text if isinstance(m, ToolCallMessage) else m.content) for m in request.messages)
    tokens = prompt_bytes // BYTES_PER_TOKEN + (request.max_tokens or UNLIMITED_ANSWER_TOKENS)
    budget.set_aside(tokens)
    estimates.append(tokens)
    return request, lambda: estimates.remove(tokens)


class MeteredStream:
    """Implements `ForwardedStream`, and counts the call when it is closed.

    With `hides_usage`, we asked for the usage and the client did not, so what our asking adds is taken out.
    """

    def __init__(self, stream: ForwardedStream, purpose: Purpose, model: str, *, hides_usage: bool = False) -> None:
        self.headers = stream.headers
        self._stream, self._purpose, self._model, self._hides_usage = stream, purpose, model, hides_usage
        self.usage: Usage | None = None
        self._is_counted = False

    def __iter__(self) -> Iterator[ServerEvent]:
        for event in self._stream:
            self.usage = usage_in(event.data) or self.usage
            if not self._hides_usage or "usage" not in event.data:
                yield event
            elif (chunk := _without_usage(event.data)) is not None:
                yield event._replace(data=chunk)
        self.close()

    def close(self) -> None:
        self._stream.close()
        if not self._is_counted:
            self._is_counted = True
            count(self._purpose, self._model, self.usage)


def _without_usage(chunk: Json) -> Json | None:
    """None for the chunk that only tells the usage. Some servers tell it unasked with the finish, where it stays."""
    choices = chunk.get("choices")
    if chunk["usage"] and not choices:
        return None
    ends = isinstance(choices, list) and any(isinstance(one, dict) and one.get("finish_reason") for one in choices)
    return chunk if chunk["usage"] and ends else {name: value for name, value in chunk.items() if name != "usage"}
