"""Cut a message into sentences and clauses, and take some of them out."""

import re
from collections.abc import Callable

from threadkeep.text.folding import fold

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])|\n+")
# The last ones also join names and sums, so they count only where the speaker starts anew.
_AND = r"and|but|also|although|whereas|y|pero|aunque|e|mas|et|mais|und|aber|и|но|(?:&|\+|plus|while)(?= (?:i|im|my)\b)"
_MARK = r"(?:[,;.!?…]\s|[,;](?=[^\W\d])|[，、；。！？\n]|\s[-–—]\s)\s*"
_CLAUSE_BREAK = re.compile(rf"((?:{_MARK}|\s(?=(?:{_AND})\s))(?:(?:{_AND})\s+)*)", re.IGNORECASE)
_LEANS_BACK = re.compile(
    r"^(?:at|because|by|for|from|in|near|on|since|so|that|this|to|where|which|who|with)\b(?! (?:the way|other news))"
    r"|\b(?:he|him|his|she|her|it|its|they|them|their|there)\b"
)
_OF_THE_SPEAKER = re.compile(r"\b(?:i|my|we|our)\b")
GAP = "…"


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def clauses(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_BREAK.split(text)[::2] if clause.strip()]


def without_clauses(text: str, must_go: Callable[[str], bool]) -> str:
    """The text with a gap for each clause that must go, and for each that only goes on about it."""
    parts = _CLAUSE_BREAK.split(text)
    kept, gone = "", None
    for before, clause in zip(["", *parts[1::2]], parts[::2], strict=True):
        if must_go(clause):
            gone = clause
        elif gone is None:
            kept += before + clause
        elif _is_next_in_a_list(before, clause) and not must_go(start := _up_to(gone, must_go)):
            # "I am allergic to nuts and shellfish" without the nuts still tells of an allergy.
            kept, gone = f"{kept} {GAP} {start} {GAP}{before}{clause}", None
        elif not _goes_on(clause):
            kept, gone = f"{kept} {GAP} {clause}", None
    return kept.strip()


def _is_next_in_a_list(before: str, clause: str) -> bool:
    return before.strip() == "and" and len(clause.split()) <= 2 and not _LEANS_BACK.search(fold(clause))


def _up_to(clause: str, must_go: Callable[[str], bool]) -> str:
    words = clause.split()
    return " ".join(words[: next((n for n, word in enumerate(words) if must_go(word)), 0)])


def _goes_on(clause: str) -> bool:
    """Whether it means nothing without the clause before it: "he is very kind", "in Oslo"."""
    folded = fold(clause)
    leaning, own = _LEANS_BACK.search(folded), _OF_THE_SPEAKER.search(folded)
    if leaning:
        # "On Friday I got a cat" stands by itself.
        return not (own and leaning.start() == 0 and leaning[0] in ("at", "in", "on", "this"))
    return not own and len(folded.split()) < 3 and folded.isascii()
