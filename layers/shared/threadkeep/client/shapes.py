"""A call as data: what to send, and how to read the answer. Either client can carry it out."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlencode

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: Any = None
    query: Mapping[str, Any] | None = None  # What is None in it is left out.
    repeatable: bool = False  # Whether it does its work once, however often it arrives.

    def target(self) -> str:
        if not self.path.startswith("/"):
            raise ValueError("path must start with /")
        given = {name: value for name, value in (self.query or {}).items() if value is not None}
        # A REST API is reported not to read + as a space.
        return self.path + (f"?{urlencode(given, errors='surrogatepass', quote_via=quote)}" if given else "")

    def payload(self) -> bytes | None:
        """JSON in UTF-8. Half a surrogate pair goes as its escape, for the service to replace or refuse."""
        if self.body is None:
            return None
        text = json.dumps(self.body, ensure_ascii=False, separators=(",", ":"), default=_as_json)
        return text.encode(errors="backslashreplace")


@dataclass(frozen=True)
class Call(Generic[T]):
    request: Request
    read: Callable[[Any], T]


@dataclass(frozen=True)
class Listing(Generic[T]):
    """A call whose answer comes in pages."""

    first: Request
    read: Callable[[Any], Iterable[T]]

    def after(self, page: Any) -> Request | None:
        """The request for the next page, if there is one."""
        if page["cursor"] is None:
            return None
        return replace(self.first, query={**(self.first.query or {}), "cursor": page["cursor"]})


def _as_json(value: object) -> object:
    from pydantic import BaseModel  # Here, so that `threadkeep mcp` starts without it.

    if isinstance(value, BaseModel):  # Such as the tool calls of OpenAI's SDK.
        return value.model_dump(mode="json", exclude_none=True)
    if not isinstance(value, datetime):
        raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
    return value.isoformat()
