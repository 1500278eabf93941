"""Turn a position in a list into a cursor, and back. A cursor holds nothing else, so it cannot widen its query."""

import base64
from functools import cached_property
from typing import Annotated, Any, Generic, overload

from pydantic import Field, TypeAdapter
from pydantic_core import to_json

from threadkeep.api.fields import Name
from threadkeep.errors import InvalidInput
from threadkeep.store.pages import END, Position

Serial = Annotated[int, Field(ge=0, le=END)]


class Cursors(Generic[Position]):
    """The cursors of one kind of list. `shape` is `Position` with the limits that a caller's cursor must keep to."""

    def __init__(self, shape: Any) -> None:
        self._shape = shape

    @cached_property
    def _adapter(self) -> TypeAdapter[Position]:
        return TypeAdapter(self._shape)

    @overload
    def encode(self, position: Position) -> str: ...
    @overload
    def encode(self, position: Position | None) -> str | None: ...
    def encode(self, position: Position | None) -> str | None:
        return None if position is None else base64.urlsafe_b64encode(to_json(position)).decode().rstrip("=")

    def decode(self, cursor: str | None) -> Position | None:
        if not cursor:
            return None
        try:
            return self._adapter.validate_json(base64.urlsafe_b64decode(cursor + "=="), strict=True)
        except ValueError:
            raise InvalidInput("cursor: pass the cursor of the previous page unchanged, or none to start.") from None


NAME_CURSORS = Cursors[str](Name)
