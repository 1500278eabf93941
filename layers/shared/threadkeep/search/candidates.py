"""What the database's search returns. store/recall.py builds these, and found.py interprets them.

A set of the query's terms is an integer in which bit n stands for term n.
"""

from typing import NamedTuple

from threadkeep.domain.limits import PASSAGE_NUMBER_BITS


class Candidate(NamedTuple):
    """A memory, or one passage of a message, that may be recalled. The SQL sends the fields in this order."""

    position: int
    """The column `passages.spot`. A thread's passages have consecutive positions, and memories have negative ones."""
    id: str  # Of its message or memory.
    author: str | None
    said_at: float
    text: str
    traits: int  # Bits of traits.py.
    author_word: int  # Which word of the query is its author's name, from 1. 0 if none is.
    hits: int  # The query's terms that it contains.
    similarity: int | None  # To the query, times SIMILARITY_SCALE. None if either has no vector.
    similarity_to_best: int | None  # To what sets the three best matches apart, on the same scale.
    expired: bool

    @property
    def is_memory(self) -> bool:
        return self.position < 0

    @property
    def thread_id(self) -> int:
        """The same as `thread_of` in SQL. A memory has no thread, and gets a negative number."""
        return self.position >> PASSAGE_NUMBER_BITS


class LinkedMemory(NamedTuple):
    """A memory that was extracted from a candidate."""

    id: str
    outdated: bool
    hits: int | None
    quoted: int | None  # How many characters of the message it rests on.


class Entry(NamedTuple):
    """A fact, event or plan, current or earlier. The SQL sends the fields in this order."""

    id: str
    type: str
    text: str
    author: str | None
    dated: float  # An event's day, or when it was last said.
    first_said: float
    outdated: bool
    successor: str | None
    novelty: float  # Its terms, each counted by how few other memories share it.
    hits: int
    similarity: int | None
    source_hits: int
    source_similarity: int | None
    in_thread: bool  # Whether it was said in the thread that asks.


class Statistics(NamedTuple):
    """How the query compares with the searched scopes as a whole."""

    term_weights: list[float]  # For each term; rarer ones weigh more.
    term_passages: list[float]  # For each term, how many passages contain it. Estimated for common ones.
    subject_terms: int  # The terms that name the authors whom the query is about.
    name_terms: int  # These and other authors' names that are no keywords.
    mean_similarity: float | None  # Of the passages without such a name.
    mean_similarity_with_name: float | None
    deviation: float


class SearchAnswer(NamedTuple):
    """All that one search found, not yet ranked."""

    candidates: list[Candidate]  # By position, so that neighbours follow one another.
    linked_memories: dict[int, list[LinkedMemory]]  # By the candidate's position.
    pinned: set[int]  # The positions of the pinned memories.
    last_exchange: str | None  # The text before a follow-up, if it has no passages to borrow terms from.
    statistics: Statistics
    note_cutoff: float  # This and the next are the embedding model's `Calibration`, or 0 without one.
    model_deviation: float
    timeline: list[Entry]  # Empty unless the query is a wide one.
    unembedded: int  # How many passages still wait for a vector.


class WindowCuts(NamedTuple):
    """How the search treated the window's long messages, of which a prompt shows only the start."""

    searched_beyond: int  # Learned messages were searched from this many bytes on.
    unlearned: dict[str, str]  # The others have no passages to search, so here is their whole text, by id.
