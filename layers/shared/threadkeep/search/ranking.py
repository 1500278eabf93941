"""Scores candidates: a weighted sum of signals, the same for every kind of conversation and every embedding model."""

from collections.abc import Iterator
from datetime import UTC, datetime
from math import log
from operator import mul
from typing import NamedTuple

from threadkeep.api.answers import Item
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, Found
from threadkeep.search.query import Query


class Signals(NamedTuple):
    """Meaning is counted in standard deviations within the scope, and words by their rarity in it."""

    meaning: float
    words: float
    exact_code: float
    all_words: float  # Holds every telling word of the query.
    like_the_best: float  # Resembles the three best matches.
    words_leading_up: float  # In this passage and the two before it.
    words_nearby: float
    meaning_nearby: float
    answers_words: float  # The passage before is a question that matches.
    words_that_day: float  # The best match of the thread on that day.
    meaning_that_day: float
    by_subject: float  # Its author is the first whom the query names.
    by_named_author: float
    in_named_time: float
    soon_after_named_time: float
    has_what_is_asked: float  # A time for "when", a name for "who", a number for "how many".
    about_self: float
    about_listener: float
    preference: float
    instruction: float
    tells_when: float
    asks: float
    by_assistant: float
    continues: float  # Not the first passage of its message.
    long: float
    short: float
    memory: float
    same_message: float  # How many passages of its message rank above it.


# From benchmarks/fit_ranking.py, except exact_code and memory, which are rules.
WEIGHTS = Signals(
    meaning=0.25,
    words=0.1,
    exact_code=30.0,
    all_words=1.5,
    like_the_best=0.45,
    words_leading_up=0.75,
    words_nearby=0.86,
    meaning_nearby=0.48,
    answers_words=0.63,
    words_that_day=0.47,
    meaning_that_day=0.16,
    by_subject=0.96,
    by_named_author=1.14,
    in_named_time=2.41,
    soon_after_named_time=0.5,
    has_what_is_asked=0.98,
    about_self=0.5,
    about_listener=-0.4,
    preference=0.23,
    instruction=1.0,
    tells_when=0.22,
    asks=-0.28,
    by_assistant=-2.19,
    continues=-1.2,
    long=-0.94,
    short=0.34,
    memory=1.5,
    same_message=-1.0,
)

NEARBY = 4
_DAY = 86_400


