"""Which of mem0's figures Threadkeep's is compared with."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

OURS = "Threadkeep"


class Pair(NamedTuple):
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return round(self.theirs / self.ours, 2)


class Scores:
    """The figures of one contest. Lower is better."""

    def __init__(self) -> None:
        self.figures: dict[str, dict[str, float]] = defaultdict(dict)  # By measure, then by side.
        self.results: Counter[str] = Counter()  # What each of mem0's set-ups returned for the same questions.

    def is_counted(self, setup: str) -> bool:
        """Whether the set-up returned all its results. Some search exactly, so the most that any returned is all."""
        return self.results[setup] == max(self.results.values())

    def pair(self, measure: str) -> Pair:
        """Our figure, and the best of the set-ups that count."""
        by_side = self.figures[measure]
        theirs = min(figure for name, figure in by_side.items() if name != OURS and self.is_counted(name))
        return Pair(by_side[OURS], theirs)


def least_favourable(contests: Iterable[Scores], measure: str) -> Pair:
    """The pair of the contest in which Threadkeep's lead is smallest."""
    return min((scores.pair(measure) for scores in contests), key=lambda pair: pair.ratio)
