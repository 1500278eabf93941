"""What the `search` routine found, and which of it is near enough to the query to count as related."""

from collections import defaultdict
from typing import NamedTuple

from threadkeep.api.fields import Json
from threadkeep.search import traits
from threadkeep.search.query import Query
from threadkeep.search.words import is_keyword, terms

SIMILARITY_SCALE = 10_000  # Similarities travel as integers, which are quicker to write and to read.
RARE_CODE = 20  # A code in more passages than this is a word like any other.


class Candidate(NamedTuple):
    spot: int
    id: str
    author: str | None
    said_at: float
    text: str
    traits: int
    named: int  # Which word of the query is its author's name, from 1.
    hits: int
    similarity: int | None
    echo: int | None  # Its similarity to the best matches.
    lapsed: bool


class LinkedMemory(NamedTuple):
    """A memory that was drawn from a candidate."""

    id: str
    outdated: bool
    hits: int | None
    quoted: int | None  # How many characters of the message it rests on.


class Found:
    def __init__(self, query: Query, row: Json) -> None:
        result, model = row["result"], row["model"]
        statistics = result["statistics"]
        self.query = query
        self.candidates = sorted(map(Candidate._make, result["candidates"] or ()))
        self.drawn: dict[int, list[LinkedMemory]] = defaultdict(list)
        for spot, *memory in result["drawn_from"] or ():
            self.drawn[spot].append(LinkedMemory(*memory))
        self.pinned: set[int] = set(result["pinned"] or ())  # By spot.
        self.subject: int = statistics["subject"]
        self.rare_codes = query.codes & sum((held <= RARE_CODE) << n for n, held in enumerate(statistics["held"]))
        self._weights: list[float] = statistics["weights"]
        self._worth = {0: 0.0}
        self._means: tuple[float | None, float | None] = statistics["mean"], statistics["mean_named"]
        self._model_deviation: float = max(model["deviation"] or 0, 0.001)
        # A handful of passages says little about the spread, so it is held near the model's own.
        self._deviation: float = min(max(statistics["deviation"], self._model_deviation / 2), self._model_deviation * 2)
        override = query.embedding.note_cutoff if query.embedding else None
        self._cutoff: float = (model["note_cutoff"] or 0) if override is None else override
        self._overridden = override is not None
        self._trusts_vectors = self._overridden or (self._cutoff > 0 and not query.beyond_the_model)
        self._continued: set[int] = set()
        if result["last_text"]:
            self._match_notes_with(result["last_text"])

    def _match_notes_with(self, last_exchange: str) -> None:
        """A follow-up bears on the notes that share two telling words with the exchange before it."""
        lent = {term for term, word in terms(last_exchange).items() if is_keyword(term, word)}
        notes = (candidate for candidate in self.candidates if candidate.traits & traits.NOTE)
        self._continued = {note.spot for note in notes if len(lent & terms(note.text).keys()) > 1}

    def worth(self, hits: int) -> float:
        """The summed weight of these terms."""
        if (known := self._worth.get(hits)) is None:
            top = hits.bit_length() - 1
            known = self._worth[hits] = self._weights[top] + self.worth(hits ^ (1 << top))
        return known

    def meaning(self, candidate: Candidate) -> float:
        """Standard deviations above the scope's mean similarity. Without a vector, the words stand in for it."""
        mean = self._means[candidate.hits & self.subject > 0]
        if candidate.similarity is None or mean is None:
            return 2 * self.worth(candidate.hits)
        return (candidate.similarity / SIMILARITY_SCALE - mean) / self._deviation

    def is_related(self, candidate: Candidate, *, leeway: float = 0) -> bool:
        """Whether it bears on the query at all. `leeway` is in the model's deviations."""
        if candidate.hits & self.rare_codes or candidate.spot in self._continued:
            return True
        shared = (candidate.hits & self.query.keywords).bit_count()
        if candidate.similarity is None or not self._trusts_vectors:
            lent = (candidate.hits >> len(self.query.terms)).bit_count()
            # One word in common is chance in a long message, and enough in a short one.
            return (shared > 0 and 6 * shared >= min(self.query.keywords.bit_count(), 18)) or lent > 1
        if shared and not self._overridden:
            leeway += 0.5
        return 1 - candidate.similarity / SIMILARITY_SCALE <= self._cutoff + leeway * self._model_deviation
