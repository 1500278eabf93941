"""Decide how much of memory a message calls for, and of what shape."""

from typing import NamedTuple

from threadkeep.search.intent import Intent

# How sure the reading of a message must be. Wrong silence is the worse error: a needless timeline only costs tokens.
_SELF_CONTAINED = 0.6
_WIDE = 0.3
_WIDE_WITH_A_TIME = 0.1
_LAST_TIME = 0.5
_LONG_WORDS = 16
_SURER_IF_LONG = 1.7  # Some words of a long message fit by chance.


class Demand(NamedTuple):
    """Without any of these, the message is a lookup: a few lines answer it."""

    task: bool = False  # A sum or a translation, which nothing about the person could change.
    general: bool = False  # It reads as a general question, unless the scope turns out to know its subject.
    wide: bool = False  # Many short lines answer it: a count, a history, a period or a summary.
    overview: float = 0  # From 0 to 1: how far it asks for what stands out, and not for one subject.
    counts: bool = False
    last_time: bool = False


def demand_of(intent: Intent, *, names_a_time: bool, has_keywords: bool, words: int) -> Demand:
    # "What happened in May?" could be a question of history, but in a chat it seldom is.
    if intent.task + intent.knowledge * (not names_a_time) > _SELF_CONTAINED:
        return Demand(task=intent.task > intent.knowledge, general=intent.task <= intent.knowledge)
    last_time = intent.last_time > _LAST_TIME and not names_a_time
    overview = intent.period + intent.summary + intent.last_time * (not last_time)
    wide = overview + intent.history + intent.count
    if names_a_time and not has_keywords:
        return Demand(wide=True, overview=1)
    needed = (_WIDE_WITH_A_TIME if names_a_time else _WIDE) * (_SURER_IF_LONG if words > _LONG_WORDS else 1)
    return Demand(
        wide=wide > needed,
        overview=overview / max(wide, 1e-9),
        counts=intent.count > _WIDE,
        last_time=last_time,
    )
