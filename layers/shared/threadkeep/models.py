"""What the use cases pass among themselves, to the store and to the queue."""

import base64
import hashlib
import json
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from threadkeep.deadline import MEMORY_SECONDS, Deadline
from threadkeep.fields import Shape
from threadkeep.schemas import MAIN_THREAD, Json, Message, ProfileEntry

DEFAULT_TENANT = "default"


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """100 random bits. Short, because each message stores its id twice."""
    return base64.b32encode(os.urandom(15)).decode().lower()[:20]


def answer_id(message_id: str) -> str:
    return hashlib.sha256(f"answer:{message_id}".encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Scope:
    tenant: str
    name: str
    # True where the caller knows that it is a shared place; the first write then marks it so.
    shared: bool = False

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(json.dumps([self.tenant, self.name]).encode()).digest()

    def row(self) -> Json:
        return {"digest": self.digest.hex(), "tenant": self.tenant, "name": self.name, "shared": self.shared}


@dataclass(frozen=True)
class Conversation:
    """Where a request takes place, who speaks, and the time that it has."""

    scope: Scope
    thread: str | None = MAIN_THREAD
    author: str | None = None
    also: tuple[Scope, ...] = ()
    learn: bool | None = None
    timezone: str | None = None
    commands: bool = True  # Whether a message may be read as a command.
    accepted_at: datetime = field(default_factory=now)
    deadline: Deadline = field(default_factory=lambda: Deadline(MEMORY_SECONDS))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone or "UTC")


class TurnMessage(Shape):
    """Its content is already masked."""

    id: str
    role: Literal["user", "assistant"]
    content: str
    author: str | None = None
    created_at: datetime
    timezone: str | None = None  # Where it differs from the turn's.
    remainder: str | None = None  # What it says beside something that was forgotten while it was queued.
    # Our own answer: of two with one id the first is kept, where a caller's message would conflict.
    is_answer: bool = False


class Choice(Shape):
    kind: Literal["fact", "note", "message"]
    id: str


class Offer(Shape):
    """What a person was asked to pick from, or to confirm."""

    action: Literal["forget", "list", "erase"]
    choices: list[Choice] = []  # noqa: RUF012
    counted: list[Choice] = []  # noqa: RUF012  # Not shown, but "all" takes them too.
    words: list[int] = []  # noqa: RUF012  # The ids of the distinctive terms of the request to forget.
    command_id: str | None = None  # The message that held that request.


class Turn(Shape):
    """Messages that are stored together."""

    thread: str
    messages: list[TurnMessage]
    learn: bool | None = None
    timezone: str | None = None
    accepted_at: datetime
    late: bool = False  # Placed in history by `accepted_at`, not at the end.
    held: bool = False  # Extracted only on request.
    command: bool = False
    offer: Offer | None = None
    # The version of the scope that the model's answer was written from; 0 if it is not known.
    answered_from: int | None = None


class Note(Shape):
    text: str
    author: str | None = None
    pinned: bool = False
    may_write_shared: bool
    accepted_at: datetime


class Profile(Shape):
    pinned_count: int = 0
    memories: list[ProfileEntry] = []  # noqa: RUF012


class Snapshot(Shape):
    """A thread's window and its scope's profile at one version of the scope. Version 0 is never a stored scope's."""

    version: int = 0
    shared: bool | None = None  # None: not known.
    profile: Profile = Profile.model_construct()
    window: list[Message] = []  # noqa: RUF012
    purged_at: int = Field(default=0, exclude=True)  # From the cache: the version of its last purge before the read.


class ExchangeState(Shape):
    shared: bool
    learn: bool  # The scope's setting.
    conflicts: bool
    answer: str | None
    offer: Offer | None
