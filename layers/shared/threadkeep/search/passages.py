"""Cut text into passages: the pieces, of a few sentences each, that are indexed and recalled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

from threadkeep.search import traits
from threadkeep.search.words import term_ids
from threadkeep.text.folding import first_name

# In characters.
WHOLE_UP_TO = 600
SHORTEST = 340
LONGEST = 520

# Where to cut, from best to worst: a paragraph, a sentence, a clause, a word.
_BREAKS = (r"\n\s*\n", r"\n|[.!?…]\s|[。！？]", r"[,;:]\s|[，、；]", r"\s")


@dataclass
class Passage:
    """One piece of a text, as the `index_passages` routine stores it."""

    start: int  # In characters, as is the length.
    length: int
    traits: int  # Bits of traits.py.
    terms: list[int]
    speaker: str | None  # The word by which a query would name its author.


class MessageIndex(TypedDict, total=False):
    """The field that makes a stored message findable: one of these two."""

    passages: list[Passage]
    terms: list[int]


def message_index(content: str, author: str | None, searchable: bool) -> MessageIndex:
    """What a message is stored with so that it can be found: passages for recall or, for a forget alone, its terms.

    If it is its scope that does not learn, `store_turn` takes the terms from the passages.
    """
    return {"passages": message_passages(content, author)} if searchable else {"terms": term_ids(content)}


def message_passages(content: str, author: str | None = None) -> list[Passage]:
    """Cuts a message at its natural breaks. A short one stays whole."""
    speaker = first_name(author)
    return [_passage(content, start, end, speaker) for start, end in _spans(content) if content[start:end].strip()]


def memory_passages(text: str, author: str | None = None) -> list[Passage]:
    """A memory is always one passage."""
    return [_passage(text, 0, len(text), first_name(author))]


def abridged(text: str, max_bytes: int) -> str:
    """The start and the end of a long text, which is where people say what they want."""
    encoded = text.encode()
    if len(encoded) <= max_bytes:
        return text
    half = (max_bytes - 1) // 2
    return b" ".join([encoded[:half], encoded[-half:]]).decode(errors="ignore")


def _passage(whole: str, start: int, end: int, speaker: str | None) -> Passage:
    text = whole[start:end]
    # A cut in text without spaces may fall inside a word, so the last few characters reach over it.
    reach = 20 if not text[-1:].isspace() else 0
    return Passage(
        start=start,
        length=end - start,
        traits=traits.traits_of(text) | traits.BREAKS_OFF * (end < len(whole)),
        terms=term_ids(whole[start : end + reach]),
        speaker=speaker,
    )


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while (rest := len(text) - start) > WHOLE_UP_TO:
        # The last two passages share what is left, so that neither is a stub.
        earliest = start + min(SHORTEST, rest // 2 - 10)
        latest = start + min(LONGEST, max(rest - SHORTEST, rest // 2 + 40))
        breaks = (re.compile(pattern).search(text, earliest, latest) for pattern in _BREAKS)
        end = next((found.end() for found in breaks if found), latest)
        yield start, end
        start = end
    yield start, len(text)
