"""The public request and answer shapes, and so the source of the OpenAPI document."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from threadkeep.fields import (
    MAX_BATCH,
    Content,
    Flag,
    Moment,
    Name,
    NoteText,
    PageSize,
    Prefix,
    Request,
    Shape,
    Text,
    Tokens,
    Zone,
)

MAIN_THREAD = "main"
DEFAULT_RECALL_TOKENS = 1000

Degraded = Literal["cache", "database", "embeddings"]
Also = Annotated[list[Name], Field(max_length=4, description="More scopes to read; nothing is written to them.")]


class ReplyRequest(Request):
    scope: Name
    message: Text
    thread: Name | None = None
    id: Name | None = Field(
        default=None, description="Your id for the message; sending it again gives the stored answer."
    )
    author: Name | None = None
    also: Also | None = None
    learn: Flag | None = None
    timezone: Zone | None = None
    system: Text | None = Field(default=None, description="Takes the place of the configured system prompt.")
    commands: Flag | None = Field(default=None, description="With false, the message is never read as a command.")


class NewMessage(Request):
    role: Literal["user", "assistant", "system", "developer"] = Field(description="System messages are not stored.")
    content: Content
    id: Name | None = None
    author: Name | None = None
    created_at: Moment | None = Field(
        default=None, description="Without an offset it is read in `timezone`, else as UTC."
    )


class TurnsRequest(Request):
    scope: Name
    messages: list[NewMessage] = Field(min_length=1, max_length=MAX_BATCH)
    thread: Name | None = None
    learn: Flag | None = None
    timezone: Zone | None = None


class RecallRequest(Request):
    scope: Name
    query: Text
    thread: Name | None = None
    author: Name | None = Field(default=None, description="Who asks; `prompt` names them where several people speak.")
    also: Also | None = None
    timezone: Zone | None = None
    max_tokens: Tokens = DEFAULT_RECALL_TOKENS


class CommandRequest(Request):
    scope: Name
    message: Text
    thread: Name | None = None
    author: Name | None = None
    id: Name | None = None
    timezone: Zone | None = None


class NoteRequest(Request):
    scope: Name
    text: NoteText
    author: Name | None = None
    pinned: Flag = False


class MemoryQuery(Request):
    scope: Name | None = Field(default=None, description="With it, the id of another scope's memory is a 404.")


class MemoryChange(MemoryQuery):
    text: NoteText | None = None
    pinned: Flag | None = None


class ForgetRequest(Request):
    scope: Name
    query: Text | None = Field(None, description="What to look for. Beside `ids`, it says what in them is to go.")
    ids: list[Name] | None = Field(
        None, min_length=1, max_length=MAX_BATCH, description="Forgets these memories and messages, for good."
    )


class ScopeRequest(Request):
    scope: Name


class ScopeChange(ScopeRequest):
    shared: Flag | None = None
    learn: Flag | None = None


class FlushRequest(ScopeRequest):
    imported: Flag = Field(False, description="Also extract imported history.")


class PageQuery(Request):
    limit: PageSize = 50
    cursor: str | None = Field(default=None, max_length=4000)


class MemoriesQuery(PageQuery):
    scope: Name
    status: Literal["current", "all"] = "current"


class MessagesQuery(PageQuery):
    scope: Name
    thread: Name | None = Field(default=None, description="Without it, the messages of all threads.")


class MessageQuery(ScopeRequest):
    id: Name


class ThreadsQuery(PageQuery):
    scope: Name


class ScopesQuery(PageQuery):
    prefix: Prefix = ""
    scope: Name | None = None


class StatusQuery(Request):
    scope: Name | None = None


class Item(Shape):
    id: str
    kind: Literal["fact", "note", "message"]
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
    created_at: datetime
    thread: str
    forgotten: bool = Field(False, description="Hidden from every prompt, because a memory made from it was forgotten.")
    command: bool = Field(False, description="A remember, forget or list command, or its answer.")


class Quote(Shape):
    id: str
    text: str
    created_at: datetime


class _Remembered(Shape):
    id: str
    kind: Literal["fact", "note"]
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


class MessagePage(Shape):
    messages: list[Message]
    cursor: str | None


class ScopeInfo(Shape):
    scope: str
    shared: bool
    learn: bool
    messages: int
    memories: int
    created_at: datetime


class ScopePage(Shape):
    scopes: list[ScopeInfo]
    cursor: str | None


class ThreadInfo(Shape):
    thread: str
    messages: int
    last_stored_at: datetime


class ThreadPage(Shape):
    threads: list[ThreadInfo]
    cursor: str | None


class Failure(Shape):
    scope: str
    at: datetime
    step: str
    reason: str


class Status(Shape):
    messages: int
    memories: int
    unembedded: int
    unextracted: int
    failed: int = Field(description="Of the unextracted, those set aside after repeated failures.")
    held: int = Field(description="Imported messages, which are extracted only on request.")
    backlog_age_seconds: float | None = Field(description="How long extraction or embedding has been behind.")
    last_failure: Failure | None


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


Json = dict[str, Any]
