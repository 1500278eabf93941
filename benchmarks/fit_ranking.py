"""Prints the weights of search/weights.py, fitted on a folder of cases in the format that `threadkeep eval` reads.

uv run python benchmarks/fit_ranking.py FOLDER

Then it prints the share of evidence that each set recalls with weights that never saw its conversation, or its set.
The result does not depend on the weights that are shipped.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from math import inf
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray
from scratch_store import scratch_services, search, store, vector_of

from threadkeep.domain.conversation import now
from threadkeep.search.context import Budget, Overflow
from threadkeep.search.found import Found
from threadkeep.search.query import parse_query
from threadkeep.search.ranking import rank
from threadkeep.search.signals import signals_of
from threadkeep.search.weights import Signals
from threadkeep.store.recall import Wanted
from threadkeep_local.embedder import LocalEmbedder

Array = NDArray[np.float64]

# Not fitted: cases seldom or never hold these, and their evidence is whole messages.
RULES = {"exact_code": 30, "all_words": 1.5, "instruction": 1, "memory": 1.5, "continues": -1.2, "same_message": -1}
# What must hold in any conversation, whatever these cases suggest: the least and the most that a signal may weigh.
BOUNDS = {
    # A passage's own words and meaning always count in its favour.
    **dict.fromkeys(("meaning", "words"), (0.25, inf)),
    # Whoever asks about a time means it, though cases often name one only in passing.
    "in_named_time": (2, inf),
    # These cues are mostly English, and blind to the query, so they may only tip the balance.
    **dict.fromkeys(("about_self", "about_listener", "preference", "tells_when", "asks"), (-0.5, 0.5)),
    # Real chats are full of "ok" and "lol". Being short makes a passage cheap, but no likelier.
    "short": (-inf, 0),
    **{name: (weight, weight) for name, weight in RULES.items()},
}
# The fit gives the odds that a passage is evidence. A budget is best spent on odds per byte, to this power.
PER_BYTE = 0.6
SHRINK = 0.003
FOLDS = 5
BUDGET_BYTES = 4000
ENOUGH_CHARS = 300  # Of a long message, for it to count as recalled.


class Question(NamedTuple):
    set: str
    fold: int
    found: Found
    evidence: dict[str, str]  # Each message's text, by its id.
    signals: Array  # A row for each candidate.
    marks: Array  # A row for each piece of evidence that was found, with a 1 for each of its candidates.


def question_of(set_name: str, fold: int, found: Found, evidence: dict[str, str]) -> Question:
    columns, zeros = signals_of(found), [0] * len(found.candidates)
    signals = np.array([columns.get(name, zeros) for name in Signals._fields], dtype=float).T
    marks = np.array([[one.id == wanted for one in found.candidates] for wanted in evidence], dtype=float, ndmin=2)
    return Question(set_name, fold, found, evidence, signals, marks[marks.any(axis=1)])


def questions_in(folder: Path) -> Iterator[Question]:
    """Stores each case, and searches for its questions at the time of its last message."""
    cases: Counter[str] = Counter()
    with scratch_services(LocalEmbedder()) as (services, _):
        for path in sorted(folder.glob("*.json")):
            case = json.loads(path.read_text(encoding="utf-8"))
            store(services, path.name, case["messages"])
            cases[case["set"]] += 1
            texts = {message["id"]: message["content"] for message in case["messages"]}
            last = case["messages"][-1].get("created_at")
            asked_at = datetime.fromisoformat(last) if last else now()
            for question in case["questions"]:
                query = parse_query(question["text"], ZoneInfo("UTC"), asked_at, services.embedding)
                found = Found(query, search(services, path.name, Wanted(query, vector_of(services, query))))
                evidence = {wanted: texts[wanted] for wanted in question["evidence"]}
                yield question_of(case["set"], cases[case["set"]] % FOLDS, found, evidence)


def fit(questions: list[Question]) -> Signals:
    """Makes the evidence as likely as it can be under a softmax of the scores. Larger sets count somewhat more."""
    questions = [question for question in questions if question.marks.size]
    sizes = Counter(question.set for question in questions for _ in question.marks)
    shares = np.array([1 / len(question.evidence) / sizes[question.set] ** 0.7 for question in questions])
    shares /= shares @ [len(question.marks) for question in questions]
    least, most = np.array([BOUNDS.get(name, (-inf, inf)) for name in Signals._fields]).T
    weights = np.clip(0, least, most)
    for _ in range(20):
        gradient, curvature = SHRINK * weights, SHRINK * np.eye(len(weights))
        for question, share in zip(questions, shares, strict=True):
            scores = question.signals @ weights
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            wanted = chances * question.marks
            gradient += share * (chances - wanted / wanted.sum(axis=1, keepdims=True)).sum(axis=0) @ question.signals
            centred = question.signals - chances @ question.signals
            curvature += share * len(wanted) * (centred.T * chances) @ centred
        # Newton's method, for the weights that do not press against a bound.
        free = np.where(gradient > 0, weights > least, weights < most)
        weights[free] -= 0.5 * np.linalg.solve(curvature[free][:, free], gradient[free])
        weights = np.clip(weights, least, most)
    fitted = Signals(*weights.tolist())
    fitted = fitted._replace(long=fitted.long - PER_BYTE, short=fitted.short + PER_BYTE)
    return Signals._make(round(weight, 2) for weight in fitted)


def share_recalled(question: Question, weights: Signals) -> float:
    ranked = rank(question.found, weights)
    by_position = {scored.candidate.position: scored for scored in ranked}
    selection = Budget(question.found, ranked, (), Overflow(), by_position).fill(BUDGET_BYTES)
    shown = {item.id: len(item.text) for item in selection.items}
    return mean(shown.get(id, 0) >= min(len(text.strip()), ENOUGH_CHARS) for id, text in question.evidence.items())


def held_out(questions: list[Question], part_of: Callable[[Question], object]) -> str:
    """What each set recalls when each part is ranked by weights that were fitted on the other parts."""
    parts = set(map(part_of, questions))
    if len(parts) < 2:
        return "too few cases"
    weights = {part: fit([question for question in questions if part_of(question) != part]) for part in parts}
    shares = defaultdict(list)
    for question in questions:
        shares[question.set].append(share_recalled(question, weights[part_of(question)]))
    return ", ".join(f"{name} {mean(values):.3f}" for name, values in sorted(shares.items()))


def main(folder: Path) -> None:
    questions = [question for question in questions_in(folder) if question.evidence]
    print("WEIGHTS = Signals(")
    for name, weight in fit(questions)._asdict().items():
        print(f"    {name}={weight},")
    print(")")
    print("With its conversation left out of the fit:", held_out(questions, lambda question: question.fold))
    print("With its set left out of the fit:", held_out(questions, lambda question: question.set))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
