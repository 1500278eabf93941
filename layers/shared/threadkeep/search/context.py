"""Fill the budget with what was found, and write it out."""

import re
from bisect import insort
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from threadkeep.api.answers import Item, ProfileEntry
from threadkeep.domain.limits import SHORT_ANSWER_CHARS
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, LinkedMemory
from threadkeep.search.found import Found
from threadkeep.search.ranking import Scored
from threadkeep.search.timeline import Placed
from threadkeep.search.vocabulary import MONTHS, WEEKDAYS
from threadkeep.search.words import terms
from threadkeep.text.cleaning import inert, size

MAX_NOTES = 5
_DAY_HEADING_BYTES = len("[2000-01-01]\n")
_GAP = "…"
_GAP_LINE_BYTES = size(_GAP) + 1
# How many characters of a passage its memories may leave unquoted, and still be shown in its stead.
_A_CLAUSE = 15
_A_SENTENCE = 80
_FEW_TERMS = 2
_NAME_OR_NUMBER = re.compile(r"(?<=[a-z,] )[A-Z][a-z]\w+|\b\d{2,}\b")


def memory_line(text: str, author: str | None, day: date, labels: Mapping[str, str]) -> str:
    """One line, with the author and the day when it was last said."""
    return f"[{day}] {inert(labels.get(author, author))}: {inert(text)}" if author else f"[{day}] {inert(text)}"


@dataclass(frozen=True)
class Overflow:
    """Which memories would be shown in any case if there were room. They need not be related to the query."""

    pins: bool = False
    notes: bool = False


class Taken(NamedTuple):
    """A memory or a message that is recalled, with as much of its text as is shown."""

    best: Scored | Placed
    text: str
    outdated: bool


@dataclass(frozen=True)
class Selection:
    """What is recalled, and its text for a prompt."""

    taken: list[Taken]
    text: str = ""

    @cached_property
    def items(self) -> list[Item]:
        """Best first. Made on demand, as a prompt needs none."""
        best_first = sorted(self.taken, key=lambda taken: taken.best.score, reverse=True)
        return [best.item(text=text, outdated=outdated) for best, text, outdated in best_first]


@dataclass(slots=True)
class _Message:
    """The passages that were taken of one message."""

    best: Scored
    outdated: bool
    day: date
    label: str
    passages: list[Candidate]
    text: str
    line: str  # The text as a prompt may hold it.


