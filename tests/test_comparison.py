"""The comparison with mem0 counts mem0 at its best."""

import runpy
from pathlib import Path

SCORES = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/rig/scores.py"))


def contest(results, **figures):
    scores = SCORES["Scores"]()
    scores.results.update(results)
    for measure, (ours, *theirs) in figures.items():
        scores.figures[measure] = {SCORES["OURS"]: ours} | dict(zip(results, theirs, strict=True))
    return scores


def test_each_measure_takes_its_own_best_set_up():
    scores = contest({"shipped": 400, "indexed": 400}, recall=(4, 20, 8), append=(4, 10, 12))

    assert scores.pair("recall") == (4, 8)
    assert scores.pair("append").ratio == 2.5


def test_a_set_up_that_returns_fewer_results_counts_in_no_measure():
    scores = contest({"shipped": 399, "indexed": 400}, recall=(4, 2, 8), append=(4, 6, 12))

    assert not scores.is_counted("shipped")
    assert [scores.pair(measure).theirs for measure in ("recall", "append")] == [8, 12]


def test_each_measure_takes_the_contest_with_the_lower_ratio():
    contests = [
        contest({"indexed": 400}, recall=(4, 8), append=(2, 8)),
        contest({"indexed": 400}, recall=(10, 9), append=(2, 12)),
    ]

    assert SCORES["least_favourable"](contests, "recall").ratio == 0.9
    assert SCORES["least_favourable"](contests, "append").ratio == 4
