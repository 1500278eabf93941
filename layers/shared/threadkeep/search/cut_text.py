"""Search, by its words, the part of a window's message that a prompt cuts off and that has no stored passages."""

import re
from collections import Counter
from collections.abc import Sequence

from threadkeep.api.answers import Message
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate
from threadkeep.search.query import Query
from threadkeep.search.ranking import Scored, by_words
from threadkeep.text.folding import fold

BEST_PIECES = 3
_PIECE = re.compile(r".{1,200}(?:\s|$)|.{1,200}", re.DOTALL)
_OVERLAP_CHARS = 100  # The cut may fall inside the sentence that is asked about.
_FIRST_POSITION = 1 << 62  # Beyond those of any stored thread.


def best_pieces(query: Query, cut_messages: Sequence[tuple[Message, int]]) -> list[Scored]:
    """The pieces with the rarest of the query's words, each with its neighbours.

    Each message comes with the number of its characters that are shown.
    """
    keywords = [pair for n, pair in enumerate(query.terms.items()) if query.keywords >> n & 1]
    stems = [term if word.startswith(term) else word for term, word in keywords]
    if not stems or not cut_messages:
        return []
    sought = re.compile("|".join(r"\b" * stem.isascii() + re.escape(stem) for stem in stems))
    pieces = [
        (message, text)
        for message, shown in cut_messages
        for text in _PIECE.findall(message.content, max(0, shown - _OVERLAP_CHARS))
    ]
    stems_by_piece = [set(sought.findall(fold(text))) for _, text in pieces]
    counts = Counter(stem for found in stems_by_piece for stem in found)
    worth = {n: sum(1 / counts[stem] for stem in found) for n, found in enumerate(stems_by_piece) if found}
    chosen: dict[int, float] = {}
    for best in sorted(worth, key=lambda n: (worth[n], n), reverse=True)[:BEST_PIECES]:
        for n in (best, best + 1, best - 1):
            if 0 <= n < len(pieces) and pieces[n][0] is pieces[best][0]:
                chosen.setdefault(n, worth[best])
    return [by_words(_candidate(n, *pieces[n]), words) for n, words in chosen.items()]


def _candidate(n: int, message: Message, text: str) -> Candidate:
    has = traits.CONTINUES | traits.BREAKS_OFF * (not message.content.endswith(text))
    return Candidate(
        position=_FIRST_POSITION + n,
        id=message.id,
        author=message.author,
        said_at=message.created_at.timestamp(),
        text=text,
        traits=has | traits.BY_ASSISTANT * (message.role == "assistant"),
        author_word=0,
        hits=0,
        similarity=None,
        similarity_to_best=None,
        expired=False,
    )
