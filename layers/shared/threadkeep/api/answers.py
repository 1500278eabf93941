"""The public request and answer shapes, and so the source of the OpenAPI document."""

from datetime import date, datetime
from operator import not_
from typing import Literal

from pydantic import Field

from threadkeep.api.fields import (
    Shape,
)

Degraded = Literal["cache", "database", "embeddings"]

MemoryType = Literal["fact", "event", "plan", "note"]
_TYPE = "Events and plans have the `kind` fact, and are told apart by this."
_AUTHOR_NAME = "What a chat platform calls the author. It is a label, and proves nothing."
_STANDING = "Current facts, plans and notes."


class Item(Shape):
    id: str
    kind: Literal["fact", "note", "message"]
    type: MemoryType | None = Field(default=None, description=f"Null for a message. {_TYPE}")
    text: str
    created_at: datetime
    score: float
    author: str | None = None
    signals: dict[str, float] = Field(default_factory=dict, description="What the score is made of.")


class Message(Shape):
    id: str
    role: Literal["user", "assistant"]
    content: str
    author: str | None
    author_name: str | None = Field(default=None, exclude_if=not_, description=_AUTHOR_NAME)
    created_at: datetime
    thread: str
    forgotten: bool = Field(False, description="Hidden from every prompt, because it was forgotten or withdrawn.")
    withdrawn: bool = Field(False, description="Edited or regenerated away. It returns if the client resends it.")
    command: bool = Field(False, description="A remember, forget or list command, or its answer.")
    trace: str | None = Field(
        default=None, exclude_if=not_, description="What your tools returned in this turn, shortened."
    )
    quoted: str | None = Field(
        default=None, exclude_if=not_, description="On a chat platform, what it replied to or forwarded."
    )


class Quote(Shape):
    id: str
    text: str
    created_at: datetime


class _Remembered(Shape):
    id: str
    kind: Literal["fact", "note"]
    type: MemoryType = Field(default="fact", description=_TYPE)
    text: str
    author: str | None
    pinned: bool
    created_at: datetime
    expires_at: datetime | None = Field(description="When a passing state leaves the profile.")


class ProfileEntry(_Remembered):
    stated_at: datetime = Field(description="When it was last said.")


class Memory(_Remembered):
    status: Literal["current", "replaced"]
    sources: list[str]
    quotes: list[Quote] = Field(description="The words that it came from, in up to 5 of its sources.")
    replaced_by: str | None
    author_name: str | None = Field(default=None, exclude_if=not_, description=_AUTHOR_NAME)
    on: date | None = Field(default=None, description="An event's day.")
    never_true: bool = Field(False, description="An earlier version that was corrected, not one that ceased to hold.")


class ChatMessage(Shape):
    role: Literal["system", "user", "assistant"]
    content: str


class Reply(Shape):
    reply: str
    items: list[Item]
    stored: bool
    degraded: list[Degraded]
    pinned_left_out: int = 0


class Stored(Shape):
    stored: int
    duplicates: int
    degraded: list[Degraded] = Field(description="With `database`, the messages wait on the queue.")


class Recalled(Shape):
    context: str
    items: list[Item]
    profile: list[ProfileEntry]
    recent: list[Message]
    prompt: list[ChatMessage]
    unembedded: int
    pinned_left_out: int
    degraded: list[Degraded]


class CommandResult(Shape):
    handled: bool
    reply: str | None


class Candidates(Shape):
    items: list[Item]
    more: bool = Field(
        default=False, description="Whether more matches than is listed. Ask again after forgetting these."
    )
    deleted: int = Field(default=0, description="How many of `ids` the scope had.")


class MemoryPage(Shape):
    memories: list[Memory]
    cursor: str | None


class Change(Shape):
    id: str = Field(description="The memory's.")
    at: datetime
    removed: bool = Field(description="It was forgotten or deleted, or it aged out.")
    memory: Memory | None = Field(description="As it is now. Null if it was removed.")


class ChangePage(Shape):
    reset: bool = Field(description="Empty your copy first: the scope was erased, or is newer than where you were.")
    changes: list[Change]
    cursor: str | None
    resume: str = Field(description="Send it as `cursor` later, for what changes after this page.")


class MessagePage(Shape):
    messages: list[Message]
    cursor: str | None


class DeletionPreview(Shape):
    removed: list[Memory] = Field(description="Current memories that would go.")
    restored: list[Memory] = Field(description="Earlier versions that would be current again.")
    more: bool = Field(description="The thread taught too much to try it all, so the lists are not whole.")


class ScopeSettings(Shape):
    shared: bool
    learn: bool


class ScopeInfo(Shape):
    scope: str
    shared: bool
    learn: bool
    messages: int
    memories: int = Field(description=_STANDING)
    events: int = 0
    created_at: datetime


class ScopePage(Shape):
    scopes: list[ScopeInfo]
    cursor: str | None


class ThreadInfo(Shape):
    thread: str
    messages: int
    last_stored_at: datetime
    last_said_at: datetime | None = Field(default=None, description="The latest `created_at` of its messages.")


class ThreadDeletion(Shape):
    messages: int
    finished: bool = Field(description="False while the last messages are being deleted. The name is free already.")


class ThreadPage(Shape):
    threads: list[ThreadInfo]
    cursor: str | None


class Failure(Shape):
    scope: str
    at: datetime
    step: str
    reason: str


class FailingMessage(Shape):
    scope: str
    id: str
    created_at: datetime
    opening: str = Field(description="Its first 200 characters.")
    set_aside: bool = Field(description="It is not tried again until a flush.")


class ModelUsage(Shape):
    purpose: Literal["reply", "extraction", "embedding"]
    model: str
    calls: int
    unmeasured_calls: int = Field(description="Of the calls, those whose tokens the provider did not tell.")
    input_tokens: int
    cached_tokens: int = Field(description="Of the input tokens, those that the provider had cached.")
    output_tokens: int
    dollars: float | None = Field(None, description="At the price in THREADKEEP_MODEL_PRICES. Null if it has none.")


class Status(Shape):
    messages: int
    memories: int = Field(description=_STANDING)
    events: int = 0
    unembedded: int
    unextracted: int
    failed: int = Field(description="Of the unextracted, those set aside after repeated failures.")
    held: int = Field(description="Imported messages, which are extracted only on request.")
    backlog_age_seconds: float | None = Field(description="How long extraction or embedding has been behind.")
    last_failure: Failure | None = Field(description="Null once the work that failed is done or deleted.")
    failing: list[FailingMessage] = Field(default=[], description="Up to 5 messages that extraction has failed on.")
    extracts: bool = Field(default=True, description="False without a chat model, when nothing is extracted.")
    settings: ScopeSettings | None = Field(default=None, description="Of the `scope` named, even if it is empty.")
    usage: list[ModelUsage] | None = Field(
        None, description="Of all scopes and tenants in the last 30 days. Null for any key but the root key."
    )


class Flushed(Shape):
    messages: int


class ErasedCounts(Shape):
    messages: int
    memories: int
    finished: bool = Field(description="False while the last rows, already unreadable, are being deleted.")


class Health(Shape):
    status: Literal["ok"]


class ErrorDetail(Shape):
    code: str | None = Field(description="Null only in an error passed on from the chat model's provider.")
    message: str


class ErrorBody(Shape):
    error: ErrorDetail
