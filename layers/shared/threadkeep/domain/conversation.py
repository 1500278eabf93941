"""Whose memory a request is about, and in which thread it takes place."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from threadkeep.api.fields import Json, Shape
from threadkeep.api.requests import MAIN_THREAD
from threadkeep.domain.limits import THREAD_MARK_BYTES
from threadkeep.domain.time_budgets import MEMORY_SECONDS
from threadkeep.runtime.deadline import Deadline


def now() -> datetime:
    return datetime.now(UTC)


def thread_mark(thread: str) -> bytes:
    """A hash of a thread's name that is short enough to travel in a response's id."""
    return hashlib.sha256(thread.encode(errors="surrogatepass")).digest()[:THREAD_MARK_BYTES]


@dataclass(frozen=True)
class Scope:
    """One separate memory, such as a person's or a channel's."""

    tenant: str
    name: str
    # True where the caller knows that several people share it; the first write then marks it so.
    shared: bool = False

    @cached_property
    def digest(self) -> bytes:
        """The key by which Postgres and the cache know the scope."""
        return hashlib.sha256(json.dumps([self.tenant, self.name]).encode()).digest()

    def row(self) -> Json:
        """The scope as the routines that may create it take it."""
        return {"digest": self.digest.hex(), "tenant": self.tenant, "name": self.name, "shared": self.shared}


class Position(Shape):
    """Where an OpenAI client's message stands in its thread."""

    follows: str | None = None  # The id of the user's message before it in the client's history.
    repeats: str | None = None  # The id under which it is stored already, if it is to get another answer.
    wants_data: bool = False  # Whether its answer must be JSON.
    awaits_tools: bool = False  # Whether an earlier step of a tool loop has sent it before.


class Quoted(Shape):
    """What a chat message replies to or forwards, with its secrets masked. Only its thread's prompts show it."""

    text: str
    ids: list[str]  # Of the quoted messages that are in the same scope. Withdrawing one takes the text.
    is_by_others: bool = False  # Whether any of it is by neither the sender nor the bot.


class Part(Shape):
    """A piece of a message that its platform has split, with its secrets masked."""

    id: str
    text: str


@dataclass(frozen=True)
class Conversation:
    """Where a request takes place, who speaks, and the time that it has."""

    scope: Scope
    thread: str | None = MAIN_THREAD
    author: str | None = None
    author_name: str | None = None  # What a chat platform calls them. It grants nothing.
    also: tuple[Scope, ...] = ()  # Other scopes to recall from.
    learn: bool | None = None  # None: as the scope's setting says.
    timezone: str | None = None
    commands: bool = True  # Whether a message may be read as a command.
    store: bool = True  # With False nothing of the request is kept, so it can give no command either.
    hides_traces: bool = False  # What the owner's tools returned is not for a signed-in user, nor for their prompt.
    position: Position | None = None
    quoted: Quoted | None = None
    earlier_parts: tuple[Part, ...] = ()  # Where the message is the last piece of a longer one.
    accepted_at: datetime = field(default_factory=now)
    deadline: Deadline = field(default_factory=lambda: Deadline(MEMORY_SECONDS))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone or "UTC")
