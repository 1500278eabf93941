"""Call Slack's Web API: once for a post, and sparingly for what a reply can do without."""

import time
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from urllib.parse import urlencode

from threadkeep.chat.platforms.inbound import Payload
from threadkeep.chat.platforms.outbound import PlatformError, Post, call
from threadkeep.domain.time_budgets import CHAT_LOOKUP_SECONDS
from threadkeep.errors import Unavailable
from threadkeep.runtime import variables
from threadkeep.runtime.deadline import Pending
from threadkeep.runtime.telemetry import log_failure

_TRANSIENT = ("ratelimited", "rate_limited", "internal_error", "service_unavailable", "request_timeout")
_PAUSE_AFTER_FAILURE_SECONDS = 60
_PAUSE_AFTER_REFUSAL_SECONDS = 600
_MOST_KEPT = 5000

_Key = tuple[str, ...]


def slack_api(method: str, body: Post | None = None, **query: str) -> Payload:
    url = f"{variables.SLACK_API_URL.value().rstrip('/')}/{method}"
    headers = {"Authorization": f"Bearer {variables.SLACK_BOT_TOKEN.required()}"}
    response = call("POST", url, body, headers) if body else call("GET", f"{url}?{urlencode(query)}", None, headers)
    if not response.body["ok"]:
        error = response.body["error"].id
        raise response.failure(error, transient=error in _TRANSIENT)
    return response.body


class Lookups:
    """What this worker has asked Slack: the answers worth keeping, and what not to ask again for a while."""

    def __init__(self) -> None:
        self._answers: dict[_Key, tuple[float, Payload]] = {}  # With the time until which each is fresh.
        self._paused_until: dict[_Key, float] = {}

    def ask(self, method: str, queries: Sequence[Mapping[str, str]], *, keep_seconds: float = 0) -> list[Payload]:
        """Makes the calls side by side. For one that fails, the answer is the last that was kept, or else empty."""
        if len(self._answers) + len(self._paused_until) > _MOST_KEPT:
            self._answers, self._paused_until = {}, {}
        keys = [(method, query.get("channel", ""), query.get("user", ""), query.get("ts", "")) for query in queries]
        calls = {
            key: Pending(partial(slack_api, method, None, **query), CHAT_LOOKUP_SECONDS, Unavailable, "Slack")
            for key, query in zip(keys, queries, strict=True)
            if self._is_due(key)
        }
        answers = {key: self._answers[key][1] for key in keys if key in self._answers}
        for key, pending in calls.items():
            try:
                answers[key] = pending.result()
            except (PlatformError, Unavailable) as error:
                self._pause(key, error)
            else:
                if keep_seconds:
                    self._answers[key] = time.time() + keep_seconds, answers[key]
        return [answers.get(key, Payload(None)) for key in keys]

    def _is_due(self, key: _Key) -> bool:
        fresh_until = self._answers[key][0] if key in self._answers else 0
        return time.time() >= max(fresh_until, *(self._paused_until.get(part, 0) for part in (key[:1], key[:2], key)))

    def _pause(self, key: _Key, error: PlatformError | Unavailable) -> None:
        """A rate limit or an outage pauses the method. A refusal pauses it for the channel, or for the one id."""
        log_failure(f"ask Slack for {key[0]}", error)
        if isinstance(error, Unavailable) or error.retry_after is not None:
            self._paused_until[key[:1]] = time.time() + max(error.retry_after or 0, _PAUSE_AFTER_FAILURE_SECONDS)
        else:
            is_about_one = error.message.endswith(("not_found", "not_visible"))
            self._paused_until[key if is_about_one else key[:2]] = time.time() + _PAUSE_AFTER_REFUSAL_SECONDS


def lookups() -> Lookups:
    return _lookups_of(variables.SLACK_API_URL.value(), variables.SLACK_BOT_TOKEN.required())


@lru_cache(maxsize=1)
def _lookups_of(url: str, token: str) -> Lookups:
    """A new token may be another bot's, or have other permissions."""
    return Lookups()
