"""What every platform's sender is made of."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import urllib3

from threadkeep.chat.platforms.events import ChatEvent, Quote
from threadkeep.chat.platforms.inbound import Payload, Unreadable
from threadkeep.chat.platforms.markdown import Span, parse_markdown
from threadkeep.errors import ThreadkeepError

CALL_SECONDS = 10
TIMEOUT = urllib3.Timeout(connect=3, total=CALL_SECONDS)

Post = dict[str, Any]  # The body of one API call.


@dataclass(frozen=True)
class Answer:
    text: str
    is_markdown: bool = False  # A model writes Markdown; notes and notices are shown letter for letter.
    buttons: Sequence[tuple[str, str]] = ()  # Each one's label, and what pressing it says.
    offer: str = ""
    asks_for_yes: bool = False
    reports_erasure: bool = False

    def spans(self) -> list[Span]:
        return parse_markdown(self.text) if self.is_markdown else [Span(self.text)]


@dataclass(frozen=True)
class Profile:
    """What a platform tells of a person."""

    name: str
    timezone: str | None = None
    is_missing: bool = False  # The platform has more to tell, and did not.


class PlatformError(ThreadkeepError):
    """A call that failed; without `retry_after`, for good. The message holds no URL, since some hold a token."""

    code = "platform_error"


class NoAnswer(PlatformError):
    """The platform took the request and said nothing, so it may well have acted on it."""


@dataclass(frozen=True)
class ApiResponse:
    status: int
    body: Payload
    retry_after: str

    def failure(self, reason: str, transient: bool = False, wait: object = None) -> PlatformError:
        """`wait` is the pause that the body asks for, where the platform puts it there."""
        reason = f"HTTP {self.status} {reason}".strip()
        if not (transient or self.status == 429 or self.status >= 500):
            return PlatformError(reason)
        if isinstance(wait, int | float):
            return PlatformError(reason, retry_after=max(0, wait))
        return PlatformError(reason, retry_after=int(self.retry_after) if self.retry_after.isdecimal() else 1)


def call(method: str, url: str, body: object = None, headers: Mapping[str, str] | None = None) -> ApiResponse:
    content = None if body is None else json.dumps(body).encode()
    sent = {"Content-Type": "application/json; charset=utf-8", **(headers or {})}
    try:
        # A connection kept while the function is frozen may be dead, and a post must not be sent on a guess.
        with urllib3.PoolManager(retries=False, timeout=TIMEOUT) as http:
            response = http.request(method, url, body=content, headers=sent)
    except urllib3.exceptions.ReadTimeoutError:
        raise NoAnswer("no answer in time", retry_after=1) from None
    except urllib3.exceptions.HTTPError as error:
        raise PlatformError(type(error).__name__, retry_after=1) from None
    try:
        payload = Payload.parse(response.data)
    except Unreadable:
        payload = Payload(None)
    return ApiResponse(response.status, payload, response.headers.get("Retry-After", ""))


class Sender(ABC):
    answer_within: float | None = None  # Set where a person is shown a wait until the answer comes, or time runs out.

    def prepare(self, event: ChatEvent) -> ChatEvent | None:
        """Finish reading an event with what only the platform's API knows; None if it is not for the bot."""
        return event

    @abstractmethod
    def own_id(self, event: ChatEvent) -> str:
        """The bot as a quote's author."""

    def profile_of(self, event: ChatEvent) -> Profile:
        """Of the event's sender. Like the next three, it gives what it has if the platform fails."""
        return Profile(event.sender_name)

    def name_people(self, text: str) -> str:
        """For a platform whose mentions hold ids alone."""
        return text

    def name_authors(self, quotes: Sequence[Quote]) -> Sequence[Quote]:
        """For a platform whose messages name their authors by id alone."""
        return quotes

    def read_thread(self, event: ChatEvent) -> Sequence[Quote]:
        """The messages above the event in its thread, up to where the bot came in."""
        return ()

    def has_joined(self, event: ChatEvent) -> bool | None:
        """Ask the platform whether the bot has written in the event's thread. None if it does not say."""
        return False

    def how_to_reply(self, event: ChatEvent, answer: Answer) -> str:
        """A line to add to a question, where a plain message may not reach the bot."""
        return ""

    @abstractmethod
    def compose(self, event: ChatEvent, answer: Answer) -> list[Post]:
        """The answer as posts that fit the platform's limits, and that ping nobody and fetch nothing."""

    @abstractmethod
    def post(self, event: ChatEvent, post: Post, position: int) -> str | None:
        """Raises PlatformError if the post was not accepted. Returns its id, where a reply to it will give no more."""
