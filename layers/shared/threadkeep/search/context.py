"""Fill the budget with what was found, and write it out."""

from collections.abc import Collection
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from threadkeep.schemas import Item, Json, ProfileEntry
from threadkeep.search.query import Query
from threadkeep.search.ranking import rank
from threadkeep.text.cleaning import inert, size


def memory_line(memory: ProfileEntry | Item, zone: ZoneInfo) -> str:
    """One line, with the date and the author."""
    author = f" {inert(memory.author)}:" if memory.author else ""
    return f"[{memory.created_at.astimezone(zone):%Y-%m-%d}]{author} {inert(memory.text)}"


@dataclass(frozen=True)
class Selection:
    items: list[Item]
    zone: ZoneInfo

    def render(self, *, without: Collection[str] = ()) -> str:
        """`without` holds the ids of memories that the reader has already been shown."""
        return "\n".join(memory_line(i, self.zone) for i in self.items if i.kind == "message" or i.id not in without)


def select(query: Query, found: Json, max_bytes: int, *, shown: Collection[str]) -> Selection:
    """The best that fits `max_bytes` when rendered. `shown` holds the ids of pinned memories that stand before it."""
    items = []
    for item in rank(query, found):
        if item.id not in shown and (cost := size(memory_line(item, query.zone)) + 1) <= max_bytes:
            items.append(item)
            max_bytes -= cost
    return Selection(items, query.zone)
