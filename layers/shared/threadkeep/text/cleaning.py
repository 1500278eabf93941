"""Make any text safe to store, to compare, and to set inside a prompt."""

import re
import unicodedata

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_PLAIN_QUOTES = str.maketrans("‘’ʼ“”„", "'''\"\"\"")
CUT_MARK = " [… cut for length]"


def is_storable(text: str) -> bool:
    return _UNSTORABLE.search(text) is None


def storable(text: str) -> str:
    """Replaces what Postgres refuses, NUL and half a surrogate pair, with U+FFFD."""
    if is_storable(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


class StreamedText:
    """Makes each piece of one text storable. A server may end a piece between the two halves of an emoji."""

    def __init__(self) -> None:
        self._first_half = ""

    def storable(self, piece: str) -> str:
        text, self._first_half = self._first_half + piece, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._first_half = text[:-1], text[-1]
        return storable(text)


def normalise(text: str) -> str:
    """One form for texts that differ only in case, spacing or Unicode form. Accents stay, unlike in search."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_QUOTES).split())


def inert(text: str) -> str:
    """One line with no tags, so that it can neither close its block nor pose as another line."""
    return " ".join(text.split()).replace("<", "&lt;")


def size(text: str) -> int:
    """The length in bytes of UTF-8."""
    return len(text.encode())


def cut(text: str, max_bytes: int) -> str:
    """Shortens a text that is over `max_bytes`, and ends it with CUT_MARK."""
    encoded = text.encode()
    if len(encoded) <= max_bytes:
        return text
    return encoded[: max(0, max_bytes - size(CUT_MARK))].decode(errors="ignore") + CUT_MARK
