"""The Python client: a method for each route."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, Self, TypedDict, TypeVar, Unpack, overload
from urllib.parse import quote

from pydantic import BaseModel

from threadkeep.api.answers import (
    Candidates,
    ChangePage,
    CommandResult,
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
from threadkeep.client.transport import Transport
from threadkeep.errors import Misconfigured

Answer = TypeVar("Answer", bound=Shape)


class _ReplyOptions(TypedDict, total=False):
    thread: str | None
    id: str | None
    author: str | None
    also: Sequence[str] | None
    learn: bool | None
    timezone: str | None
    system: str | None
    commands: bool | None
    store: bool | None


class Client:
    """Talks to a Threadkeep service. One client may be shared by threads.

    `url` and `key` default to THREADKEEP_URL and THREADKEEP_API_KEY. `timeout` is in seconds, for each try: by
    default 35, and 320 for a reply. Every failure is a `threadkeep.errors.ThreadkeepError`.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float | None = None, retries: int = 2
    ) -> None:
        url, key = url or os.environ.get("THREADKEEP_URL"), key or os.environ.get("THREADKEEP_API_KEY")
        if not url or not key:
            name, argument = ("THREADKEEP_API_KEY", "key") if url else ("THREADKEEP_URL", "url")
            raise Misconfigured(f"{name} is not set. Set it, or pass `{argument}`.")
        self._transport = Transport(url.strip(), key.strip(), timeout, retries)

    @property
    def url(self) -> str:
        return self._transport.url

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def request(self, method: str, path: str, json: Any = None, query: Mapping[str, Any] | None = None) -> Any:
        """Calls any route and returns its JSON. Only a GET is sent again once it may have arrived."""
        return self._transport.send(method.upper(), path, json, query, repeatable=method.upper() == "GET")

    @overload
    def reply(
        self, scope: str, message: str, *, stream: Literal[False] = False, **options: Unpack[_ReplyOptions]
    ) -> Reply: ...

    @overload
    def reply(
        self, scope: str, message: str, *, stream: Literal[True], **options: Unpack[_ReplyOptions]
    ) -> ReplyStream: ...

    def reply(
        self,
        scope: str,
        message: str,
        *,
        thread: str | None = None,
        id: str | None = None,
        author: str | None = None,
        also: Sequence[str] | None = None,
        learn: bool | None = None,
        timezone: str | None = None,
        system: str | None = None,
        commands: bool | None = None,
        store: bool | None = None,
        stream: bool = False,
    ) -> Reply | ReplyStream:
        """Answers a message with the service's model, and stores both unless `store` is false.

        With `stream`, it returns when the first words have come.
        """
        where = {"scope": scope, "thread": thread, "author": author, "also": also, "timezone": timezone}
        how = {"learn": learn, "system": system, "commands": commands, "store": store}
        body = {**where, **how, "message": message, "id": id or new_id()}
        if stream:
            return ReplyStream(self._transport.stream("/v1/reply", _given(body) | {"stream": True}))
        return self._post(Reply, "/v1/reply", **body)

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
        return self._post(
            Stored, "/v1/turns", scope=scope, messages=named, thread=thread, learn=learn, timezone=timezone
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
        return self._post(Recalled, "/v1/recall", **where, query=query, max_tokens=max_tokens, now=now)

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
        return self._post(CommandResult, "/v1/commands", **where, message=message, id=id or new_id())

    def remember(self, scope: str, text: str, *, author: str | None = None, pinned: bool = False) -> Memory:
        """Saves a note, or returns the one that already says this."""
        return self._post(Memory, "/v1/memories", scope=scope, text=text, author=author, pinned=pinned)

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
        return self._walk(Memory, "memories", scope=scope, status=status, kind=kind, type=types or None, **period)

    def memory_history(self, id: str, *, scope: str | None = None) -> list[Memory]:
        """All versions of a memory, oldest first. The id may be that of any of them."""
        pages = self._pages(f"{_memory_path(id)}/history", {"scope": scope})
        return [Memory.model_validate(version) for page in pages for version in page["memories"]]

    def changes(
        self, scope: str, *, since: date | str | None = None, cursor: str | None = None
    ) -> Iterator[ChangePage]:
        """The pages of what was added, changed or removed. The last one's `resume` is the next call's `cursor`."""
        pages = self._pages("/v1/changes", {"scope": scope, "since": _iso(since)}, cursor)
        return map(ChangePage.model_validate, pages)

    def memory(self, id: str, *, scope: str | None = None) -> Memory:
        """One memory. With `scope`, here and in the next two calls, another scope's memory is not found."""
        return Memory.model_validate(self.request("GET", _memory_path(id), query={"scope": scope}))

    def update_memory(
        self, id: str, *, text: str | None = None, pinned: bool | None = None, scope: str | None = None
    ) -> Memory:
        """Corrects or pins a memory."""
        change = _given({"text": text, "pinned": pinned, "scope": scope})
        return Memory.model_validate(self.request("PATCH", _memory_path(id), change))

    def delete_memory(self, id: str, *, scope: str | None = None) -> None:
        """Forgets a memory, and hides the messages that say it."""
        self.request("DELETE", _memory_path(id), query={"scope": scope})

    def find_to_forget(self, scope: str, query: str) -> list[Item]:
        """The closest memories and messages. Deletes nothing."""
        return self._post(Candidates, "/v1/forget", scope=scope, query=query).items

    def forget(self, scope: str, ids: Sequence[str], *, query: str | None = None) -> int:
        """Deletes these memories and messages with all that repeats them, and returns how many the scope had.

        Pass the `query` that found them: it tells the matter from whatever else a message says.
        """
        return int(self.request("POST", "/v1/forget", _given({"scope": scope, "ids": ids, "query": query}))["deleted"])

    def messages(self, scope: str, *, thread: str | None = None) -> Iterator[Message]:
        """Newest first. Pages are fetched as you iterate."""
        return self._walk(Message, "messages", scope=scope, thread=thread)

    def delete_message(self, scope: str, id: str) -> None:
        """Deletes a message and what was learned only from it."""
        self.request("DELETE", "/v1/messages", query={"scope": scope, "id": id})

    def threads(self, scope: str) -> Iterator[ThreadInfo]:
        return self._walk(ThreadInfo, "threads", scope=scope)

    def delete_thread(self, scope: str, thread: str) -> ThreadDeletion:
        """Deletes a thread's messages and what was learned only from them. Its name can be used again at once."""
        query = {"scope": scope, "thread": thread}
        return ThreadDeletion.model_validate(self.request("DELETE", "/v1/threads", query=query))

    def scopes(self, *, prefix: str | None = None, scope: str | None = None) -> Iterator[ScopeInfo]:
        return self._walk(ScopeInfo, "scopes", prefix=prefix, scope=scope)

    def configure_scope(self, scope: str, *, shared: bool | None = None, learn: bool | None = None) -> ScopeInfo:
        change = _given({"scope": scope, "shared": shared, "learn": learn})
        return ScopeInfo.model_validate(self._transport.send("PATCH", "/v1/scopes", change, None, repeatable=True))

    def status(self, scope: str | None = None) -> Status:
        """Counts, the backlog and the last failure, of one scope or of all that the key covers."""
        return Status.model_validate(self.request("GET", "/v1/status", query={"scope": scope}))

    def flush(self, scope: str, *, imported: bool = False, reread: bool = False) -> Flushed:
        """Starts extracting all that is waiting; with `imported`, imported history too.

        With `reread`, history that gave only facts is read again for events and plans.
        """
        return self._post(Flushed, "/v1/flush", scope=scope, imported=imported, reread=reread or None)

    def erase(self, scope: str) -> ErasedCounts:
        """Deletes a scope with all that it holds."""
        # Not repeated: a second erase would take what was said since the first.
        return ErasedCounts.model_validate(self.request("POST", "/v1/erase", {"scope": scope}))

    def export(
        self, scope: str | None = None, *, prefix: str | None = None, cursor: str | None = None
    ) -> Iterator[ExportPage]:
        """The pages of one scope, or of all that the key covers. A page's `cursor` resumes after it."""
        for page in self._pages("/v1/export", {"scope": scope, "prefix": prefix}, cursor):
            yield ExportPage.model_validate(with_additions(page))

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
        return self._post(
            Imported,
            "/v1/import",
            version=VERSION,
            records=rows,
            exported_at=exported_at,
            scope=scope,
            restore=restore or None,
        )

    def estimate_extraction(self, scope: str, *, reread: bool = False) -> ExtractionEstimate:
        """What `flush(scope, imported=True)` would cost, or with `reread`, `flush(scope, reread=True)`."""
        query = {"scope": scope, "reread": "true" if reread else None}
        return ExtractionEstimate.model_validate(self.request("GET", "/v1/import/estimate", query=query))

    def rights(self) -> Rights:
        """What this client's key may do."""
        return Rights.model_validate(self.request("GET", "/v1/rights"))

    def create_key(
        self,
        *,
        name: str | None = None,
        tenant: str | None = None,
        read_only: bool = False,
        scope: str | None = None,
        prefix: str | None = None,
    ) -> CreatedKey:
        """Needs the root key, as `keys`, `revoke_key` and `doctor` do."""
        rights = _given({"name": name, "tenant": tenant, "read_only": read_only, "scope": scope, "prefix": prefix})
        return CreatedKey.model_validate(self.request("POST", "/v1/keys", rights))

    def keys(self, *, tenant: str | None = None) -> Iterator[KeyInfo]:
        return self._walk(KeyInfo, "keys", tenant=tenant)

    def revoke_key(self, id: str) -> None:
        self.request("DELETE", f"/v1/keys/{quote(id, safe='')}")

    def doctor(self) -> list[Finding]:
        return Findings.model_validate(self.request("POST", "/v1/doctor")).findings

    def health(self) -> Health:
        return Health.model_validate(self.request("GET", "/health"))

    def _post(self, answer: type[Answer], path: str, /, **body: Any) -> Answer:
        """For calls that do their work once, however often they arrive."""
        return answer.model_validate(self._transport.send("POST", path, _given(body), None, repeatable=True))

    def _walk(self, entry: type[Answer], name: str, /, **query: str | None) -> Iterator[Answer]:
        for page in self._pages(f"/v1/{name}", query):
            yield from map(entry.model_validate, page[name])

    def _pages(self, path: str, query: Mapping[str, str | None], cursor: str | None = None) -> Iterator[Any]:
        while True:
            page = self.request("GET", path, query={**query, "limit": MAX_PAGE, "cursor": cursor})
            yield page
            if (cursor := page["cursor"]) is None:
                return


def _memory_path(id: str) -> str:
    return f"/v1/memories/{quote(id, safe='')}"


def _iso(moment: date | str | None) -> str | None:
    return moment.isoformat() if isinstance(moment, date) else moment


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
