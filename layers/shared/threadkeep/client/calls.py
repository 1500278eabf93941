"""Each call of the Python clients: its arguments, its request, and how its answer is read.

They are ordinary methods, so that every editor can show them. `Client` inherits them, and `AsyncClient` wraps them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, TypeVar, overload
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
from threadkeep.client.reply_stream import ReplyStream
from threadkeep.client.shapes import Call, Listing, Request

T = TypeVar("T")
Answer = TypeVar("Answer", bound=Shape)


class Calls(ABC):
    """Each call ends by returning what one of these four gives, which for `AsyncClient` is yet to be awaited."""

    @abstractmethod
    def _send(self, call: Call[T]) -> T: ...

    @abstractmethod
    def _iterate(self, listing: Listing[T]) -> Iterator[T]: ...

    @abstractmethod
    def _collect(self, listing: Listing[T]) -> list[T]: ...

    @abstractmethod
    def _stream(self, request: Request) -> ReplyStream: ...

    def request(self, method: str, path: str, json: Any = None, query: Mapping[str, Any] | None = None) -> Any:
        """Calls any route and returns its JSON. Only a GET is sent again once it may have arrived."""
        return self._send(_call(lambda answer: answer, method.upper(), path, json, query))

    @overload
    def reply(
        self,
        scope: str,
        message: str,
        *,
        stream: Literal[False] = False,
        thread: str | None = None,
        id: str | None = None,
        author: str | None = None,
        also: Sequence[str] | None = None,
        learn: bool | None = None,
        timezone: str | None = None,
        system: str | None = None,
        commands: bool | None = None,
        store: bool | None = None,
    ) -> Reply: ...

    @overload
    def reply(
        self,
        scope: str,
        message: str,
        *,
        stream: Literal[True],
        thread: str | None = None,
        id: str | None = None,
        author: str | None = None,
        also: Sequence[str] | None = None,
        learn: bool | None = None,
        timezone: str | None = None,
        system: str | None = None,
        commands: bool | None = None,
        store: bool | None = None,
    ) -> ReplyStream: ...

    def reply(
        self,
        scope: str,
        message: str,
        *,
        stream: bool = False,
        thread: str | None = None,
        id: str | None = None,
        author: str | None = None,
        also: Sequence[str] | None = None,
        learn: bool | None = None,
        timezone: str | None = None,
        system: str | None = None,
        commands: bool | None = None,
        store: bool | None = None,
    ) -> Reply | ReplyStream:
        """Answers a message with the service's model, and stores both unless `store` is false.

        With `stream`, it returns when the first words have come.
        """
        where = {"scope": scope, "thread": thread, "author": author, "also": also, "timezone": timezone}
        how = {"learn": learn, "system": system, "commands": commands, "store": store, "stream": stream or None}
        call = _post(Reply, "/v1/reply", **where, **how, message=message, id=id or new_id())
        return self._stream(call.request) if stream else self._send(call)

    def append(
        self,
        scope: str,
        messages: Iterable[Mapping[str, Any] | BaseModel],
        *,
        thread: str | None = None,
        learn: bool | None = None,
        timezone: str | None = None,
    ) -> Stored:
        """Stores up to 500 messages, each `{"role", "content", "id"?, "author"?, "created_at"?}` or OpenAI's own."""
        given = [m.model_dump(exclude_none=True) if isinstance(m, BaseModel) else m for m in messages]
        named = [{**message, "id": message.get("id") or new_id()} for message in given]
        return self._send(
            _post(Stored, "/v1/turns", scope=scope, messages=named, thread=thread, learn=learn, timezone=timezone)
        )

    def recall(
        self,
        scope: str,
        query: str,
        *,
        thread: str | None = None,
        author: str | None = None,
        also: Sequence[str] | None = None,
        timezone: str | None = None,
        max_tokens: int | None = None,
        now: datetime | None = None,
    ) -> Recalled:
        """What matters for a message, as `context` to paste and as a ready `prompt`."""
        where = {"scope": scope, "thread": thread, "author": author, "also": also, "timezone": timezone}
        return self._send(_post(Recalled, "/v1/recall", **where, query=query, max_tokens=max_tokens, now=now))

    def command(
        self,
        scope: str,
        message: str,
        *,
        thread: str | None = None,
        author: str | None = None,
        id: str | None = None,
        timezone: str | None = None,
    ) -> CommandResult:
        """Carries out a remember, forget or list command, if the message is one."""
        where = {"scope": scope, "thread": thread, "author": author, "timezone": timezone}
        return self._send(_post(CommandResult, "/v1/commands", **where, message=message, id=id or new_id()))

    def remember(self, scope: str, text: str, *, author: str | None = None, pinned: bool = False) -> Memory:
        """Saves a note, or returns the one that already says this."""
        return self._send(_post(Memory, "/v1/memories", scope=scope, text=text, author=author, pinned=pinned))

    def memories(
        self,
        scope: str,
        *,
        status: Literal["current", "all"] = "current",
        kind: Literal["fact", "note"] | None = None,
        type: MemoryType | Sequence[MemoryType] = (),
        since: date | str | None = None,
        before: date | str | None = None,
    ) -> Iterator[Memory]:
        """Facts, events, plans and notes, newest first. Pages are fetched as you iterate.

        `since` and `before` are days or times. An event counts by its day, and others by when they were first said.
        """
        types = type if isinstance(type, str) else ",".join(type)
        period = {"since": _iso(since), "before": _iso(before)}
        return self._iterate(
            _walk(Memory, "memories", scope=scope, status=status, kind=kind, type=types or None, **period)
        )

    def memory_history(self, id: str, *, scope: str | None = None) -> list[Memory]:
        """All versions of a memory, oldest first. The id may be that of any of them."""
        return self._collect(
            _pages(
                lambda page: map(Memory.model_validate, page["memories"]), f"{_memory_path(id)}/history", scope=scope
            )
        )

    def changes(
        self, scope: str, *, since: date | str | None = None, cursor: str | None = None
    ) -> Iterator[ChangePage]:
        """The pages of what was added, changed or removed. The last one's `resume` is the next call's `cursor`."""
        query = {"scope": scope, "since": _iso(since), "cursor": cursor}
        return self._iterate(_pages(lambda page: [ChangePage.model_validate(page)], "/v1/changes", **query))

    def memory(self, id: str, *, scope: str | None = None) -> Memory:
        """One memory. With `scope`, here and in the next two calls, another scope's memory is not found."""
        return self._send(_call(Memory.model_validate, "GET", _memory_path(id), query={"scope": scope}))

    def update_memory(
        self,
        id: str,
        *,
        text: str | None = None,
        pinned: bool | None = None,
        if_text: str | None = None,
        scope: str | None = None,
    ) -> Memory:
        """Corrects or pins a memory. With `if_text`, raises Conflict if that is no longer its text."""
        change = _given({"text": text, "pinned": pinned, "if_text": if_text, "scope": scope})
        return self._send(_call(Memory.model_validate, "PATCH", _memory_path(id), change))

    def delete_memory(self, id: str, *, scope: str | None = None) -> None:
        """Forgets a memory, and hides the messages that say it."""
        return self._send(_call(_nothing, "DELETE", _memory_path(id), query={"scope": scope}))

    def find_to_forget(self, scope: str, query: str) -> list[Item]:
        """The closest memories and messages. Deletes nothing."""
        call = _post(Candidates, "/v1/forget", scope=scope, query=query)
        return self._send(Call(call.request, lambda answer: call.read(answer).items))

    def forget(self, scope: str, ids: Sequence[str], *, query: str | None = None) -> int:
        """Deletes these memories and messages with all that repeats them, and returns how many the scope had.

        Pass the `query` that found them: it tells the matter from whatever else a message says.
        """
        body = _given({"scope": scope, "ids": ids, "query": query})
        return self._send(_call(lambda answer: int(answer["deleted"]), "POST", "/v1/forget", body))

    def messages(
        self,
        scope: str,
        *,
        thread: str | None = None,
        query: str | None = None,
        before: date | str | None = None,
        around: str | None = None,
    ) -> Iterator[Message]:
        """Newest first. Pages are fetched as you iterate.

        Only those with all the words of `query`, and said `before` a day or a time. Or, with a message's id as
        `around`, all from half a page after that one.
        """
        return self._iterate(
            _walk(Message, "messages", scope=scope, thread=thread, query=query, before=_iso(before), around=around)
        )

    def preview_deletion(self, scope: str, *, id: str | None = None, thread: str | None = None) -> DeletionPreview:
        """The memories that would go, or return, with a message or a thread. Deletes nothing."""
        query = {"scope": scope, "id": id, "thread": thread}
        return self._send(_call(DeletionPreview.model_validate, "GET", "/v1/deletion-preview", query=query))

    def delete_message(self, scope: str, id: str) -> None:
        """Deletes a message and what was learned only from it."""
        return self._send(_call(_nothing, "DELETE", "/v1/messages", query={"scope": scope, "id": id}))

    def threads(self, scope: str) -> Iterator[ThreadInfo]:
        """A scope's threads, by name."""
        return self._iterate(_walk(ThreadInfo, "threads", scope=scope))

    def delete_thread(self, scope: str, thread: str) -> ThreadDeletion:
        """Deletes a thread's messages and what was learned only from them. Its name can be used again at once."""
        query = {"scope": scope, "thread": thread}
        return self._send(_call(ThreadDeletion.model_validate, "DELETE", "/v1/threads", query=query))

    def scopes(
        self, *, prefix: str | None = None, contains: str | None = None, scope: str | None = None
    ) -> Iterator[ScopeInfo]:
        """The scopes that the key covers, by name. `contains` is any part of one, in any case."""
        return self._iterate(_walk(ScopeInfo, "scopes", prefix=prefix, contains=contains, scope=scope))

    def configure_scope(self, scope: str, *, shared: bool | None = None, learn: bool | None = None) -> ScopeInfo:
        """Marks a scope shared, or turns its learning on or off."""
        change = _given({"scope": scope, "shared": shared, "learn": learn})
        return self._send(Call(Request("PATCH", "/v1/scopes", change, repeatable=True), ScopeInfo.model_validate))

    def status(self, scope: str | None = None) -> Status:
        """Counts, the backlog and the last failure, of one scope or of all that the key covers."""
        return self._send(_call(Status.model_validate, "GET", "/v1/status", query={"scope": scope}))

    def flush(self, scope: str, *, imported: bool = False, reread: bool = False) -> Flushed:
        """Starts extracting all that is waiting; with `imported`, imported history too.

        With `reread`, history that gave only facts is read again for events and plans.
        """
        return self._send(_post(Flushed, "/v1/flush", scope=scope, imported=imported, reread=reread or None))

    def erase(self, scope: str) -> ErasedCounts:
        """Deletes a scope with all that it holds."""
        # Not repeated: a second erase would take what was said since the first.
        return self._send(_call(ErasedCounts.model_validate, "POST", "/v1/erase", {"scope": scope}))

    def export(
        self, scope: str | None = None, *, prefix: str | None = None, cursor: str | None = None
    ) -> Iterator[ExportPage]:
        """The pages of one scope, or of all that the key covers. A page's `cursor` resumes after it."""
        query = {"scope": scope, "prefix": prefix, "cursor": cursor}
        return self._iterate(
            _pages(lambda page: [ExportPage.model_validate(with_additions(page))], "/v1/export", **query)
        )

    def import_records(
        self,
        records: Iterable[Record | Mapping[str, Any]],
        *,
        exported_at: datetime | None = None,
        scope: str | None = None,
        restore: bool = False,
    ) -> Imported:
        """Imports up to 500 records. Pass their page's `exported_at`, unless they come from another system.

        What was said before a scope's erasure, or has no time, is left out unless you `restore` it.
        """
        rows = [r.model_dump(mode="json", exclude_none=True) if isinstance(r, Shape) else r for r in records]
        body = {"records": rows, "exported_at": exported_at, "scope": scope, "restore": restore or None}
        return self._send(_post(Imported, "/v1/import", version=VERSION, **body))

    def estimate_extraction(self, scope: str, *, reread: bool = False) -> ExtractionEstimate:
        """What `flush(scope, imported=True)` would cost, or with `reread`, `flush(scope, reread=True)`."""
        query = {"scope": scope, "reread": "true" if reread else None}
        return self._send(_call(ExtractionEstimate.model_validate, "GET", "/v1/import/estimate", query=query))

    def rights(self) -> Rights:
        """What this client's key may do."""
        return self._send(_call(Rights.model_validate, "GET", "/v1/rights"))

    def create_key(
        self,
        *,
        name: str | None = None,
        tenant: str | None = None,
        read_only: bool = False,
        scope: str | None = None,
        prefix: str | None = None,
    ) -> CreatedKey:
        """Makes a key. Needs the root key, as `keys`, `revoke_key` and `doctor` do."""
        rights = _given({"name": name, "tenant": tenant, "read_only": read_only, "scope": scope, "prefix": prefix})
        return self._send(_call(CreatedKey.model_validate, "POST", "/v1/keys", rights))

    def keys(self, *, tenant: str | None = None) -> Iterator[KeyInfo]:
        """The keys that were made, revoked ones included."""
        return self._iterate(_walk(KeyInfo, "keys", tenant=tenant))

    def revoke_key(self, id: str) -> None:
        """Ends a key within a minute."""
        return self._send(_call(_nothing, "DELETE", f"/v1/keys/{quote(id, safe='')}"))

    def doctor(self) -> list[Finding]:
        """Checks the service's settings and all that it depends on."""
        return self._send(_call(lambda answer: Findings.model_validate(answer).findings, "POST", "/v1/doctor"))

    def health(self) -> Health:
        """Whether the service answers."""
        return self._send(_call(Health.model_validate, "GET", "/health"))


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
