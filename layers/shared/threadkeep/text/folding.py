"""Bring text to the form in which it is searched. SQL never folds: it is given the result."""

import re
import unicodedata

# Accents, and the optional vowel points of Hebrew and Arabic. Other scripts' marks are part of the spelling.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0655]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_NAME = re.compile(r"[^\s@._0-9-]+")


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def first_name(author: str | None) -> str | None:
    """The word by which a query names an author: "Zoë Park" and "slack:zoe" both answer to "zoe"."""
    name = _NAME.search(fold(author).rpartition(":")[2]) if author else None
    return name[0] if name else None
