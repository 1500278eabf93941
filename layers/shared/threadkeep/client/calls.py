"""Each call of the Python clients: its arguments, its request, and how its answer is read.

`Client` and `AsyncClient` make their methods of these, under the same names.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, TypedDict, TypeVar, Unpack
from urllib.parse import quote

from pydantic import BaseModel

from threadkeep.api.answers import (
    Candidates,
    ChangePage,
    CommandResult,
    DeletionPreview,
    ErasedCounts,
    Flushed,
    Health,
    Item,
    Memory,
    MemoryType,
    Message,
    Recalled,
    Reply,
    ScopeInfo,
    Status,
    Stored,
    ThreadDeletion,
    ThreadInfo,
)
from threadkeep.api.fields import MAX_PAGE, Shape
from threadkeep.api.findings import Finding, Findings
from threadkeep.api.ids import new_id
from threadkeep.api.keys import CreatedKey, KeyInfo, Rights
from threadkeep.api.records import VERSION, ExportPage, ExtractionEstimate, Imported, Record, with_additions
from threadkeep.client.shapes import Call, Listing, Request

T = TypeVar("T")
Answer = TypeVar("Answer", bound=Shape)


class ReplyOptions(TypedDict, total=False):
    thread: str | None
    id: str | None
    author: str | None
    also: Sequence[str] | None
    learn: bool | None
    timezone: str | None
    system: str | None
    commands: bool | None
    store: bool | None


def request(method: str, path: str, json: Any = None, query: Mapping[str, Any] | None = None) -> Call[Any]:
    """Calls any route and returns its JSON. Only a GET is sent again once it may have arrived."""
    return _call(lambda answer: answer, method.upper(), path, json, query)


def reply(scope: str, message: str, *, stream: bool = False, **options: Unpack[ReplyOptions]) -> Call[Reply]:
    """Answers a message with the service's model, and stores both unless `store` is false.

    With `stream`, it returns when the first words have come.
    """
    if unknown := options.keys() - ReplyOptions.__optional_keys__:
        raise TypeError(f"reply() got an unexpected keyword argument {min(unknown)!r}")
    body = {**options, "id": options.get("id") or new_id(), "stream": stream or None}
    return _post(Reply, "/v1/reply", scope=scope, message=message, **body)


def append(
    scope: str,
    messages: Iterable[Mapping[str, Any] | BaseModel],
    *,
    thread: str | None = None,
    learn: bool | None = None,
    timezone: str | None = None,
) -> Call[Stored]:
    """Stores up to 500 messages, each `{"role", "content", "id"?, "author"?, "created_at"?}` or OpenAI's own."""
    given = [m.model_dump(exclude_none=True) if isinstance(m, BaseModel) else m for m in messages]
    named = [{**message, "id": message.get("id") or new_id()} for message in given]
    return _post(Stored, "/v1/turns", scope=scope, messages=named, thread=thread, learn=learn, timezone=timezone)


def recall(
    scope: str,
    query: str,
    *,
    thread: str | None = None,
    author: str | None = None,
    also: Sequence[str] | None = None,
    timezone: str | None = None,
    max_tokens: int | None = None,
    now: datetime | None = None,
) -> Call[Recalled]:
    """What matters for a message, as `context` to paste and as a ready `prompt`."""
    where = {"scope": scope, "thread": thread, "author": author, "also": also, "timezone": timezone}
    return _post(Recalled, "/v1/recall", **where, query=query, max_tokens=max_tokens, now=now)


def command(
    scope: str,
    message: str,
    *,
    thread: str | None = None,
    author: str | None = None,
    id: str | None = None,
    timezone: str | None = None,
) -> Call[CommandResult]:
    """Carries out a remember, forget or list command, if the message is one."""
    where = {"scope": scope, "thread": thread, "author": author, "timezone": timezone}
    return _post(CommandResult, "/v1/commands", **where, message=message, id=id or new_id())


def remember(scope: str, text: str, *, author: str | None = None, pinned: bool = False) -> Call[Memory]:
    """Saves a note, or returns the one that already says this."""
    return _post(Memory, "/v1/memories", scope=scope, text=text, author=author, pinned=pinned)


def memories(
    scope: str,
    *,
    status: Literal["current", "all"] = "current",
    kind: Literal["fact", "note"] | None = None,
    type: MemoryType | Sequence[MemoryType] = (),
    since: date | str | None = None,
    before: date | str | None = None,
) -> Listing[Memory]:
    """Facts, events, plans and notes, newest first. Pages are fetched as you iterate.

    `since` and `before` are days or times. An event counts by its day, and others by when they were first said.
    """
    types = type if isinstance(type, str) else ",".join(type)
    period = {"since": _iso(since), "before": _iso(before)}
    return _walk(Memory, "memories", scope=scope, status=status, kind=kind, type=types or None, **period)


