"""Ask a model which texts tell of what someone wants forgotten, and search on from those that it picks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from threadkeep.domain.chat_model import ChatModel, ModelRequest
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import PICK_BYTES, PICK_CALLS
from threadkeep.domain.time_budgets import SHORTEST_MODEL_SECONDS, STORING_SECONDS
from threadkeep.errors import Unavailable
from threadkeep.prompts import pick
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure
from threadkeep.search.holders import Said
from threadkeep.search.passages import abridged
from threadkeep.search.pool import Entry, choose
from threadkeep.search.query import Query
from threadkeep.search.words import is_distinctive, term_id, terms
from threadkeep.services import Services
from threadkeep.text.clauses import clauses
from threadkeep.text.names import labels_of
from threadkeep.usecases.commands.holders import each_said

_SHARE_OF_A_CALL = 0.6  # Of the bytes that are left, unless it is the last or they hold all the rest.
_CLAUSES_OF_A_MESSAGE = 12
_READ_FOR_WORDS = 40
_ANSWER_BYTES = 1000
_HEADINGS = {"fact": pick.MEMORIES, "note": pick.MEMORIES, "user": pick.USERS_WORDS, "assistant": pick.BOTS_WORDS}


@dataclass
class Picks:
    """What the model made of a request to forget."""

    entries: list[Entry] = field(default_factory=list)  # One for each picked text that does not go with another.
    settled: set[tuple[bool, str]] = field(default_factory=set)  # What it judged: whether a memory, and the id.
    clauses: dict[str, list[int]] = field(default_factory=dict)  # This and the next are as in `Offer`.
    cleared: set[str] = field(default_factory=set)
    is_cut_short: bool = False


def ask_model(
    services: Services, conversation: Conversation, query: Query, searched: Sequence[int], seconds: float
) -> Picks | None:
    """None if there is no model, or no answer from it. `searched` are the search's positions, best first."""
    deadline = Deadline(seconds)
    with conversation.deadline.paused():  # A function that seldom needs the model loads its library only now.
        model = services.model
    return _Picking(services, model, conversation, query, searched, deadline).run() if model else None


