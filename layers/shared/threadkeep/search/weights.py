"""What each signal is worth, in the ranking and in the rough score that picks the candidates for it.

A new signal needs a field of `Signals`, a weight, and a column of the same name in signals.py.
"""

from typing import NamedTuple

from threadkeep.search import traits


class Signals(NamedTuple):
    """What is measured of a candidate. The names are public: answers show them in an item's `signals`.

    Meaning is counted in standard deviations within the scope, and words by their rarity in it.
    """

    meaning: float
    words: float
    exact_code: float
    all_words: float  # Holds every keyword of the query.
    like_the_best: float  # Shares what sets the three best matches apart from the rest of the scope.
    words_leading_up: float  # In this passage and the two before it.
    words_nearby: float
    meaning_nearby: float
    like_the_best_nearby: float
    answers_words: float  # The passage before is a question that matches.
    by_subject: float  # Its author is the first whom the query names, or is listed with them.
    by_named_author: float
    in_named_time: float
    soon_after_named_time: float
    has_what_is_asked: float  # A time for "when", a name for "who", a number for "how many".
    about_self: float
    about_listener: float
    preference: float
    instruction: float
    tells_when: float
    asks: float
    by_assistant: float
    continues: float  # Not the first passage of its message.
    long: float
    short: float
    memory: float
    same_message: float  # How many passages of its message rank above it.


# What benchmarks/fit_ranking.py prints. To change one, change its rules or bounds and run it again.
WEIGHTS = Signals(
    meaning=0.37,
    words=0.25,
    exact_code=30.0,
    all_words=1.5,
    like_the_best=0.17,
    words_leading_up=0.65,
    words_nearby=0.62,
    meaning_nearby=0.3,
    like_the_best_nearby=0.46,
    answers_words=1.03,
    by_subject=1.61,
    by_named_author=0.72,
    in_named_time=2.0,
    soon_after_named_time=0.16,
    has_what_is_asked=1.23,
    about_self=0.5,
    about_listener=-0.34,
    preference=0.14,
    instruction=1.0,
    tells_when=0.39,
    asks=-0.15,
    by_assistant=-2.35,
    continues=-1.2,
    long=-0.9,
    short=0.6,
    memory=1.5,
    same_message=-1.0,
)

# For finding what a text names, as a forget does.
OWN_TEXT_WEIGHTS = {"meaning": 1.0, "words": 3.0, "exact_code": 30.0}

# The rough score, which sql/internal/search_rough_score.sql works out for every passage that is read. It only has to
# keep the best among the candidates. Its unit is one standard deviation of meaning.
ROUGH_WORDS = 2.5
ROUGH_EXACT_CODE = 20
ROUGH_IN_NAMED_TIME = 2.5
ROUGH_BY_ASSISTANT = -1.6
ROUGH_BY_NAMED_AUTHOR = 1.5
ROUGH_MEMORY = 1.5  # Only in a large scope, where memories and messages compete to be compared in full.
# What a passage is like counts in whole points, which are quicker to add up.
ROUGH_POINT = 0.3
POINTS = {
    traits.ABOUT_SELF: 2,
    traits.ABOUT_LISTENER: -1,
    traits.PREFERENCE: 1,
    traits.INSTRUCTS: 4,
    traits.TELLS_WHEN: 1,
    traits.CONTINUES: -2,
}
TRAITS_WITH_POINTS = sum(POINTS)
NO_POINTS = 100  # What stands for 0 in `points_by_traits`, as a byte cannot be negative.
POINTS_TINY = -4  # For fewer than TINY_CHARS characters.
TINY_CHARS = 30
POINTS_LONG = -1  # For each LONG_CHARS characters, at most twice.
LONG_CHARS = 200

# In both scores: the weight of a term that a follow-up borrows from the exchange before it, where its own have 1.
BORROWED_TERM = 0.5


def points_by_traits() -> str:
    """The points of each set of traits, as a `bytea` in which Postgres looks them up, sooner than adding."""
    sums = (sum(points for trait, points in POINTS.items() if has & trait) for has in range(TRAITS_WITH_POINTS + 1))
    return "\\x" + bytes(NO_POINTS + points for points in sums).hex()
