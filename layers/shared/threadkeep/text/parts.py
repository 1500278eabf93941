"""Where to cut a message that is too long to be extracted at once."""

import re

OVERLAP_CHARS = 300

# From best to worst: a sentence or line, a clause, a word, anywhere.
_BREAKS = (r"\n+|[.!?…؟।][\"'”’)]*\s+|[。！？]", r"[,;:،]\s+|[，、；]", r"\s+", r".")


def cut_part(text: str) -> tuple[int, int]:
    """Where a part ends and where the next starts, given as much of the message as a part may hold.

    Half a sentence can say something else than the whole, so both fall between sentences where there are any.
    The parts overlap, so that words near the cut are seen together. Each moves on by at least a quarter of the text.
    """
    levels = [[found.end() for found in re.finditer(pattern, text)] for pattern in _BREAKS]
    end = next(breaks[-1] for breaks in levels if breaks and breaks[-1] > len(text) // 2)
    overlap_from = end - min(OVERLAP_CHARS, end // 3)
    usable = next(found for breaks in levels if (found := [at for at in breaks if len(text) // 4 < at <= end]))
    earlier = [at for at in usable if at < end] or [end]
    return end, next((at for at in earlier if at >= overlap_from), earlier[-1])