@dataclass
class _Picking:
    """The calls of one request, which share its bytes and its time."""

    services: Services
    model: ChatModel
    conversation: Conversation
    query: Query
    searched: Sequence[int]
    deadline: Deadline

    def __post_init__(self) -> None:
        self.picks = Picks()
        self.labels: dict[str, str] = {}
        self.bytes_left = PICK_BYTES
        self.shown: set[tuple[int, int]] = set()
        self.pool: list[Entry] | None = None  # None until it is read, and again after each pick.
        self.sizes: dict[tuple[int, int], int] = {}  # The bytes of each entry's line.
        self.picked: dict[int, Entry] = {}
        self.going: set[int] = set()  # The picked memories and users' messages, with their sources and answers.
        self.memories: list[Said] = []
        self.answers: list[str] = []  # The bot has words of its own for the matter.
        self.messages: list[Said] = []  # The picked ones of users, where no picked memory says what the matter is.

    def run(self) -> Picks | None:
        try:
            for calls_left in range(PICK_CALLS, 0, -1):
                if not self._ask(is_last=calls_left == 1):
                    break
        except Unavailable as error:
            log_failure("pick what to forget", error)
            if not self.picked:
                return None
            self.picks.is_cut_short = True
        self.picks.cleared -= {entry.id for entry in self.picked.values()}
        alone = {message.seq for message in self.messages}
        entries = [e for e in self.picked.values() if e.is_memory or e.seq in alone or e.seq not in self.going]
        self.picks.entries = sorted(entries, key=lambda e: (not e.is_memory, e.kind == "assistant", -e.seq))
        return self.picks

    def _ask(self, *, is_last: bool) -> bool:
        """Makes one call. False if there was nothing left to ask."""
        if self.pool is None:
            self.pool = self._unfound()
        pool = [entry for entry in self.pool if entry.key not in self.shown]
        today = self.conversation.accepted_at.astimezone(self.query.zone).date()
        opening = pick.opening(self.query.text, today, [entry.text for entry in self.picked.values()])
        self.bytes_left -= pick.bytes_without_lines(opening)
        parts = self._clauses_to_ask()
        self.labels = labels_of({e.author: e.author_name for e in pool if e.author and e.author_name}) | self.labels
        sizes = self.sizes
        sizes |= {entry.key: self._line(entry).bytes for entry in pool if entry.key not in sizes}
        takes_all = is_last or sum(sizes[entry.key] for entry in pool) <= self.bytes_left
        room = self.bytes_left if takes_all else int(self.bytes_left * _SHARE_OF_A_CALL)
        chosen = choose(pool, room, lambda entry: sizes[entry.key], has_found=bool(self.picked))
        chosen.sort(key=lambda entry: (_HEADINGS[entry.kind], entry.key))
        if not (asked := [*map(self._line, chosen), *parts.values()]):
            return False
        self.bytes_left -= sum(sizes[entry.key] for entry in chosen)
        numbers = self._call(opening, asked)

        self.shown.update(entry.key for entry in chosen)
        # One passage does not speak for another of the same message that has the words.
        open_still = {entry.seq for entry in pool if entry.words and entry.key not in self.shown}
        judged = [entry for entry in chosen if entry.seq not in open_still]
        self.picks.settled.update((entry.is_memory, entry.id) for entry in judged)
        self.picks.cleared.update(entry.id for entry in judged if entry.kind == "assistant")
        for n, (message_id, place) in enumerate(parts, len(chosen)):
            self.picks.clauses.setdefault(message_id, []).extend([place] if n in numbers else [])
        if new := [entry for n, entry in enumerate(chosen) if n in numbers]:
            self.picked |= {entry.seq: entry for entry in reversed(new)}
            self.picks.settled.update((entry.is_memory, entry.id) for entry in new)
            self._read_what_goes()
            self.pool = None
        return True

    def _call(self, opening: str, lines: Sequence[pick.Line]) -> set[int]:
        if (seconds := self.deadline.left()) < SHORTEST_MODEL_SECONDS:
            raise Unavailable("No time is left to ask the model.")
        request = ModelRequest.for_extraction(pick.build_prompt(opening, lines), "pick", pick.SCHEMA)
        with self.conversation.deadline.paused():
            return pick.parse_answer(self.model.complete(request, seconds).complete_text(), len(lines))

    def _store_seconds(self) -> float:
        return self.conversation.deadline.left(keep=STORING_SECONDS)

    def _unfound(self) -> list[Entry]:
        """What has not been found yet, measured against the request and all that has been found."""
        weights: Counter[int] = Counter()
        quotes = [quote.text for memory in self.memories for quote in memory.quotes if quote.text]
        picked = [entry.text for entry in self.picked.values()]
        for weight, texts in (3, [self.query.text]), (2, picked), (1, quotes + self.answers):
            for text in texts:
                weights.update({term_id(t): weight for t, word in terms(text).items() if is_distinctive(t, word)})
        found = [*self.picked, *sorted(self.going - self.picked.keys())]
        pool = self.services.store.forgetting.forgetting_pool(
            self.conversation.scope, weights, found, self.searched, seconds=self._store_seconds()
        )
        gone = set(found)
        self.picks.settled.update((entry.is_memory, entry.id) for entry in pool if entry.seq in gone)
        return [entry for entry in pool if entry.seq not in gone]

    def _read_what_goes(self) -> None:
        read = self.services.store.forgetting.read_picked(
            self.conversation.scope,
            memory_ids=[entry.id for entry in self.picked.values() if entry.is_memory],
            message_ids=[entry.id for entry in self.picked.values() if entry.kind == "user"],
            command_id=None,
            seconds=self._store_seconds(),
        )
        self.going = read.going | {memory.seq for memory in read.memories}
        self.memories, self.messages = read.memories, read.unexplained
        said = each_said(self.services, self.conversation, sorted(read.going)[:_READ_FOR_WORDS])
        self.answers = [abridged(message.text, _ANSWER_BYTES) for message in said if message.kind == "assistant"]

    def _clauses_to_ask(self) -> dict[tuple[str, int], pick.Line]:
        """The clauses of picked messages that taught, or may teach, something else. Takes their bytes."""
        lines: dict[tuple[str, int], pick.Line] = {}  # By message and place.
        for message in self.messages:
            parts = [pick.Line(pick.CLAUSES, clause) for clause in clauses(message.text)]
            needed = sum(part.bytes for part in parts)
            is_open = (message.unextracted or message.quotes) and message.id not in self.picks.clauses
            if is_open and 1 < len(parts) <= _CLAUSES_OF_A_MESSAGE and needed <= self.bytes_left // 4:
                lines |= {(message.id, place): part for place, part in enumerate(parts)}
                self.bytes_left -= needed
        return lines

    def _line(self, entry: Entry) -> pick.Line:
        text, label = entry.text, self.labels.get(entry.author or "")
        if entry.author and (entry.kind == "user" or (label and label not in text)):
            text = f"{label or entry.author}: {text}"
        if self.query.periods:
            text += f" ({datetime.fromtimestamp(entry.said_at, self.query.zone):%Y-%m-%d})"
        return pick.Line(_HEADINGS[entry.kind], text)
