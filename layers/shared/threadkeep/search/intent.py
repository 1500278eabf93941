"""Tell what a message asks for, with a small linear model. benchmarks/fit_intent.py fits its weights."""

import math
import re
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple


class Intent(NamedTuple):
    """How likely each kind of message is. The values sum to 1."""

    task: float  # Self-contained work: a sum, a translation, a rhyme, a code snippet.
    knowledge: float  # A general question with one answer for everybody.
    advice: float  # Ideas, plans and decisions, where the person's situation could matter.
    lookup: float  # A question for one remembered thing, or a plain statement.
    history: float  # How a value changed, or what it was before.
    count: float  # type: ignore[assignment]  # How many, how often, list all. Hides tuple.count.
    period: float  # What happened in some stretch of time.
    summary: float  # Overall progress, a recap or a handover.
    last_time: float  # The previous conversation.


# The scores before any feature counts. They are not fitted, so that unknown text is a lookup.
START_SCORES = tuple(2.0 if kind == "lookup" else 0.0 for kind in Intent._fields)

# Each line of the file is a feature, a tab and one character for each kind: its code is ZERO_CODE + weight / STEP.
WEIGHTS_FILE = Path(__file__).with_name("intent_weights.tsv")
ZERO_CODE = 79
STEP = 0.3

_CUES_FILE = Path(__file__).with_name("intent_cues.txt")

_FRAGMENT_WORDS = 2
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, which have no spaces between words.
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+|0|[-+*/×÷^=%$€£°:\"(`「]")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_QUOTATION = re.compile(r"""["][^"]+"|[“„][^“”„]+[“”]|«[^«»]+»|「[^「」]+」|(?<!\w)'(?:[^']|\b'\b){1,200}'(?!\w)""")


def read_intent(folded: str) -> Intent:
    """What a folded message asks for. The time grows with the length, so cut a long message first."""
    found = features(folded)
    weights = _weights()
    known = [weights[feature] for feature in found if feature in weights]
    codes = "".join(known).encode()
    zero = ZERO_CODE * len(known)
    # Unknown features count in the length: the less of a message is known, the nearer it stays to a lookup.
    scale = STEP / math.sqrt(len(found) or 1)
    kinds = len(START_SCORES)
    scores = [start + (sum(codes[kind::kinds]) - zero) * scale for kind, start in enumerate(START_SCORES)]
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    return Intent(*[each / total for each in odds])


def features(folded: str) -> set[str]:
    """The words of a message, their pairs, beginnings, endings and cue groups, and how it opens. Numbers read as 0."""
    words = _TOKEN.findall(_NUMBER.sub("0", _without_quotations(folded).replace("'", "")))
    if not words:
        return set()
    cues = _cues()
    grouped = [cues.get(word) or cues.get(word[:5] + "~") or cues.get(word[:4] + "~") or word for word in words]
    groups = {each for each in grouped if each[0] == "@"}
    if not folded.isascii():  # A Chinese or Japanese cue may be two characters.
        groups.update(cues[pair] for pair in map("".join, pairwise(words)) if pair in cues and pair[0] >= "\u3040")
    return {
        *words,
        *[word[:4] + "~" for word in words if len(word) > 3],
        *["~" + word[-3:] for word in words if len(word) > 4],  # The person and tense of a verb.
        f"<{words[0]}",
        f"<{grouped[0]}",
        "<" + " ".join(words[:2]),
        # "How old?" leaves out whom it asks about, which "How old is Rome?" does not.
        *([f"<{grouped[0]}>{len(words)}"] if len(words) <= _FRAGMENT_WORDS else ()),
        *groups,
        *map(" ".join, pairwise(grouped)),
        *map("&".join, combinations(sorted(groups), 2)),
    }


def _without_quotations(folded: str) -> str:
    """Leave one mark for each quotation, unless that is the whole message. Quoted text asks for nothing."""
    rest = _QUOTATION.sub(' " ', folded)
    return rest if any(map(str.isalpha, rest)) else folded


@cache
def _cues() -> dict[str, str]:
    """The group of each cue word, as "@name"."""
    cues: dict[str, str] = {}
    for line in _CUES_FILE.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            group, *words = line.split()
            cues.update(dict.fromkeys(words, f"@{group}"))
    return cues


@cache
def _weights() -> dict[str, str]:
    cells = WEIGHTS_FILE.read_text(encoding="utf-8").replace("\n", "\t").split("\t")
    return dict(zip(cells[:-1:2], cells[1::2], strict=True))
