"""The bodies and queries that the API takes."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, ValidatorFunctionWrapHandler, field_validator

from threadkeep.api.answers import MemoryType
from threadkeep.api.fields import (
    MAX_BATCH,
    Flag,
    Instant,
    Json,
    Moment,
    Name,
    NoteText,
    PageSize,
    Prefix,
    Request,
    Text,
    Tokens,
    Zone,
)

MAIN_THREAD = "main"
DEFAULT_RECALL_TOKENS = 1000
Also = Annotated[list[Name], Field(max_length=4, description="More scopes to read; nothing is written to them.")]
Ignored = Annotated[object, Field(description="Taken, and not stored.")]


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
    store: Flag | None = Field(default=None, description="With false, nothing is kept and no command is read.")
    stream: Flag | None = Field(default=None, description="With true, the answer comes as server-sent events.")


class NewMessage(Request):
    """A message, with the fields that OpenAI's SDK gives it."""

    role: Literal["user", "assistant", "system", "developer", "tool", "function"] = Field(
        description="System messages are not stored. A tool's result leaves a trace with the next answer."
    )
    name: Name | None = Field(default=None, description="A user's `author`, if that is not given.")
    tool_calls: list[Json] | None = None
    tool_call_id: str | None = None
    function_call: Json | None = None
    refusal: str | None = None
    audio: Json | None = None
    annotations: Ignored = None
    parsed: Ignored = None
    reasoning: Ignored = None
    reasoning_content: Ignored = None
    reasoning_details: Ignored = None
    extra_content: Ignored = None
    # It stands after the fields that can take its place, which its check reads.
    content: str | list[Json] | None = Field(
        default=None, validate_default=True, description="A text, or a list of parts of which the texts are kept."
    )
    id: Name | None = None
    author: Name | None = None
    created_at: Moment | None = Field(
        default=None, description="Without an offset it is read in `timezone`, else as UTC."
    )

    @field_validator("content", mode="wrap")
    @classmethod
    def _says_something(cls, content: object, _: ValidatorFunctionWrapHandler, given: ValidationInfo) -> object:
        is_parts = isinstance(content, list) and all(isinstance(part, dict) for part in content)
        if not (content is None or is_parts or isinstance(content, str)):
            raise ValueError("must be a text or a list of parts")
        is_result = given.data.get("role") in ("tool", "function")
        stands_in = any(given.data.get(name) for name in ("tool_calls", "function_call", "refusal", "audio"))
        if not (content or is_result or stands_in):
            raise ValueError("is missing or empty; send some text")
        return content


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
    max_tokens: Tokens = Field(default=DEFAULT_RECALL_TOKENS, description="A ceiling; the query sets how much is used.")
    now: Moment | None = Field(
        default=None, description='The moment from which "last week" is counted and the prompt is dated.'
    )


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
    if_text: Text | None = Field(default=None, description="The text as you read it. If it has changed since, a 409.")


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
    reread: Flag = Field(False, description="Also read history that gave only facts again, for events and plans.")


class EstimateQuery(ScopeRequest):
    reread: bool = Field(False, description="For a flush with `reread`, in place of one with `imported`.")


class PageQuery(Request):
    limit: PageSize = 50
    cursor: str | None = Field(default=None, max_length=4000)


class MemoryFilter(Request):
    status: Literal["current", "all"] = Field(default="current", description="`all` adds earlier versions.")
    kind: Literal["fact", "note"] | None = Field(default=None, description="Events and plans have the kind fact.")
    type: list[MemoryType] = Field(default=[], max_length=4, description="Any of these.")
    since: Instant | None = Field(
        default=None,
        description="A day or a time. An event counts by its day, and others by when they were first said.",
    )
    before: Instant | None = Field(default=None, description="The first day or time that is left out.")

    @field_validator("before")
    @classmethod
    def _after_since(cls, before: datetime | None, given: ValidationInfo) -> datetime | None:
        if before and (since := given.data.get("since")) and before <= since:
            raise ValueError("must be later than `since`; for one day, give the day after it")
        return before


class MemoriesQuery(MemoryFilter, PageQuery):
    scope: Name


class VersionsQuery(PageQuery, MemoryQuery):
    pass


class ChangesQuery(PageQuery):
    scope: Name
    since: Instant | None = Field(None, description="Without it, from the start. A `cursor` takes its place.")


class MessagesQuery(PageQuery):
    scope: Name
    thread: Name | None = Field(default=None, description="Without it, the messages of all threads.")
    query: Name | None = Field(default=None, description="Only messages with all these words, in any form or case.")
    before: Instant | None = Field(default=None, description="Only messages said before this day or time.")
    around: Name | None = Field(default=None, description="A message's id. The first page has it in its middle.")


class DeletionQuery(ScopeRequest):
    id: Name | None = Field(default=None, description="A message's. Send this or `thread`.")
    thread: Name | None = None


class MessageQuery(ScopeRequest):
    id: Name


class ThreadQuery(ScopeRequest):
    thread: Name


class ThreadsQuery(PageQuery):
    scope: Name


class ScopesQuery(PageQuery):
    prefix: Prefix = ""
    contains: Prefix = Field(default="", description="Any part of the name. Case, accents and punctuation are ignored.")
    scope: Name | None = None


class StatusQuery(Request):
    scope: Name | None = None
