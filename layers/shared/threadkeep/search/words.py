"""Cuts text into the terms that keyword search compares: the same way for what is stored and what is asked."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import Stemmer  # type: ignore[import-not-found]

from threadkeep.search.vocabulary import EVERYDAY_WORDS, IRREGULAR, OTHER_LANGUAGES, STOP_WORDS, WORDS_OF_ANY_FACT
from threadkeep.text.folding import fold

_HAN = "\u3400-\u9fff"
_HIRAGANA = "\u3041-\u309f"
# Korean has spaces, but its particles cling to the word. Then come Thai, Lao, Burmese and Khmer.
_UNSPACED = f"{_HAN}{_HIRAGANA}\u30a1-\u30fa\u30fc\uac00-\ud7a3\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
_LETTER = f"(?:[^\\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"  # \w leaves out the vowel signs of Indic scripts.
# Left to be compiled on first use: its wide ranges take milliseconds, which ASCII text need not pay.
_TOKEN = f"(?P<unspaced>[{_UNSPACED}]+)|{_LETTER}+(?:[-_./:@']{_LETTER}+)*"
_ASCII_TOKEN = "[a-z0-9]+(?:[-_./:@'][a-z0-9]+)*"
_CHARACTER = re.compile(r".\W*")  # With the marks above and below it.
_PART = re.compile(r"\d+|[^\d\-_./:@']+")
_NOT_A_CODE = re.compile(r"(?:19|20)\d\d|\d+(?:st|nd|rd|th|s|am|pm)|\d\d?:\d\d\w*|\d+-[a-z-]{3,}")
_GRAMMAR = re.compile(f"[{_HIRAGANA}的了是我你他她它们們在有吗嗎呢吧么麼什这這那个個不和]")


def terms(text: str) -> dict[str, str]:
    """Each distinct term in the order met, with the folded word that it came from."""
    found: dict[str, str] = {}
    folded = fold(text)
    for token in re.finditer(_ASCII_TOKEN if folded.isascii() else _TOKEN, folded):
        if token.lastgroup:
            found.update((pair, pair) for pair in _character_pairs(token[0]))
        else:
            found.update(_word_terms(token[0][:100]))
    return found


def is_foreign(folded: str) -> bool:
    """Whether it looks more like another language than like English."""
    words = re.findall(r"\w+", folded)
    return sum(w in OTHER_LANGUAGES or not w.isascii() for w in words) > sum(w in STOP_WORDS for w in words)


def is_code(term: str) -> bool:
    """Whether only an exact match can find the term: an order number, an error code, an address."""
    return term[0] == "#"


@lru_cache(maxsize=16384)  # The passages of a large batch then share their numbers, which saves memory.
def term_id(term: str) -> int:
    """The term as it is stored: a 32-bit hash, which is small and quick to compare."""
    return crc32(term.encode()) - 2**31


def term_ids(text: str) -> list[int]:
    return list(map(term_id, terms(text)))


def is_keyword(term: str, word: str) -> bool:
    """Whether the term shows by itself what a text is about, unlike an everyday word or a scrap of one."""
    scrap = len(term) == 1 or (len(term) == 2 and term.isdigit()) or _GRAMMAR.search(term)
    return not (scrap or term in EVERYDAY_WORDS or word in EVERYDAY_WORDS)


def is_distinctive(term: str, word: str) -> bool:
    """Whether the term tells one matter from another of its kind."""
    return is_keyword(term, word) and word not in WORDS_OF_ANY_FACT and term not in WORDS_OF_ANY_FACT


@lru_cache(maxsize=4096)
def _word_terms(token: str) -> tuple[tuple[str, str], ...]:
    token = token.removesuffix("'s")
    if token.endswith("n't"):
        return ()
    parts = _PART.findall(token)
    # A stemmer must not be shared between threads, and without its own cache it costs nothing to make.
    stem = Stemmer.Stemmer("english", 0).stemWord
    found = [(_code(p) or stem(IRREGULAR.get(p, p)), p) for p in parts if p not in STOP_WORDS]
    if len(parts) > 1 and (code := _code(token)):
        found.append((code, token))
    return tuple(found)


def _code(token: str) -> str | None:
    if len(token) < 4 or not re.search(r"[\d_@]", token) or _NOT_A_CODE.fullmatch(token):
        return None
    return "#" + "".join(_PART.findall(token))  # So PX-4471, px4471 and PX_4471 are one code.


def _character_pairs(run: str) -> Iterator[str]:
    """Without spaces words cannot be told apart, so every pair of neighbouring characters stands for one."""
    characters = _CHARACTER.findall(run)
    yield from map("".join, pairwise(characters))
    for character in characters:
        alone = len(characters) == 1 or "\u3400" <= character <= "\u9fff" or character >= "\uac00"
        if alone and not _GRAMMAR.match(character):
            yield character