def memory_history(id: str, *, scope: str | None = None) -> Listing[Memory]:
    """All versions of a memory, oldest first. The id may be that of any of them."""
    return _pages(lambda page: map(Memory.model_validate, page["memories"]), f"{_memory_path(id)}/history", scope=scope)


def changes(scope: str, *, since: date | str | None = None, cursor: str | None = None) -> Listing[ChangePage]:
    """The pages of what was added, changed or removed. The last one's `resume` is the next call's `cursor`."""
    query = {"scope": scope, "since": _iso(since), "cursor": cursor}
    return _pages(lambda page: [ChangePage.model_validate(page)], "/v1/changes", **query)


def memory(id: str, *, scope: str | None = None) -> Call[Memory]:
    """One memory. With `scope`, here and in the next two calls, another scope's memory is not found."""
    return _call(Memory.model_validate, "GET", _memory_path(id), query={"scope": scope})


def update_memory(
    id: str,
    *,
    text: str | None = None,
    pinned: bool | None = None,
    if_text: str | None = None,
    scope: str | None = None,
) -> Call[Memory]:
    """Corrects or pins a memory. With `if_text`, raises Conflict if that is no longer its text."""
    change = _given({"text": text, "pinned": pinned, "if_text": if_text, "scope": scope})
    return _call(Memory.model_validate, "PATCH", _memory_path(id), change)


def delete_memory(id: str, *, scope: str | None = None) -> Call[None]:
    """Forgets a memory, and hides the messages that say it."""
    return _call(_nothing, "DELETE", _memory_path(id), query={"scope": scope})


def find_to_forget(scope: str, query: str) -> Call[list[Item]]:
    """The closest memories and messages. Deletes nothing."""
    call = _post(Candidates, "/v1/forget", scope=scope, query=query)
    return Call(call.request, lambda answer: call.read(answer).items)


def forget(scope: str, ids: Sequence[str], *, query: str | None = None) -> Call[int]:
    """Deletes these memories and messages with all that repeats them, and returns how many the scope had.

    Pass the `query` that found them: it tells the matter from whatever else a message says.
    """
    body = _given({"scope": scope, "ids": ids, "query": query})
    return _call(lambda answer: int(answer["deleted"]), "POST", "/v1/forget", body)


def messages(
    scope: str,
    *,
    thread: str | None = None,
    query: str | None = None,
    before: date | str | None = None,
    around: str | None = None,
) -> Listing[Message]:
    """Newest first. Pages are fetched as you iterate.

    Only those with all the words of `query`, and said `before` a day or a time. Or, with a message's id as `around`,
    all from half a page after that one.
    """
    return _walk(Message, "messages", scope=scope, thread=thread, query=query, before=_iso(before), around=around)


def preview_deletion(scope: str, *, id: str | None = None, thread: str | None = None) -> Call[DeletionPreview]:
    """The memories that would go, or return, with a message or a thread. Deletes nothing."""
    query = {"scope": scope, "id": id, "thread": thread}
    return _call(DeletionPreview.model_validate, "GET", "/v1/deletion-preview", query=query)


def delete_message(scope: str, id: str) -> Call[None]:
    """Deletes a message and what was learned only from it."""
    return _call(_nothing, "DELETE", "/v1/messages", query={"scope": scope, "id": id})


def threads(scope: str) -> Listing[ThreadInfo]:
    """A scope's threads, by name."""
    return _walk(ThreadInfo, "threads", scope=scope)


def delete_thread(scope: str, thread: str) -> Call[ThreadDeletion]:
    """Deletes a thread's messages and what was learned only from them. Its name can be used again at once."""
    query = {"scope": scope, "thread": thread}
    return _call(ThreadDeletion.model_validate, "DELETE", "/v1/threads", query=query)


def scopes(*, prefix: str | None = None, contains: str | None = None, scope: str | None = None) -> Listing[ScopeInfo]:
    """The scopes that the key covers, by name. `contains` is any part of one, in any case."""
    return _walk(ScopeInfo, "scopes", prefix=prefix, contains=contains, scope=scope)


def configure_scope(scope: str, *, shared: bool | None = None, learn: bool | None = None) -> Call[ScopeInfo]:
    """Marks a scope shared, or turns its learning on or off."""
    change = _given({"scope": scope, "shared": shared, "learn": learn})
    return Call(Request("PATCH", "/v1/scopes", change, repeatable=True), ScopeInfo.model_validate)