class Budget:
    """Is offered the candidates, best first, and takes each that fits and says something new.

    `shown` stands before the selection, and costs nothing here. `passages` holds, by position, those that may be taken
    along with a neighbour.
    """

    def __init__(
        self,
        found: Found,
        ranked: Sequence[Scored],
        shown: Sequence[ProfileEntry],
        overflow: Overflow,
        passages: Mapping[int, Scored],
    ) -> None:
        self._found = found
        self._zone = found.query.zone
        self._room = 1  # The last line needs no line break.
        self._room_for_pins = 0
        self._waiting_pins: list[Scored] = []
        self._shown = {entry.id: entry for entry in shown}
        self._overflow = overflow
        self._taken: dict[str, Taken] = {}  # The memories.
        self._memory_lines: dict[str, tuple[float, str]] = {}  # With the time by which each is ordered.
        self._told: set[str] = set()  # By the timeline.
        self._passages = passages
        self._positions: dict[int, date] = {}
        self._messages: dict[tuple[int, str, str], _Message] = {}
        self._days: set[date] = set()
        self._said: set[tuple[date, str, str]] = set()
        self._source_is_shown: set[str] = set()
        self._notes = 0
        self._more_notes: set[str] = set()
        self._ranked = ranked
        self._memories = {scored.candidate.id: scored for scored in self._ranked if scored.candidate.is_memory}

    def take_timeline(self, timeline: Sequence[Placed], room: int) -> int:
        """Takes the first entries that fit `room`, and returns their bytes."""
        spent = 0
        for placed in timeline:
            memory = placed.candidate
            if memory.id not in self._shown:
                line = self._line(memory)
                if spent + size(line) + 1 > room:
                    break
                self._taken[memory.id] = Taken(placed, memory.text, memory.expired)
                self._memory_lines[memory.id] = memory.said_at, line
                spent += size(line) + 1
            self._told.add(memory.id)
        return spent

    def fill(self, room: int) -> Selection:
        """Takes the best of the ranked that fit `room`, and writes out all that was taken."""
        self._room += room
        self._room_for_pins = room // 2
        for scored in self._ranked:
            if scored.candidate.is_memory:
                self._offer_memory(scored)
            elif len(scored.candidate.text) < self._room:
                self._offer_exchange(scored)
        self._room_for_pins = self._room
        for scored in self._waiting_pins.copy():
            self._offer_memory(scored)
        return self._selection()

    def _selection(self) -> Selection:
        """Writes out what was taken, in the order in which it was said: memories, then messages under their day."""
        lines = [line for _, line in sorted(self._memory_lines.values(), key=itemgetter(0))]
        before = None
        for message in _in_order_said(self._messages.values()):
            if before is None or before.day != message.day:
                lines.append(f"[{message.day}]")
            elif self._positions.get(message.passages[0].position - 1) != message.day:
                lines.append(_GAP)
            lines.append(f"{message.label}: {message.line}")
            before = message
        if self._more_notes and self._spend(len(more := f"({len(self._more_notes)} more notes match.)") + 1):
            lines.append(more)
        messages = [Taken(message.best, message.text, message.outdated) for message in self._messages.values()]
        return Selection([*self._taken.values(), *messages], "\n".join(lines))

    def _line(self, memory: Candidate) -> str:
        line = memory_line(memory.text, memory.author, self._day(memory), self._found.query.labels)
        return f"{line} (outdated)" if memory.expired else line

    def _day(self, candidate: Candidate) -> date:
        return datetime.fromtimestamp(candidate.said_at, self._zone).date()

    def _offer_memory(self, scored: Scored) -> None:
        memory = scored.candidate
        is_pin, is_shown = memory.position in self._found.pinned, memory.id in self._shown
        if (is_pin and is_shown) or memory.id in self._taken or memory.id in self._source_is_shown:
            return
        is_capped = memory.traits & traits.NOTE > 0 and not is_pin and (is_shown or not self._overflow.notes)
        is_by_subject = memory.author_word and self._found.query.asks_for_words_of(memory.author)
        if is_capped and not (is_by_subject or self._found.is_related(memory)):
            return
        if is_capped and self._notes == MAX_NOTES and not self._found.query.demand.wide:
            self._more_notes.update({memory.id} - self._shown.keys())
            return
        if is_pin and not (self._overflow.pins or self._is_asked_about(memory)):
            return
        line = self._line(memory)
        if (cost := size(line) + 1) > self._room:
            return
        if is_pin and cost > self._room_for_pins:
            self._waiting_pins.append(scored)  # For what room the rest leaves.
            return
        self._taken[memory.id] = Taken(scored, memory.text, memory.expired)
        self._notes += is_capped
        if not is_shown:
            self._memory_lines[memory.id] = memory.said_at, line
            self._room -= cost
            self._room_for_pins -= cost * is_pin

    def _is_asked_about(self, memory: Candidate) -> bool:
        return memory.hits & self._found.query.keywords > 0 or self._found.is_related(memory, leeway=1)

    def _offer_exchange(self, scored: Scored) -> None:
        """A short answer and the bot's words before it mean little without each other."""
        self._offer_message(scored)
        passage = scored.candidate
        is_bots = passage.traits & traits.BY_ASSISTANT
        other = self._passages.get(passage.position + (1 if is_bots else -1))
        if other and passage.position in self._positions:
            question, answer = (passage, other.candidate) if is_bots else (other.candidate, passage)
            if _is_short_answer(answer, question):
                self._offer_message(other)

    def _offer_message(self, scored: Scored) -> None:
        passage = scored.candidate
        position = passage.position
        linked = self._found.linked_memories.get(position)
        if position in self._positions:
            return
        if linked and (all(memory.id in self._told for memory in linked) or self._stands_for(passage, linked)):
            return
        day = self._day(passage)
        outdated_label = _outdated_label(linked) if linked else ""
        label = _speaker(passage, self._found.query.labels) + outdated_label
        if (said := (day, label, passage.text)) in self._said:
            return
        # Passages of one message share a line, unless only some are outdated.
        key = (passage.thread_id, label, passage.id)
        message = self._messages.get(key)
        line = inert(text := _joined([passage]))
        cost = size(line) + (1 if message else size(label) + 3)
        if day not in self._days:
            cost += _DAY_HEADING_BYTES
        elif day not in (self._positions.get(position - 1), self._positions.get(position + 1)):
            cost += _GAP_LINE_BYTES
        if not self._spend(cost):
            return
        if message:
            insort(message.passages, passage)
            message.text = _joined(message.passages)
            message.line = inert(message.text)
        else:
            self._messages[key] = _Message(scored, bool(outdated_label), day, label, [passage], text, line)
        self._days.add(day)
        self._positions[position] = day
        self._said.add(said)
        if linked:
            self._source_is_shown.update(memory.id for memory in linked)

    def _stands_for(self, passage: Candidate, linked: list[LinkedMemory]) -> bool:
        """Whether memories say what the passage says about the query. They are shown instead, being shorter."""
        known = [memory for memory in linked if memory.id in self._shown or memory.id in self._memories]
        unmatched = passage.hits & self._found.query.keywords
        for memory in known:
            unmatched &= ~(memory.hits or 0)
        unquoted = len(passage.text) - sum(memory.quoted or len(passage.text) for memory in known)
        if not known or unquoted > (_A_CLAUSE if unmatched else _A_SENTENCE) or unmatched & self._found.rare_codes:
            return False
        texts = [(self._shown.get(memory.id) or self._memories[memory.id].candidate).text for memory in known]
        if (named := _names_and_numbers(passage.text)) and named - terms(" ".join(texts)).keys():
            return False
        for memory in known:
            if memory.id in self._memories:
                self._offer_memory(self._memories[memory.id])
        return any(memory.id in self._shown or memory.id in self._memory_lines for memory in known)

    def _spend(self, cost: int) -> bool:
        if fits := cost <= self._room:
            self._room -= cost
        return fits


