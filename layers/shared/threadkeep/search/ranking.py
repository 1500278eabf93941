"""Scores candidates: a weighted sum of signals, the same for every kind of conversation and every embedding model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import repeat
from math import floor
from typing import NamedTuple

from threadkeep.api.answers import Item
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate
from threadkeep.search.found import Found
from threadkeep.search.signals import Columns, signals_of, signals_of_own_text
from threadkeep.search.weights import OWN_TEXT_WEIGHTS, WEIGHTS, Signals


class Scored(NamedTuple):
    """A candidate with its score, and what each signal added to that."""

    score: float
    candidate: Candidate
    signals: tuple[str, ...]
    parts: tuple[float, ...]

    def item(self, *, outdated: bool = False, text: str | None = None) -> Item:
        """The candidate as an answer lists it, with `text` in place of its own."""
        score, candidate, names, parts = self
        signals = {name: floor(part * 100.0) / 100 for name, part in zip(names, parts, strict=True) if part}
        if outdated:
            signals["outdated"] = 0
        memory_type = traits.memory_type(candidate.traits)
        return Item(
            id=candidate.id,
            kind="message" if memory_type is None else "note" if memory_type == "note" else "fact",
            type=memory_type,
            text=text or candidate.text,
            created_at=datetime.fromtimestamp(candidate.said_at, UTC),
            score=round(score, 2),
            author=candidate.author,
            signals=signals,
        )


def rank(found: Found, weights: Signals = WEIGHTS) -> list[Scored]:
    """Scores the candidates and sorts them: best first, and of equals the newest."""
    ranked = _weighed(found.candidates, signals_of(found), weights._asdict())
    if not any(candidate.traits & traits.CONTINUES for candidate in found.candidates):
        return ranked
    # Each further passage of a message is worth less than the one before.
    seen: Counter[tuple[int, str]] = Counter()
    for n, (score, candidate, signals, parts) in enumerate(ranked):
        message = candidate.thread_id, candidate.id
        if loss := seen.get(message, 0) * weights.same_message:
            ranked[n] = Scored(score + loss, candidate, (*signals, "same_message"), (*parts, loss))
        seen[message] += 1
    return sorted(ranked, key=_sort_key, reverse=True)


def rank_by_own_text(found: Found) -> list[Scored]:
    """Ranks by meaning, words and codes alone, and not by who said a text or what stands around it."""
    return _weighed(found.candidates, signals_of_own_text(found), OWN_TEXT_WEIGHTS)


def by_words(candidate: Candidate, words: float) -> Scored:
    """Scores a text of which nothing is known but the words that it shares with the query."""
    return _weighed([candidate], {"words": [words]}, WEIGHTS._asdict())[0]


def _weighed(candidates: Sequence[Candidate], columns: Columns, weights: Mapping[str, float]) -> list[Scored]:
    names = tuple(name for name, values in columns.items() if any(values)) or ("words",)
    parts = list(zip(*(_times(weights[name], columns[name]) for name in names), strict=True))
    return sorted(map(Scored, map(sum, parts), candidates, repeat(names), parts), key=_sort_key, reverse=True)


def _times(weight: float, values: Sequence[float]) -> list[float]:
    return [weight * value for value in values]


def _sort_key(scored: Scored) -> tuple[float, float]:
    return scored.score, scored.candidate.said_at
