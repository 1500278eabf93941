"""Choose what to offer someone who wants to forget. They may answer "all", so what is unrelated stays off the list."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from math import ceil
from typing import Literal

from threadkeep.api.answers import Item
from threadkeep.domain.limits import LOOSE_MATCHES, SIMILARITY_SCALE
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, SearchAnswer
from threadkeep.search.found import Found
from threadkeep.search.holders import MEMORY_KINDS, Holder, Holders, Said, TermSearch, Wording
from threadkeep.search.passages import message_passages
from threadkeep.search.pool import Entry
from threadkeep.search.query import Query
from threadkeep.search.ranking import rank_by_own_text
from threadkeep.search.words import is_distinctive, term_id

# In the embedding model's deviations: how much nearer than a related note a close match is, and how far behind the
# best match by words a match by meaning may be.
_CLOSE = 2
_BEHIND_THE_BEST = 2


@dataclass(frozen=True)
class Match:
    """A memory or a message that a request to forget may mean."""

    id: str
    is_memory: bool
    by_assistant: bool
    has_all_words: bool
    found_by_words: bool
    means_the_same: bool
    found: Item | Holder  # A holder is what the search by meaning did not return. Its text has yet to be read.

    @property
    def key(self) -> tuple[bool, str]:
        return self.is_memory, self.id


class Closest:
    """The memories, then the messages, that a request may mean. A user's own come before the bot's."""

    def __init__(self, query: Query, answer: SearchAnswer, find: Callable[[TermSearch], Holders]) -> None:
        self._found = Found(query, answer)
        self._deviation = answer.model_deviation
        self._sought = set(sought_terms(query))
        self._fewest_shared = max(1, ceil(len(self._sought) / 3))  # Where nothing has the distinctive words.
        distinctive = list(set(distinctive_terms(query)))
        holders = self._listable(find, Wording(terms=distinctive, needed=len(distinctive)), limit=None)
        self._complete = {_key(holder) for holder in holders if self._sought <= set(holder.term_ids)}
        self._named = {_key(holder) for holder in holders if set(distinctive) <= set(holder.term_ids)}
        if not self._named and self._fewest_shared < len(self._sought):
            holders = self._listable(find, Wording(terms=list(self._sought), needed=self._fewest_shared), LOOSE_MATCHES)

        matches: dict[tuple[bool, str], Match] = {}
        scored = rank_by_own_text(self._found)
        self.positions = [one.candidate.position for one in scored]  # Of all that was searched out, best first.
        best = max((one.candidate.similarity or 0 for one in scored if _key(one.candidate) in self._named), default=0)
        for one in scored:
            if (key := _key(one.candidate)) not in matches and self._is_close(one.candidate, best):
                by_assistant = one.candidate.traits & traits.BY_ASSISTANT > 0
                is_near = self._is_near(one.candidate, -_CLOSE)
                is_complete, by_words = key in self._complete, key in self._named
                matches[key] = Match(key[1], key[0], by_assistant, is_complete, by_words, is_near, one.item())
        for holder in holders:
            if (key := _key(holder)) not in matches and self._holds_enough(key, len(holder.term_ids)):
                by_assistant = holder.kind == "assistant"
                matches[key] = Match(key[1], key[0], by_assistant, key in self._complete, True, False, holder)
        self.matches = sorted(matches.values(), key=lambda m: (not m.is_memory, m.by_assistant, not m.has_all_words))

    def match_of(self, entry: Entry) -> Match:
        """A text that a model picked."""
        item = Item(
            id=entry.id,
            kind=entry.kind if entry.kind in MEMORY_KINDS else "message",
            type=entry.type,
            text=entry.text,
            created_at=datetime.fromtimestamp(entry.said_at, UTC),
            score=1,
            author=entry.author,
        )
        has_all_words = (entry.is_memory, entry.id) in self._complete
        return Match(entry.id, entry.is_memory, entry.kind == "assistant", has_all_words, False, True, item)

    def item(self, said: Said) -> Item | None:
        """A holder as it is listed: the passage with most of the words. None if what may be shown of it has none."""
        text = said.unextracted or said.text
        best = max(message_passages(text), key=lambda passage: len(self._sought.intersection(passage.terms)))
        if not (score := len(self._sought.intersection(best.terms))):
            return None
        is_memory = said.kind in MEMORY_KINDS
        shown = text if is_memory else text[best.start : best.start + best.length]
        kind: Literal["fact", "note", "message"] = said.kind if said.kind in MEMORY_KINDS else "message"
        return Item(
            id=said.id,
            kind=kind,
            type=said.type,
            text=shown,
            created_at=said.created_at,
            score=score,
            author=said.author,
        )

    def _listable(self, find: Callable[[TermSearch], Holders], wording: Wording, limit: int | None) -> list[Holder]:
        holders = find(TermSearch(terms=list(self._sought), wordings=[wording], limit=limit)).found
        return [holder for holder in holders if holder.kind != "command" and (holder.waiting or not holder.hidden)]

    def _is_close(self, candidate: Candidate, best_similarity: int) -> bool:
        found = self._found
        shared = (candidate.hits & (found.query.keywords or -1)).bit_count()
        if self._holds_enough(_key(candidate), shared):
            return True
        if not self._named:
            return found.is_related(candidate, leeway=1)
        # Where words single something out, a loose likeness is not enough for the rest.
        behind = (best_similarity - (candidate.similarity or 0)) / SIMILARITY_SCALE
        return self._is_near(candidate, -1) and behind <= _BEHIND_THE_BEST * self._deviation

    def _is_near(self, candidate: Candidate, leeway: float) -> bool:
        """Whether it is related to the request by its meaning alone."""
        return self._found.is_related(candidate._replace(hits=0), leeway=leeway)

    def _holds_enough(self, key: tuple[bool, str], shared: int) -> bool:
        return key in self._named if self._named else shared >= self._fewest_shared


def sought_terms(query: Query) -> list[int]:
    """The ids of the query's keywords or, if it has none, of all its terms."""
    return [term_id(term) for n, term in enumerate(query.terms) if (query.keywords or -1) >> n & 1]


def distinctive_terms(query: Query) -> list[int]:
    """Those of `sought_terms` that name the matter itself: of "I live in Porto", only Porto."""
    distinctive = {term_id(term) for term, word in query.terms.items() if is_distinctive(term, word)}
    return [term for term in sought_terms(query) if term in distinctive] or sought_terms(query)


def _key(said: Holder | Candidate) -> tuple[bool, str]:
    """Whether it is a memory, and its id. The id alone is not enough: a caller may give a message a memory's id."""
    return said.kind in MEMORY_KINDS if isinstance(said, Holder) else said.is_memory, said.id
