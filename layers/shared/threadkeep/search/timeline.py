"""Order a scope's facts, events and plans for a question that many of them answer together."""

from collections.abc import Sequence
from datetime import UTC, datetime
from math import log1p
from typing import NamedTuple

from threadkeep.api.answers import Item
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, Entry
from threadkeep.search.found import Found

# In standard deviations of meaning.
_WORDS = 3.0
_NOVELTY = 2.0
_A_CHANGE = 1.0
_IN_NAMED_TIME = 5.0
_ON_THE_SUBJECT = 1.5
_AT_LEAST = 80
_FEW = 5  # A named time with fewer entries may have been misread.
_IN_THIS_THREAD = 3.0
_THROUGH_SOURCE = 0.85  # What a match of the message that it came from counts, where one of its own counts 1.
_THROUGH_VERSION = 0.9
_TRAITS = {"fact": traits.FACT, "event": traits.FACT | traits.EVENT, "plan": traits.FACT | traits.PLAN}


class Placed(NamedTuple):
    """An entry with its score and the parts of that score."""

    score: float
    signals: dict[str, float]
    candidate: Candidate

    def item(self, *, text: str, outdated: bool) -> Item:
        memory = self.candidate
        return Item(
            id=memory.id,
            kind="fact",
            type=traits.memory_type(memory.traits),
            text=text,
            created_at=datetime.fromtimestamp(memory.said_at, UTC),
            score=round(self.score, 2),
            author=memory.author,
            signals={name: round(part, 2) for name, part in self.signals.items() if part}
            | ({"outdated": 0} if outdated else {}),
        )


def order_timeline(found: Found, entries: Sequence[Entry]) -> list[Placed]:
    """The entries that bear on the query, best first.

    A value's versions rise together, and routine events sink below those that stand out.
    """
    query = found.query
    candidates = {entry.id: _candidate(entry) for entry in entries}
    own = {entry.id: _relevance(found, entry, candidates[entry.id]) for entry in entries}
    latest = _latest_versions(entries)
    best_version: dict[str, float] = {}
    for entry in entries:
        best_version[latest[entry.id]] = max(best_version.get(latest[entry.id], own[entry.id]), own[entry.id])
    changed = {latest[entry.id] for entry in entries if entry.successor}
    named = {latest[entry.id] for entry in entries if query.keywords and entry.hits & query.keywords == query.keywords}
    overview = query.demand.overview
    timely = {e.id for e in entries if query.is_in_named_time(e.dated) or query.is_in_named_time(e.first_said)}
    # With no subject to go by, or no vectors to judge it by, anything may matter.
    is_open = overview > 0.5 or query.beyond_the_model or all(entry.similarity is None for entry in entries)

    scored, bearing = [], set()
    for entry in entries:
        value = latest[entry.id]
        relevance = max(own[entry.id], _THROUGH_VERSION * best_version[value])
        if entry.id in timely or (query.keywords and relevance >= _ON_THE_SUBJECT) or value in named:
            bearing.add(entry.id)
        parts = {
            "on_the_subject": relevance * (1 - overview * 2 / 3),
            "stands_out": _NOVELTY * log1p(entry.novelty) * (0.3 + 0.7 * overview),
            "has_changed": _A_CHANGE * (value in changed),
            "in_this_thread": _IN_THIS_THREAD * overview * entry.in_thread,
            "in_named_time": _IN_NAMED_TIME * (entry.id in timely),
        }
        scored.append(Placed(sum(parts.values()), parts, candidates[entry.id]))
    scored.sort(key=lambda one: (one.score, one.candidate.said_at), reverse=True)
    if len(timely) >= _FEW:
        return [one for one in scored if one.candidate.id in bearing]
    # What is asked for is often worded unlike the question, so the best are kept in any case.
    at_least = _AT_LEAST if query.demand.counts else min(_AT_LEAST, len(scored) // 2)
    return [one for n, one in enumerate(scored) if is_open or n < at_least or one.candidate.id in bearing]


def _candidate(entry: Entry) -> Candidate:
    return Candidate(
        position=-1,
        id=entry.id,
        author=entry.author,
        said_at=entry.dated,
        text=entry.text,
        traits=_TRAITS[entry.type],
        author_word=0,
        hits=entry.hits,
        similarity=entry.similarity,
        similarity_to_best=None,
        expired=entry.outdated,
    )


def _relevance(found: Found, entry: Entry, own: Candidate) -> float:
    source = own._replace(hits=entry.source_hits, similarity=entry.source_similarity)
    own_merit, source_merit = (found.meaning(one) + _WORDS * found.worth(one.hits) for one in (own, source))
    return max(own_merit, _THROUGH_SOURCE * source_merit)


def _latest_versions(entries: Sequence[Entry]) -> dict[str, str]:
    """For each entry, the id of the last version of its value."""
    successors = {entry.id: entry.successor for entry in entries}
    latest: dict[str, str] = {}
    for start in successors:
        path = {start: None}
        at = start
        while at not in latest and (following := successors.get(at)) and following not in path:
            path[at := following] = None
        latest |= dict.fromkeys(path, latest.get(at, at))
    return latest
