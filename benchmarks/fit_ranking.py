"""Refits the weights of search/weights.py on a folder of cases, in the format that `threadkeep eval` reads.

uv run python benchmarks/fit_ranking.py FOLDER
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray
from scratch_store import scratch_services, search, store, vector_of

from threadkeep.domain.conversation import now
from threadkeep.search.found import Found
from threadkeep.search.query import parse_query
from threadkeep.search.ranking import rank
from threadkeep.search.weights import WEIGHTS, Signals
from threadkeep.store.recall import Wanted
from threadkeep_local.embedder import LocalEmbedder

Array = NDArray[np.float64]

# Cases seldom or never hold these, and their evidence is whole messages.
RULES = ("exact_code", "all_words", "instruction", "memory", "continues", "same_message")
# The fit gives the odds that a passage is evidence. A budget is best spent on odds per byte, to this power.
PER_BYTE = 0.6
SHRINK = 0.003


class Example(NamedTuple):
    set: str
    signals: Array  # A row for each candidate.
    is_evidence: Array
    share: float  # Of its question.


def examples_of(set_name: str, found: Found, evidence: list[str]) -> list[Example]:
    ranked = rank(found)
    signals = np.array([scored.signals for scored in ranked], dtype=float)
    marks = (np.array([scored.candidate.id == wanted for scored in ranked], dtype=float) for wanted in evidence)
    return [Example(set_name, signals, mark, 1 / len(evidence)) for mark in marks if mark.any()]


def fit(examples: list[Example]) -> Signals:
    """Makes the evidence as likely as it can be under a softmax of the scores. Larger sets count somewhat more."""
    sizes = Counter(example.set for example in examples)
    shares = np.array([example.share / sizes[example.set] ** 0.7 for example in examples])
    shares /= shares.sum()
    free = np.array([name not in RULES for name in Signals._fields])
    weights = np.where(free, 0.0, WEIGHTS)
    for _ in range(25):
        gradient, curvature = SHRINK * weights, SHRINK * np.eye(len(weights))
        for (_, signals, is_evidence, _), share in zip(examples, shares, strict=True):
            scores = signals @ weights
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            wanted = chances * is_evidence
            gradient += share * (chances - wanted / wanted.sum()) @ signals
            centred = signals - chances @ signals
            curvature += share * (centred.T * chances) @ centred
        weights[free] -= 0.3 * np.linalg.solve(curvature[free][:, free], gradient[free])
    fitted = Signals(*weights.tolist())
    return fitted._replace(long=fitted.long - PER_BYTE, short=fitted.short + PER_BYTE)


def main(folder: Path) -> None:
    examples = []
    with scratch_services(LocalEmbedder()) as (services, _):
        for path in sorted(folder.glob("*.json")):
            case = json.loads(path.read_text(encoding="utf-8"))
            store(services, path.name, case["messages"])
            for question in case["questions"]:
                query = parse_query(question["text"], ZoneInfo("UTC"), now(), services.embedding)
                answer = search(services, path.name, Wanted(query, vector_of(services, query)))
                examples += examples_of(case["set"], Found(query, answer), question["evidence"])
    for name, weight in fit(examples)._asdict().items():
        print(f"    {name}={weight:.2f},")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
