"""Cut a long reply into parts that each fit a platform's limit, and each stand alone."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from threadkeep.chat.platforms.markdown import Span

_JOINER = "\u200d"


def utf16_length(text: str) -> int:
    """The strictest way in which the platforms count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split(spans: Sequence[Span], write: Callable[[Sequence[Span]], str], limit: int) -> Iterator[list[Span]]:
    """Every part is at most `limit` long as `write` spells it. Styles and code blocks are closed and reopened."""
    text = "".join(span.text for span in spans).rstrip()

    def size(start: int, end: int) -> int:
        return utf16_length(write(_between(spans, start, end)))

    start = len(text) - len(text.lstrip("\n"))
    while start < len(text):
        ends = range(start + 1, min(len(text), start + limit) + 1)
        end = start + max(1, bisect_right(ends, limit, key=partial(size, start)))
        if end < len(text):
            block_start, block_end = _code_block_around(spans, end)
            if start < block_start and size(block_start, block_end) <= limit:
                end = block_start
            else:
                end = _natural_end(text, start, end)
        if shown := text[start:end].rstrip():
            yield _between(spans, start, start + len(shown))
        start = end


def _placed(spans: Sequence[Span]) -> Iterator[tuple[int, int, Span]]:
    position = 0
    for span in spans:
        yield position, position + len(span.text), span
        position += len(span.text)


def _between(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    return [
        span._replace(text=span.text[max(0, start - first) : end - first])
        for first, last, span in _placed(spans)
        if max(first, start) < min(last, end)
    ]


def _code_block_around(spans: Sequence[Span], position: int) -> tuple[int, int]:
    around = ((first, last) for first, last, span in _placed(spans) if first < position < last and "pre" in span.styles)
    return next(around, (0, 0))


def _natural_end(text: str, start: int, end: int) -> int:
    for gap in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(gap, (start + end) // 2, end)) > start:
            return found + len(gap)
    return next((cut for cut in range(end, start, -1) if not _inside_a_character(text, cut)), end)


def _inside_a_character(text: str, cut: int) -> bool:
    """Accents, skin tones, joined emoji and flags are several code points that show as one."""
    following = text[cut]
    if _JOINER in (text[cut - 1], following) or unicodedata.category(following) in ("Mn", "Mc", "Me", "Sk", "Cf"):
        return True
    first = cut
    while first >= 0 and "\U0001f1e6" <= text[first] <= "\U0001f1ff":
        first -= 1
    return first < cut and (cut - first) % 2 == 0