def status(scope: str | None = None) -> Call[Status]:
    """Counts, the backlog and the last failure, of one scope or of all that the key covers."""
    return _call(Status.model_validate, "GET", "/v1/status", query={"scope": scope})


def flush(scope: str, *, imported: bool = False, reread: bool = False) -> Call[Flushed]:
    """Starts extracting all that is waiting; with `imported`, imported history too.

    With `reread`, history that gave only facts is read again for events and plans.
    """
    return _post(Flushed, "/v1/flush", scope=scope, imported=imported, reread=reread or None)


def erase(scope: str) -> Call[ErasedCounts]:
    """Deletes a scope with all that it holds."""
    # Not repeated: a second erase would take what was said since the first.
    return _call(ErasedCounts.model_validate, "POST", "/v1/erase", {"scope": scope})


def export(scope: str | None = None, *, prefix: str | None = None, cursor: str | None = None) -> Listing[ExportPage]:
    """The pages of one scope, or of all that the key covers. A page's `cursor` resumes after it."""
    query = {"scope": scope, "prefix": prefix, "cursor": cursor}
    return _pages(lambda page: [ExportPage.model_validate(with_additions(page))], "/v1/export", **query)


def import_records(
    records: Iterable[Record | Mapping[str, Any]],
    *,
    exported_at: datetime | None = None,
    scope: str | None = None,
    restore: bool = False,
) -> Call[Imported]:
    """Imports up to 500 records. Pass their page's `exported_at`, unless they come from another system.

    What was said before a scope's erasure, or has no time, is left out unless you `restore` it.
    """
    rows = [r.model_dump(mode="json", exclude_none=True) if isinstance(r, Shape) else r for r in records]
    return _post(
        Imported,
        "/v1/import",
        version=VERSION,
        records=rows,
        exported_at=exported_at,
        scope=scope,
        restore=restore or None,
    )


def estimate_extraction(scope: str, *, reread: bool = False) -> Call[ExtractionEstimate]:
    """What `flush(scope, imported=True)` would cost, or with `reread`, `flush(scope, reread=True)`."""
    query = {"scope": scope, "reread": "true" if reread else None}
    return _call(ExtractionEstimate.model_validate, "GET", "/v1/import/estimate", query=query)


def rights() -> Call[Rights]:
    """What this client's key may do."""
    return _call(Rights.model_validate, "GET", "/v1/rights")


def create_key(
    *,
    name: str | None = None,
    tenant: str | None = None,
    read_only: bool = False,
    scope: str | None = None,
    prefix: str | None = None,
) -> Call[CreatedKey]:
    """Makes a key. Needs the root key, as `keys`, `revoke_key` and `doctor` do."""
    rights = _given({"name": name, "tenant": tenant, "read_only": read_only, "scope": scope, "prefix": prefix})
    return _call(CreatedKey.model_validate, "POST", "/v1/keys", rights)


def keys(*, tenant: str | None = None) -> Listing[KeyInfo]:
    """The keys that were made, revoked ones included."""
    return _walk(KeyInfo, "keys", tenant=tenant)


def revoke_key(id: str) -> Call[None]:
    """Ends a key within a minute."""
    return _call(_nothing, "DELETE", f"/v1/keys/{quote(id, safe='')}")


def doctor() -> Call[list[Finding]]:
    """Checks the service's settings and all that it depends on."""
    return _call(lambda answer: Findings.model_validate(answer).findings, "POST", "/v1/doctor")


def health() -> Call[Health]:
    """Whether the service answers."""
    return _call(Health.model_validate, "GET", "/health")


def _call(
    read: Callable[[Any], T], method: str, path: str, body: Any = None, query: Mapping[str, Any] | None = None
) -> Call[T]:
    return Call(Request(method, path, body, query, repeatable=method == "GET"), read)


def _post(answer: type[Answer], path: str, /, **body: Any) -> Call[Answer]:
    """For calls that do their work once, however often they arrive."""
    return Call(Request("POST", path, _given(body), repeatable=True), answer.model_validate)


def _walk(entry: type[Answer], name: str, /, **query: str | None) -> Listing[Answer]:
    return _pages(lambda page: map(entry.model_validate, page[name]), f"/v1/{name}", **query)


def _pages(read: Callable[[Any], Iterable[T]], path: str, /, **query: str | None) -> Listing[T]:
    return Listing(Request("GET", path, query={**query, "limit": MAX_PAGE}, repeatable=True), read)


def _nothing(_: Any) -> None:
    return None


def _memory_path(id: str) -> str:
    return f"/v1/memories/{quote(id, safe='')}"


def _iso(moment: date | str | None) -> str | None:
    return moment.isoformat() if isinstance(moment, date) else moment


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
