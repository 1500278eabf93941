"""One page of a long list, and where the next one starts."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from threadkeep.api.fields import Json

Row = TypeVar("Row")
Position = TypeVar("Position")

END = 2**63 - 1  # Postgres's largest bigint. A list that shows the newest first starts here.


class Page(NamedTuple, Generic[Row, Position]):
    rows: list[Row]
    continues_from: Position | None  # The position of the last row, if more rows follow.


def read_page(answer: Sequence[Json], limit: int, read_row: Callable[[Json], Row]) -> Page[Row, Any]:
    """Makes a page of a routine's rows. One past `limit`, or a null one, only shows that more follow."""
    kept = [entry for entry in answer[:limit] if entry["row"] is not None]
    position = kept[-1]["position"] if len(kept) < len(answer) else None
    return Page([read_row(entry["row"]) for entry in kept], tuple(position) if isinstance(position, list) else position)