class Scored(NamedTuple):
    score: float
    signals: tuple[float, ...]  # In the order of Signals; plain tuples are quicker to make.
    candidate: Candidate

    def item(self, *, outdated: bool = False) -> Item:
        candidate = self.candidate
        parts = zip(Signals._fields, map(mul, self.signals, WEIGHTS), strict=True)
        signals = {name: part * 100 // 1 / 100 for name, part in parts if part}
        if outdated:
            signals["outdated"] = 0
        return Item(
            id=candidate.id,
            kind="message" if candidate.spot > 0 else "note" if candidate.traits & traits.NOTE else "fact",
            text=candidate.text,
            created_at=datetime.fromtimestamp(candidate.said_at, UTC),
            score=round(self.score, 2),
            author=candidate.author,
            signals=signals,
        )


def rank(found: Found) -> list[Scored]:
    """Best first; of equals, the newest."""
    scored = [Scored(sum(map(mul, signals, WEIGHTS)), signals, candidate) for candidate, signals in _signals(found)]
    scored.sort(key=_merit, reverse=True)
    # Each further passage of a message is worth less than the one before.
    seen: dict[tuple[int, str], int] = {}
    for n, (score, signals, candidate) in enumerate(scored):
        message = candidate.spot >> 24, candidate.id
        seen[message] = before = seen.get(message, -1) + 1
        if before:
            scored[n] = Scored(score + before * WEIGHTS.same_message, (*signals[:-1], before), candidate)
    return sorted(scored, key=_merit, reverse=True)


def own_merit(found: Found) -> list[Scored]:
    """Best first, by what a text says itself, and not by who said it or what stands around it."""
    scored = [
        Scored(signals[0] + 3 * signals[1] + 30 * signals[2], (*signals[:3], *[0] * (len(signals) - 3)), candidate)
        for candidate, signals in _signals(found)
    ]
    return sorted(scored, key=_merit, reverse=True)


def by_words(candidate: Candidate, words: float) -> Scored:
    """For a text of which nothing is known but the words that it shares with the query."""
    signals = Signals._make([0.0] * len(WEIGHTS))._replace(words=words)
    return Scored(words * WEIGHTS.words, signals, candidate)


def _merit(scored: Scored) -> tuple[float, float]:
    return scored.score, scored.candidate.said_at


def _signals(found: Found) -> Iterator[tuple[Candidate, tuple[float, ...]]]:
    query, worth, codes = found.query, found.worth, found.rare_codes
    ordered = found.candidates  # By spot, so that neighbours follow one another.
    telling = query.keywords & ~found.subject
    meanings = [found.meaning(candidate) for candidate in ordered]
    words = [worth(candidate.hits) for candidate in ordered]
    likeness = _standardised([candidate.echo for candidate in ordered])

    # A memory has no neighbours: it is its own surroundings.
    days = [(c.spot >> 24, c.said_at // _DAY) if c.spot > 0 else (c.spot, 0) for c in ordered]
    best_of_day: dict[tuple[int, float], tuple[float, float]] = {}
    near_hits = [candidate.hits for candidate in ordered]
    lead_hits = near_hits.copy()
    near_meanings = meanings.copy()
    for n, candidate in enumerate(ordered):
        best_words, best_meaning = best_of_day.get(days[n], (0.0, 0.0))
        best_of_day[days[n]] = max(best_words, words[n]), max(best_meaning, meanings[n])
        before = n - 1
        while before >= 0 and (other := ordered[before]).spot > 0 and (gap := candidate.spot - other.spot) <= NEARBY:
            near_hits[n] |= other.hits
            near_hits[before] |= candidate.hits
            if meanings[before] > near_meanings[n]:
                near_meanings[n] = meanings[before]
            if meanings[n] > near_meanings[before]:
                near_meanings[before] = meanings[n]
            if gap <= 2:
                lead_hits[n] |= other.hits
            before -= 1

    for n, candidate in enumerate(ordered):
        has, previous = candidate.traits, ordered[n - 1]
        answers = (
            previous.spot == candidate.spot - 1 > 0 and previous.traits & traits.ASKS and not has & traits.CONTINUES
        )
        size = log(len(candidate.text) + 12)
        complete = telling > 0 and candidate.hits & telling == telling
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
            words[n - 1] if answers else 0,
            *best_of_day[days[n]],
            found.subject > 0 and 2 * found.subject == 1 << candidate.named,
            candidate.named > 0,
            *(_timeliness(candidate, query, 1 if telling else 3) if query.periods else (0, 0)),
            has & query.seeks > 0,
            own_words and has & traits.ABOUT_SELF,
            has & traits.ABOUT_LISTENER > 0 and not query.about_assistant,
            own_words and has & traits.PREFERENCE > 0,
            own_words and has & traits.INSTRUCTS > 0,
            has & traits.TELLS_WHEN > 0,
            has & traits.ASKS > 0,
            not own_words and not query.about_assistant,
            has & traits.CONTINUES > 0 and not (query.about_assistant or (complete and own_words)),
            size - 5 if size > 5 else 0,
            5 - size if size < 5 else 0,
            candidate.spot < 0,
            0,
        )  # fmt: skip


def _standardised(values: list[int | None]) -> list[float]:
    known = [value for value in values if value is not None]
    if len(known) < 10:
        return [0.0] * len(values)
    mean = sum(known) / len(known)
    deviation = (sum(map(mul, known, known)) / len(known) - mean * mean + 1) ** 0.5
    return [0.0 if value is None else (value - mean) / deviation for value in values]


def _timeliness(candidate: Candidate, query: Query, stress: float) -> tuple[float, float]:
    """People tell of a day on that day or in the days after it, as "yesterday" or "last week".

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
