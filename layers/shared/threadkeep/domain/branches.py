"""Work out which stored turns a client's conversation shows, and which it has left behind.

A stored question names the one that it followed, so a thread is a tree. The client's history is one path through it.
A turn that branches off that path was edited away. A turn that names none, such as the start of another conversation in
the same thread, branches off nothing.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class ThreadMessage(NamedTuple):
    """What is compared of a stored message."""

    seq: int
    id: str
    role: str
    author: str | None
    follows: str | None
    digest: str
    text: str | None  # All of a withdrawn message, and the start of a user's.
    withdrawn: bool
    forgotten: bool  # For good.
    is_data: bool


@dataclass(eq=False)
class StoredExchange:
    question: ThreadMessage
    answers: list[ThreadMessage] = field(default_factory=list)

    @property
    def has_words(self) -> bool:
        """Whether it is shown with an answer for a person."""
        return any(not answer.is_data and not answer.withdrawn for answer in self.answers)

    def answers_like(self, digest: str | None) -> list[ThreadMessage]:
        return [answer for answer in self.answers if answer.digest == digest]


class SeenExchange(NamedTuple):
    """A turn of the client's history."""

    asks: Callable[[ThreadMessage], bool]
    answer_digest: str | None = None  # None if the answer's text was not sent.


class Branch(NamedTuple):
    """Where a new message stands, and what has to change for the thread to show what the client does."""

    follows: str | None = None
    repeats: StoredExchange | None = None
    withdraw: Sequence[ThreadMessage] = ()
    restore: Sequence[ThreadMessage] = ()


def digest_of(text: str) -> str:
    """As `begin_attempt` hashes a message. Clients trim texts."""
    return hashlib.sha256(text.strip(" \t\r\n").encode()).hexdigest()


def as_exchanges(oldest_first: Sequence[ThreadMessage]) -> list[StoredExchange]:
    exchanges: list[StoredExchange] = []
    for message in oldest_first:
        if message.role == "user":
            exchanges.append(StoredExchange(message))
        elif exchanges:
            exchanges[-1].answers.append(message)
    return exchanges


def find_branch(
    stored: Sequence[StoredExchange], seen: Sequence[SeenExchange], text: str, author: str | None, *, wants_data: bool
) -> Branch:
    """Place a message that comes after `seen`. Nothing is withdrawn unless that history matches the thread."""
    ends = [at for at, exchange in enumerate(stored) if seen and _is_shown_as(exchange, seen[-1])]
    if not (path := _best_path(stored, seen, ends)):
        # A turn that names none would fit any history, and a client that drops its middle would seem to have edited it.
        last = max((stored[at] for at in ends), key=_preference, default=None)
        return Branch(last.question.id if last else None, restore=_coming_back(stored, seen, []))
    follows, asked = path[0][0].question.id, (digest_of(text), author)
    same = [e for e in stored if e.question.follows == follows and (e.question.digest, e.question.author) == asked]
    repeats = max(same, key=_preference, default=None)
    shown = [*([(repeats, None)] if repeats else []), *path]
    left = _left_behind(stored, [exchange for exchange, _ in shown], {e.question.id for e, _ in path}, author)
    withdraw = [message for exchange in left for message in (exchange.question, *exchange.answers)]
    restore: list[ThreadMessage] = []
    for exchange, digest in reversed(shown):
        restore.append(exchange.question)
        if chosen := _chosen_answer(exchange, digest):
            restore.append(chosen)
            withdraw += [answer for answer in exchange.answers if answer is not chosen]
    withdraw = [message for message in withdraw if not message.withdrawn and not message.forgotten]
    if wants_data and any(exchange.has_words for exchange in left):  # A check beside the conversation edits nothing.
        return Branch(repeats=repeats)
    others = [exchange for exchange in stored if exchange not in left]
    restore += _coming_back(others, seen[: -len(path)], [exchange for exchange, _ in shown])
    return Branch(follows, repeats, withdraw, [message for message in restore if message.withdrawn])


