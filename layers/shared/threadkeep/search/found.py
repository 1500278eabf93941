"""Measure a search's candidates against the query: by their words, by their meaning, and whether they are related."""

from threadkeep.domain.limits import RARE_CODE_PASSAGES, SIMILARITY_SCALE
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, SearchAnswer
from threadkeep.search.query import Query
from threadkeep.search.words import is_keyword, terms


class _Worth(dict[int, float]):
    """The summed weights of sets of terms. Each is worked out when it is first looked up."""

    def __init__(self, weights: list[float]) -> None:
        super().__init__({0: 0.0})
        self._weights = weights

    def __missing__(self, hits: int) -> float:
        top = hits.bit_length() - 1
        self[hits] = worth = self._weights[top] + self[hits ^ (1 << top)]
        return worth


class Found:
    """A query with its candidates."""

    def __init__(self, query: Query, answer: SearchAnswer) -> None:
        statistics = answer.statistics
        self.query = query
        self.candidates = answer.candidates
        self.linked_memories = answer.linked_memories
        self.pinned = answer.pinned
        self.subject_terms = statistics.subject_terms
        self.name_terms = statistics.name_terms
        rare_terms = sum((count <= RARE_CODE_PASSAGES) << n for n, count in enumerate(statistics.term_passages))
        self.unknown_terms = sum((count == 0) << n for n, count in enumerate(statistics.term_passages))
        self.rare_codes = query.codes & rare_terms
        self.borrows_terms = len(statistics.term_weights) > len(query.terms)  # From the exchange before a follow-up.
        self.worth = _Worth(statistics.term_weights).__getitem__  # The summed weight of a set of terms.
        self._means = statistics.mean_similarity, statistics.mean_similarity_with_name
        self._model_deviation = max(answer.model_deviation, 0.001)
        # A handful of passages says little about the spread, so it is kept near the model's own.
        self._deviation = min(max(statistics.deviation, self._model_deviation / 2), self._model_deviation * 2)
        override = query.embedding.note_cutoff if query.embedding else None
        self._cutoff = answer.note_cutoff if override is None else override
        self._overridden = override is not None
        self._trusts_vectors = self._overridden or (self._cutoff > 0 and not query.beyond_the_model)
        self._continued: set[int] = set()
        if answer.last_exchange:
            self._match_notes_with(answer.last_exchange)

    def _match_notes_with(self, last_exchange: str) -> None:
        """A follow-up bears on the notes that share two keywords with the exchange before it."""
        borrowed = {term for term, word in terms(last_exchange).items() if is_keyword(term, word)}
        notes = (candidate for candidate in self.candidates if candidate.traits & traits.NOTE)
        self._continued = {note.position for note in notes if len(borrowed & terms(note.text).keys()) > 1}

    def meaning(self, candidate: Candidate) -> float:
        """Standard deviations above the scope's mean similarity. Without a vector, the words stand in for it."""
        mean = self._means[candidate.hits & self.name_terms > 0]
        if candidate.similarity is None or mean is None:
            return 2 * self.worth(candidate.hits)
        return (candidate.similarity / SIMILARITY_SCALE - mean) / self._deviation

    def is_related(self, candidate: Candidate, *, leeway: float = 0) -> bool:
        """Whether it bears on the query at all. `leeway` is in the model's deviations."""
        if candidate.hits & self.rare_codes or candidate.position in self._continued:
            return True
        shared = (candidate.hits & self.query.keywords).bit_count()
        if candidate.similarity is None or not self._trusts_vectors:
            borrowed = (candidate.hits >> len(self.query.terms)).bit_count()
            # One word in common is chance in a long message, and enough in a short one.
            return (shared > 0 and 6 * shared >= min(self.query.keywords.bit_count(), 18)) or borrowed > 1
        if shared and not self._overridden:
            leeway += 0.5
        return 1 - candidate.similarity / SIMILARITY_SCALE <= self._cutoff + leeway * self._model_deviation
