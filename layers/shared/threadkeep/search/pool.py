"""Choose which of a scope's texts a model is asked about, when it cannot be shown them all."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from threadkeep.api.answers import MemoryType
from threadkeep.search.holders import MEMORY_KINDS


class Entry(NamedTuple):
    """A memory or a passage of a message, measured against what has been found so far. The SQL sends this order."""

    seq: int
    start: int
    id: str
    kind: Literal["user", "assistant", "fact", "note"]
    type: MemoryType | None
    author: str | None
    said_at: float
    text: str
    unquoted: float  # The share of its message that no memory rests on.
    words: float  # How much it has of the rare words of the request, and of what was found.
    likeness: float | None  # In meaning, to what was found.
    is_beside: bool  # It was said just before or after something that was found.
    search_rank: int | None  # In the search for the request.
    author_name: str | None = None

    @property
    def is_memory(self) -> bool:
        return self.kind in MEMORY_KINDS

    @property
    def key(self) -> tuple[int, int]:
        return self.seq, self.start


class _Order(NamedTuple):
    """Entries from the likeliest on, by one measure, and that measure's share of the room."""

    share: float
    entries: list[Entry]


def choose(pool: Sequence[Entry], room: int, size: Callable[[Entry], int], *, has_found: bool) -> list[Entry]:
    """The likeliest entries that fit the room. Each measure gets a share, since each finds what the others miss."""
    searched = sorted((entry for entry in pool if entry.search_rank), key=lambda entry: entry.search_rank or 0)
    by_words = sorted((entry for entry in pool if entry.words), key=lambda entry: -entry.words)
    by_meaning = sorted((entry for entry in pool if entry.likeness), key=lambda entry: -(entry.likeness or 0))
    # Memories are short, and lead to their sources and answers. Next comes what users said that no memory tells.
    unmeasured = sorted(
        pool, key=lambda entry: (not entry.is_memory, entry.kind == "assistant", -round(entry.unquoted, 1))
    )
    if has_found:
        beside = [entry for entry in unmeasured if entry.is_beside]
        own = [entry for entry in by_meaning if entry.kind != "assistant"]
        orders = [_Order(4, by_words), _Order(2, by_meaning), _Order(1, own), _Order(1, beside), _Order(3, unmeasured)]
    else:
        memories = [entry for entry in searched if entry.is_memory]
        orders = [_Order(2, by_words), _Order(1, memories), _Order(1, searched), _Order(16, unmeasured)]
    turns: list[tuple[float, Entry]] = []
    for share, entries in orders:
        spent = 0
        for entry in entries:
            turns.append((spent / share, entry))
            spent += size(entry)
    chosen: dict[tuple[int, int], Entry] = {}
    for _, entry in sorted(turns, key=lambda turn: turn[0]):
        if entry.key not in chosen and size(entry) <= room:
            chosen[entry.key] = entry
            room -= size(entry)
    return list(chosen.values())