_Path = list[
    tuple[StoredExchange, str | None]
]  # Newest first, each with the digest of the answer that the client shows.


def _best_path(stored: Sequence[StoredExchange], seen: Sequence[SeenExchange], ends: Sequence[int]) -> _Path:
    """The stored turns that fit the history best. Where it can be read as going on, it is not read as an edit."""
    followed = {exchange.question.follows for exchange in stored}

    def fit(path: _Path) -> tuple[int, int, bool, bool, int]:
        last = path[0][0].question
        same_answers = sum(bool(exchange.answers_like(digest)) for exchange, digest in path)
        return len(path), same_answers, not last.withdrawn, last.id not in followed, last.seq

    paths = {end: _path_to(stored, end, seen) for end in ends}
    if paths.get(len(stored) - 1) == []:  # It ends as the thread does, with turns left out before that.
        return []
    return max(filter(None, paths.values()), key=fit, default=[])


def _is_shown_as(exchange: StoredExchange, seen: SeenExchange) -> bool:
    is_unknown = seen.answer_digest is None or not exchange.answers or exchange.question.forgotten
    return seen.asks(exchange.question) and (is_unknown or bool(exchange.answers_like(seen.answer_digest)))


def _path_to(stored: Sequence[StoredExchange], at: int, seen: Sequence[SeenExchange]) -> _Path:
    """The history as stored turns that end in this one, as far back as both go. Empty if they differ."""
    path = [(stored[at], seen[-1].answer_digest)]
    for earlier in reversed(seen[:-1]):
        named = [n for n in range(at) if stored[n].question.id == stored[at].question.follows]
        matching = [n for n in named or range(at) if earlier.asks(stored[n].question)]
        if not matching:
            return [] if named else path
        at = matching[-1]
        path.append((stored[at], earlier.answer_digest))
    return path


def _preference(exchange: StoredExchange) -> tuple[bool, int]:
    return not exchange.question.withdrawn, exchange.question.seq


def _left_behind(
    stored: Sequence[StoredExchange], shown: Sequence[StoredExchange], path_ids: set[str], author: str | None
) -> list[StoredExchange]:
    """This author's turns that branch off the path, and all that followed them."""
    left: dict[str | None, StoredExchange] = {}
    for exchange in stored:
        question = exchange.question
        branches_off = question.follows in path_ids and question.author == author
        if exchange not in shown and (branches_off or question.follows in left):
            left[question.id] = exchange
    return list(left.values())


def _coming_back(
    stored: Sequence[StoredExchange], unplaced: Sequence[SeenExchange], placed: Sequence[StoredExchange]
) -> list[ThreadMessage]:
    """The withdrawn turns that the client resends off the path, and those before a resent one that it has trimmed."""
    back: dict[StoredExchange, str | None] = {}
    for seen in unplaced:
        alike = [e for e in stored if seen.asks(e.question) and e.answers_like(seen.answer_digest)]
        if alike and (exchange := max(alike, key=_preference)).question.withdrawn:
            back[exchange] = seen.answer_digest
    before = {exchange.question.follows for exchange in [*placed, *back]}
    for exchange in reversed(stored):
        if exchange.question.withdrawn and exchange.question.id in before and exchange not in placed:
            back.setdefault(exchange, None)
            before.add(exchange.question.follows)
    messages = (m for e in stored if e in back for m in (e.question, _chosen_answer(e, back[e])))
    return [message for message in messages if message and message.withdrawn]


def _chosen_answer(exchange: StoredExchange, digest: str | None) -> ThreadMessage | None:
    """The answer that the client shows, if that can be told, or the last one of a turn that comes back."""
    candidates = exchange.answers_like(digest) or (exchange.answers if exchange.question.withdrawn else [])
    return max(candidates, key=lambda answer: (not answer.withdrawn, answer.seq), default=None)
