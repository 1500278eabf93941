"""Fill the budget with what was found, and write it out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from threadkeep.schemas import Item, Json, ProfileEntry
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, Drawn, Found
from threadkeep.search.query import Query
from threadkeep.search.ranking import Scored, rank
from threadkeep.text.cleaning import inert, size

MAX_NOTES = 5
_DAY_HEADING_BYTES = len("[2000-01-01]\n")
_GAP = "…"


def memory_line(memory: ProfileEntry | Item, zone: ZoneInfo) -> str:
    """One line, with the date and the author."""
    author = f" {inert(memory.author)}:" if memory.author else ""
    return f"[{memory.created_at.astimezone(zone):%Y-%m-%d}]{author} {inert(memory.text)}"


@dataclass(frozen=True)
class Selection:
    items: list[Item]
    zone: ZoneInfo
    memory_lines: dict[str, str] = field(default_factory=dict)
    message_lines: str = ""

    def render(self, *, without: Collection[str] = ()) -> str:
        """`without` holds the ids of memories that the reader has already been shown."""
        memories = [line for memory_id, line in self.memory_lines.items() if memory_id not in without]
        return "\n".join(filter(None, [*memories, self.message_lines]))


def select(query: Query, found: Json, max_bytes: int, *, shown: Collection[str]) -> Selection:
    """The best that fits `max_bytes` when rendered. `shown` holds the ids of pinned memories that stand before it."""
    budget = _Budget(Found(query, found), max_bytes, shown)
    if not query.small_talk:
        for scored in rank(budget.found):
            budget.offer(scored)
    return budget.selection()


@dataclass
class _Message:
    item: Item
    day: date
    label: str
    passages: list[Candidate]


class _Budget:
    def __init__(self, found: Found, room: int, pinned: Collection[str]) -> None:
        self.found = found
        self._zone = found.query.zone
        self._room = room + 1  # The last line needs no line break.
        self._pinned = pinned
        self._items: list[Item] = []
        self._memory_lines: dict[str, str] = {}
        self._messages: dict[tuple[int, str], _Message] = {}
        self._days: set[date] = set()
        self._said: set[tuple[date, str, str]] = set()
        self._told_by_source: set[str] = set()
        self._notes = 0

    def offer(self, scored: Scored) -> None:
        candidate = scored.candidate
        if len(candidate.text) >= self._room:
            return
        if candidate.spot < 0:
            self._offer_memory(scored)
        else:
            self._offer_message(scored)

    def selection(self) -> Selection:
        """Messages stand under their day, in the order in which they were said."""
        lines = []
        in_order = sorted(self._messages.values(), key=lambda m: (m.day, m.passages[0].said_at, m.passages[0].spot))
        for day, messages in groupby(in_order, key=lambda message: message.day):
            lines.append(f"[{day}]")
            for message in messages:
                message.item.text = _joined(sorted(message.passages))
                lines.append(f"{message.label}: {inert(message.item.text)}")
        return Selection(self._items, self._zone, self._memory_lines, "\n".join(lines))

    def _offer_memory(self, scored: Scored) -> None:
        memory = scored.candidate
        is_note = memory.traits & traits.NOTE > 0
        if memory.id in self._pinned or memory.id in self._told_by_source:
            return
        if is_note and (self._notes == MAX_NOTES or not self.found.is_related(memory)):
            return
        item = scored.item(outdated=memory.lapsed)
        line = memory_line(item, self._zone) + " (outdated)" * memory.lapsed
        if self._spend(size(line) + 1):
            self._items.append(item)
            self._memory_lines[memory.id] = line
            self._notes += is_note

    def _offer_message(self, scored: Scored) -> None:
        passage = scored.candidate
        drawn = self.found.drawn.get(passage.spot, ())
        if drawn and self._adds_nothing(passage, drawn):
            return
        day = datetime.fromtimestamp(passage.said_at, UTC).astimezone(self._zone).date()
        label = _speaker(passage) + _currency(drawn)
        if (day, label, passage.text) in self._said:
            return
        # Passages of one message share a line, unless only some are outdated.
        key = (passage.spot >> 24, f"{label} {passage.id}")
        cost = size(inert(_joined([passage]))) + (1 if key in self._messages else size(label) + 3)
        if not self._spend(cost + _DAY_HEADING_BYTES * (day not in self._days)):
            return
        if key not in self._messages:
            self._items.append(scored.item(outdated=any(memory.outdated for memory in drawn)))
            self._messages[key] = _Message(self._items[-1], day, label, [])
        self._messages[key].passages.append(passage)
        self._days.add(day)
        self._said.add((day, label, passage.text))
        self._told_by_source.update(memory.id for memory in drawn)

    def _adds_nothing(self, passage: Candidate, drawn: Iterable[Drawn]) -> bool:
        """Whether memories that already stand in the context say what the passage says about the query."""
        standing = [memory for memory in drawn if memory.id in self._pinned or memory.id in self._memory_lines]
        unmatched = passage.hits & self.found.query.telling
        for memory in standing:
            unmatched &= ~(memory.hits or 0)
        much_longer = len(passage.text) > 100 + 2 * sum(memory.length for memory in standing)
        return bool(standing) and not (unmatched & self.found.rare_codes or (unmatched and much_longer))

    def _spend(self, cost: int) -> bool:
        if fits := cost <= self._room:
            self._room -= cost
        return fits


def _speaker(passage: Candidate) -> str:
    author = inert(passage.author or "")
    if passage.traits & traits.BY_ASSISTANT:
        return f"{author} (assistant)" if author else "assistant"
    # No name can make a user's words pass for the assistant's.
    return f"{author} (user)" if "assistant" in author.lower() else author or "user"


def _currency(drawn: Collection[Drawn]) -> str:
    outdated = sum(memory.outdated for memory in drawn)
    return "" if not outdated else " (outdated)" if outdated == len(drawn) else " (partly outdated)"


def _joined(passages: list[Candidate]) -> str:
    """Parts of one message, with a mark wherever some of it is left out."""
    text, next_spot = "", 0
    for passage in passages:
        if passage.traits & traits.CONTINUES and passage.spot != next_spot:
            text += _GAP
        text, next_spot = text + passage.text, passage.spot + 1
    return text + _GAP if passages[-1].traits & traits.BREAKS_OFF else text