def _in_order_said(messages: Collection[_Message]) -> list[_Message]:
    """By day, with each of a day's conversations in one piece."""
    conversations: dict[tuple[date, int], list[_Message]] = {}
    for message in sorted(messages, key=lambda message: message.passages[0].position):
        conversations.setdefault((message.day, message.passages[0].thread_id), []).append(message)
    ordered = sorted(conversations.values(), key=lambda said: min([message.passages[0].said_at for message in said]))
    return [message for conversation in ordered for message in conversation]


def _is_short_answer(answer: Candidate, question: Candidate) -> bool:
    return (
        len(answer.text) <= SHORT_ANSWER_CHARS
        and not answer.traits & traits.BY_ASSISTANT
        and question.traits & traits.BY_ASSISTANT > 0
        and (question.traits & traits.ASKS > 0 or len(terms(answer.text)) <= _FEW_TERMS)
    )


def _names_and_numbers(text: str) -> set[str]:
    """The terms of its names and numbers, which a fact may have left out. Days turn into dates, so they are not."""
    named = terms(" ".join(_NAME_OR_NUMBER.findall(text)))
    return {term for term, word in named.items() if word not in WEEKDAYS and word not in MONTHS}


def _speaker(passage: Candidate, labels: Mapping[str, str]) -> str:
    author = inert(labels.get(passage.author, passage.author)) if passage.author else ""
    if passage.traits & traits.BY_ASSISTANT:
        return f"{author} (assistant)" if author else "assistant"
    # No name can make a user's words pass for the assistant's.
    return f"{author} (user)" if "assistant" in author.lower() else author or "user"


def _outdated_label(linked: Collection[LinkedMemory]) -> str:
    outdated = sum(memory.outdated for memory in linked)
    return "" if not outdated else " (outdated)" if outdated == len(linked) else " (partly outdated)"


def _joined(passages: list[Candidate]) -> str:
    """Parts of one message, with a mark wherever some of it is left out."""
    text, next_position = "", 0
    for passage in passages:
        if passage.traits & traits.CONTINUES and passage.position != next_position:
            text += _GAP
        text, next_position = text + passage.text, passage.position + 1
    return text + _GAP if passages[-1].traits & traits.BREAKS_OFF else text
