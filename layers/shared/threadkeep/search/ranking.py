"""Scores candidates: a weighted sum of signals, the same for every kind of conversation and every embedding model."""

from collections.abc import Iterator
from datetime import UTC, datetime
from math import log
from operator import mul
from typing import NamedTuple

from threadkeep.api.answers import Item
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate
from threadkeep.search.found import Found
from threadkeep.search.query import Query
from threadkeep.search.weights import WEIGHTS, Signals

NEARBY = 4  # Passages on either side that count as its surroundings.
_DAY = 86_400
_AS_THE_BEST = 1.5  # In standard deviations of likeness.


class Scored(NamedTuple):
    """A candidate with its score and the signals behind it."""

    score: float
    signals: tuple[float, ...]  # In the order of Signals; plain tuples are quicker to make.
    candidate: Candidate

    def item(self, *, outdated: bool = False) -> Item:
        """The candidate as an answer lists it, with what each signal added to its score."""
        candidate = self.candidate
        parts = zip(Signals._fields, map(mul, self.signals, WEIGHTS), strict=True)
        signals = {name: part * 100 // 1 / 100 for name, part in parts if part}
        if outdated:
            signals["outdated"] = 0
        return Item(
            id=candidate.id,
            kind="message" if not candidate.is_memory else "note" if candidate.traits & traits.NOTE else "fact",
            type=traits.memory_type(candidate.traits),
            text=candidate.text,
            created_at=datetime.fromtimestamp(candidate.said_at, UTC),
            score=round(self.score, 2),
            author=candidate.author,
            signals=signals,
        )


def rank(found: Found, weights: Signals = WEIGHTS) -> list[Scored]:
    """Scores the candidates and sorts them: best first, and of equals the newest."""
    scored = [Scored(sum(map(mul, signals, weights)), signals, candidate) for candidate, signals in signals_of(found)]
    scored.sort(key=_sort_key, reverse=True)
    # Each further passage of a message is worth less than the one before.
    seen: dict[tuple[int, str], int] = {}
    for n, (score, signals, candidate) in enumerate(scored):
        message = candidate.thread_id, candidate.id
        seen[message] = before = seen.get(message, -1) + 1
        if before:
            scored[n] = Scored(score + before * weights.same_message, (*signals[:-1], before), candidate)
    return sorted(scored, key=_sort_key, reverse=True)


def rank_by_own_text(found: Found) -> list[Scored]:
    """Ranks by meaning, words and codes alone, and not by who said a text or what stands around it."""
    scored = [
        Scored(signals[0] + 3 * signals[1] + 30 * signals[2], (*signals[:3], *[0] * (len(signals) - 3)), candidate)
        for candidate, signals in signals_of(found)
    ]
    return sorted(scored, key=_sort_key, reverse=True)


def by_words(candidate: Candidate, words: float) -> Scored:
    """Scores a text of which nothing is known but the words that it shares with the query."""
    signals = Signals._make([0.0] * len(WEIGHTS))._replace(words=words)
    return Scored(words * WEIGHTS.words, signals, candidate)


def _sort_key(scored: Scored) -> tuple[float, float]:
    return scored.score, scored.candidate.said_at


def signals_of(found: Found) -> Iterator[tuple[Candidate, tuple[float, ...]]]:
    """Each candidate with its values, in the order of `Signals`."""
    query, worth, codes = found.query, found.worth, found.rare_codes
    about_assistant, ordered = query.about_assistant, found.candidates
    keywords = query.keywords & ~found.name_terms
    meanings = [found.meaning(candidate) for candidate in ordered]
    words = [worth(candidate.hits) for candidate in ordered]
    completes = [keywords > 0 and candidate.hits & keywords == keywords for candidate in ordered]
    likeness = _standardised([candidate.similarity_to_best for candidate in ordered])
    if any(likeness):
        # With every keyword it is one of the best, even if the rest of a long passage gives it another vector.
        likeness = [max(like, _AS_THE_BEST) if full else like for like, full in zip(likeness, completes, strict=True)]

    # A memory has no neighbours: it is its own surroundings.
    near_hits = [candidate.hits for candidate in ordered]
    lead_hits = near_hits.copy()
    near_meanings = meanings.copy()
    near_likeness = likeness.copy()
    for n, candidate in enumerate(ordered):
        before = n - 1
        while (
            before >= 0
            and (other := ordered[before]).position > 0
            and (gap := candidate.position - other.position) <= NEARBY
        ):
            near_hits[n] |= other.hits
            near_hits[before] |= candidate.hits
            if meanings[before] > near_meanings[n]:
                near_meanings[n] = meanings[before]
            if meanings[n] > near_meanings[before]:
                near_meanings[before] = meanings[n]
            if likeness[before] > near_likeness[n]:
                near_likeness[n] = likeness[before]
            if likeness[n] > near_likeness[before]:
                near_likeness[before] = likeness[n]
            if gap <= 2:
                lead_hits[n] |= other.hits
            before -= 1

    for n, candidate in enumerate(ordered):
        has, previous = candidate.traits, ordered[n - 1]
        answers = (
            previous.position == candidate.position - 1 > 0
            and previous.traits & traits.ASKS
            and not has & traits.CONTINUES
        )
        size = log(len(candidate.text) + 12)
        complete = completes[n]
        own_words = not has & traits.BY_ASSISTANT
        yield candidate, (
            meanings[n],
            words[n],
            (candidate.hits & codes).bit_count(),
            complete,
            likeness[n],
            worth(lead_hits[n]),
            worth(near_hits[n]),
            near_meanings[n],
            near_likeness[n],
            words[n - 1] if answers else 0,
            (found.subject_terms << 1) >> candidate.author_word & 1,
            candidate.author_word > 0,
            *(_timeliness(candidate, query, 1 if keywords else 3) if query.periods else (0, 0)),
            has & query.seeks > 0,
            own_words and has & traits.ABOUT_SELF,
            has & traits.ABOUT_LISTENER > 0 and not about_assistant,
            own_words and has & traits.PREFERENCE > 0,
            own_words and has & traits.INSTRUCTS > 0,
            has & traits.TELLS_WHEN > 0,
            has & traits.ASKS > 0,
            not own_words and not about_assistant,
            has & traits.CONTINUES > 0 and not (about_assistant or (complete and own_words)),
            size - 5 if size > 5 else 0,
            5 - size if size < 5 else 0,
            candidate.position < 0,
            0,
        )  # fmt: skip


def _standardised(values: list[int | None]) -> list[float]:
    """Each value in standard deviations from their mean. All 0 if there are too few to tell."""
    known = [value for value in values if value is not None]
    if len(known) < 10:
        return [0.0] * len(values)
    mean = sum(known) / len(known)
    deviation = (sum(map(mul, known, known)) / len(known) - mean * mean + 1) ** 0.5
    return [0.0 if value is None else (value - mean) / deviation for value in values]


def _timeliness(candidate: Candidate, query: Query, stress: float) -> tuple[float, float]:
    """The signals `in_named_time` and `soon_after_named_time`.

    People tell of a day on that day or in the days after it, as "yesterday" or "last week".
    `stress` is greater when the query gives nothing but the time to go by.
    """
    after = 0.0
    for n, (start, end) in enumerate(query.periods):
        likelihood = stress * (0.7 if n else 1)
        if start <= candidate.said_at < end:
            return likelihood, 0.0
        if candidate.traits & traits.TELLS_WHEN and 0 <= (late := candidate.said_at - end) < 8 * _DAY:
            after = max(after, likelihood if late < 2 * _DAY else likelihood / 2)
    return 0.0, after
