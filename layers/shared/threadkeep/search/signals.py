"""Measure the signals of a search's candidates. Each is a column, with one value for each candidate.

Python works through a column several times as fast as through one candidate after another.
"""

from collections.abc import Sequence
from math import log
from operator import mul

from threadkeep.search import traits
from threadkeep.search.candidates import Candidate
from threadkeep.search.found import Found
from threadkeep.search.query import Query

NEARBY = 4  # Passages on either side that count as its surroundings.
_LEADING_UP = 2
_DAY = 86_400
_AS_THE_BEST = 1.5  # In standard deviations of likeness.
_USUAL_SIZE = 5  # The logarithm of a length that is neither long nor short.

Columns = dict[str, Sequence[float]]
"""By their names in `Signals`. One that is 0 for every candidate may be missing."""


def signals_of(found: Found) -> Columns:
    """All signals but `same_message`, which depends on the ranking."""
    own = signals_of_own_text(found)
    keywords = found.query.keywords & ~found.name_terms
    has_all_words = [keywords > 0 and candidate.hits & keywords == keywords for candidate in found.candidates]
    likeness = _likeness_to_the_best(found.candidates, has_all_words)
    return {
        **own,
        "all_words": has_all_words,
        "like_the_best": likeness,
        **_surroundings(found, own["meaning"], own["words"], likeness),
        **_authors(found),
        **_times(found, stress=1 if keywords else 3),
        **_wording(found, has_all_words),
    }


def signals_of_own_text(found: Found) -> Columns:
    """Meaning, words and codes."""
    hits, codes = [candidate.hits for candidate in found.candidates], found.rare_codes
    return {
        "meaning": list(map(found.meaning, found.candidates)),
        "words": list(map(found.worth, hits)),
        **({"exact_code": [(terms & codes).bit_count() for terms in hits]} if codes else {}),
    }


def _likeness_to_the_best(candidates: Sequence[Candidate], has_all_words: Sequence[bool]) -> list[float]:
    """In standard deviations from the candidates' mean. All 0 if there are too few to tell."""
    values = [candidate.similarity_to_best for candidate in candidates]
    known = [value for value in values if value is not None]
    if len(known) < 10 or min(known) == max(known):
        return [0.0] * len(values)
    mean = sum(known) / len(known)
    deviation = (sum(map(mul, known, known)) / len(known) - mean * mean + 1) ** 0.5
    likeness = [0.0 if value is None else (value - mean) / deviation for value in values]
    # With every keyword it is one of the best, even if the rest of a long passage gives it another vector.
    return [max(like, _AS_THE_BEST) if has_all else like for like, has_all in zip(likeness, has_all_words, strict=True)]


def _surroundings(found: Found, meanings: Sequence[float], words: Sequence[float], likeness: list[float]) -> Columns:
    """The best of each passage and its neighbours. A memory has no neighbours: it is its own surroundings."""
    candidates = found.candidates
    positions = [candidate.position for candidate in candidates]
    hits = [candidate.hits for candidate in candidates]
    near_hits, leading_hits, near_meanings, near_likeness = hits.copy(), hits.copy(), list(meanings), likeness.copy()
    answered_words = [0.0] * len(candidates)
    for n, position in enumerate(positions):
        before = n - 1
        while before >= 0 and positions[before] > 0 and (gap := position - positions[before]) <= NEARBY:
            if meanings[before] > near_meanings[n]:
                near_meanings[n] = meanings[before]
            if meanings[n] > near_meanings[before]:
                near_meanings[before] = meanings[n]
            if likeness[before] > near_likeness[n]:
                near_likeness[n] = likeness[before]
            if likeness[n] > near_likeness[before]:
                near_likeness[before] = likeness[n]
            near_hits[before] |= hits[n]
            if earlier_hits := hits[before]:
                near_hits[n] |= earlier_hits
                if gap <= _LEADING_UP:
                    leading_hits[n] |= earlier_hits
                if gap == 1 and candidates[before].traits & traits.ASKS and not candidates[n].traits & traits.CONTINUES:
                    answered_words[n] = words[before]
            before -= 1
    return {
        "words_leading_up": list(map(found.worth, leading_hits)),
        "words_nearby": list(map(found.worth, near_hits)),
        "meaning_nearby": near_meanings,
        "like_the_best_nearby": near_likeness,
        "answers_words": answered_words,
    }


def _authors(found: Found) -> Columns:
    words, subjects = [candidate.author_word for candidate in found.candidates], found.subject_terms << 1
    if not any(words):
        return {}
    return {"by_subject": [subjects >> word & 1 for word in words], "by_named_author": [word > 0 for word in words]}


def _times(found: Found, stress: float) -> Columns:
    """`stress` is greater when the query gives nothing but the time to go by."""
    if not found.query.periods:
        return {}
    both = [_timeliness(candidate, found.query, stress) for candidate in found.candidates]
    return {"in_named_time": [within for within, _ in both], "soon_after_named_time": [after for _, after in both]}


def _timeliness(candidate: Candidate, query: Query, stress: float) -> tuple[float, float]:
    """How far it was said within a named time, and how far soon after one.

    People tell of a day on that day or in the days after it, as "yesterday" or "last week".
    """
    after = 0.0
    for n, (start, end) in enumerate(query.periods):
        likelihood = stress * (0.7 if n else 1)
        if start <= candidate.said_at < end:
            return likelihood, 0.0
        if candidate.traits & traits.TELLS_WHEN and 0 <= (late := candidate.said_at - end) < 8 * _DAY:
            after = max(after, likelihood if late < 2 * _DAY else likelihood / 2)
    return 0.0, after


def _wording(found: Found, has_all_words: Sequence[bool]) -> Columns:
    """What a passage is like, whatever it is about."""
    query = found.query
    every = [candidate.traits for candidate in found.candidates]
    users = [0 if has & traits.BY_ASSISTANT else has for has in every]
    sizes = [log(len(candidate.text) + 12) - _USUAL_SIZE for candidate in found.candidates]

    def with_trait(trait: int, among: list[int] = every) -> list[float]:
        return [1.0 if has & trait else 0.0 for has in among]

    columns: Columns = {
        "has_what_is_asked": with_trait(query.seeks),
        "about_self": with_trait(traits.ABOUT_SELF, users),
        "preference": with_trait(traits.PREFERENCE, users),
        "instruction": with_trait(traits.INSTRUCTS, users),
        "tells_when": with_trait(traits.TELLS_WHEN),
        "asks": with_trait(traits.ASKS),
        "long": [size if size > 0 else 0.0 for size in sizes],
        "short": [-size if size < 0 else 0.0 for size in sizes],
        "memory": with_trait(traits.NOTE | traits.FACT),
    }
    if not query.about_assistant:
        columns["about_listener"] = with_trait(traits.ABOUT_LISTENER)
        columns["by_assistant"] = with_trait(traits.BY_ASSISTANT)
        columns["continues"] = [
            has & traits.CONTINUES > 0 and not (has_all and own)
            for has, own, has_all in zip(every, users, has_all_words, strict=True)
        ]
    return columns
