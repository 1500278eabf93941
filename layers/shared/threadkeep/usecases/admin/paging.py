"""Cursors. One holds only a position, so it can never widen what its query may see."""

import base64
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from pydantic_core import to_json

from threadkeep.api.fields import Json
from threadkeep.errors import InvalidInput

END = 2**63 - 1
Serial = Annotated[int, Field(ge=0, le=END)]


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def encode_cursor(position: object) -> str:
    return base64.urlsafe_b64encode(to_json(position)).decode().rstrip("=")


def decode_cursor(cursor: str | None, shape: Any, start: Any) -> Any:
    if not cursor:
        return start
    try:
        return _adapter(shape).validate_json(base64.urlsafe_b64decode(cursor + "=="), strict=True)
    except ValueError:
        raise InvalidInput("cursor: pass the cursor of the previous page unchanged, or none to start.") from None


def page(rows: Sequence[Json], limit: int) -> tuple[list[Any], str | None]:
    """Splits up to `limit + 1` positioned rows, of which the last may be null, into a page and the next cursor."""
    kept = [row for row in rows[:limit] if row["row"] is not None]
    return [row["row"] for row in kept], encode_cursor(kept[-1]["position"]) if len(kept) < len(rows) else None
