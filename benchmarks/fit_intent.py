"""Fit the weights of threadkeep.search.intent, and score them on intent_held_out.txt, which the fit never sees.

    python benchmarks/fit_intent.py           # fit, write the weights into the package, print the figures
    python benchmarks/fit_intent.py --check   # write nothing, and fail if the package has other weights

The examples in intent_examples/ were written and labelled by a model: a file for each language, a [heading] for
each kind, a message a line. The same model wrote the held-out lines and the package's cue words, so expect lower
figures on real messages. Choose features and penalties on a part of the examples, never on the held-out lines.
"""

import argparse
import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from threadkeep.search.intent import START_SCORES, STEP, WEIGHTS_FILE, ZERO_CODE, Intent, features, read_intent
from threadkeep.text.folding import fold

KINDS = Intent._fields
GENERAL = ("task", "knowledge")
WIDE = ("history", "count", "period", "summary")
# The two decisions that hang on the model: the kinds whose chances are added, and the thresholds to report.
DECISIONS = {"silence": (GENERAL, (0.5, 0.6, 0.7, 0.8, 0.9)), "wide": (WIDE, (0.15, 0.3, 0.5))}
EXAMPLE_FILES = sorted(Path(__file__).with_name("intent_examples").glob("*.txt"))
HELD_OUT_FILE = Path(__file__).with_name("intent_held_out.txt")
ROUNDS = 60
PENALTY = 0.045
GROUP_PENALTY = 0.006  # A group of cue words says more about unseen text than one word does.
PERSONAL_WEIGHT = 1.5  # Taking a personal message for a general one silences recall, so it costs more.
MIXED_MESSAGES = 500
LONG_MESSAGES = 2000
MOST_FEATURES = 9000
MOST_STEPS = 46  # Keeps a weight's character printable.


class Example(NamedTuple):
    language: str
    kind: str
    folded: str


def read_examples(paths: list[Path]) -> list[Example]:
    examples = []
    for path in paths:
        kind = ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                kind = line.strip("[]")
            elif line:
                examples.append(Example(path.stem, kind, fold(line)))
    return examples


def mixed_messages(examples: list[Example]) -> list[Example]:
    """Join general messages to personal ones: a message with any personal part needs recall."""
    chance = random.Random(0)
    general = [each for each in examples if each.kind in GENERAL]
    mixed = []
    for personal in chance.sample([each for each in examples if each.kind not in GENERAL], MIXED_MESSAGES):
        other = chance.choice([each for each in general if each.language == personal.language])
        mixed.append(personal._replace(folded=" ".join(chance.sample([personal.folded, other.folded], 2))))
    return mixed


def long_messages(examples: list[Example]) -> list[Example]:
    """Put lookups and statements before other personal messages, or length alone would pass for a wide question."""
    chance = random.Random(0)
    lookups = [each for each in examples if each.kind == "lookup"]
    longer = []
    for last in chance.choices(lookups + [each for each in examples if each.kind not in GENERAL], k=LONG_MESSAGES):
        alike = [each.folded for each in lookups if each.language == last.language]
        before = chance.sample(alike, chance.randint(1, 4 if last.kind == "lookup" else 1))
        longer.append(last._replace(folded=". ".join([*before, last.folded])))
    return longer


def fit(examples: list[Example], names: list[str]) -> np.ndarray:
    """Softmax regression by Adam. Returns a row for each kind and a column for each named feature."""
    column_of = {name: column for column, name in enumerate(names)}
    found = [sorted(features(each.folded)) for each in examples]
    rows, columns = np.array(
        [(row, column_of[name]) for row, some in enumerate(found) for name in some if name in column_of]
    ).T.copy()
    scale = 1 / np.sqrt([len(some) or 1 for some in found])
    truth = np.array([[each.kind == kind for each in examples] for kind in KINDS])
    cost = np.array([1 if each.kind in GENERAL else PERSONAL_WEIGHT for each in examples])
    penalty = np.array([GROUP_PENALTY if name[0] == "@" and name[1:].isalpha() else PENALTY for name in names])
    weights, speed, spread = np.zeros((3, len(KINDS), len(names)))
    for step in range(1, ROUNDS + 1):
        sums = np.array([np.bincount(rows, each[columns], len(examples)) for each in weights])
        odds = np.exp(sums * scale + np.array(START_SCORES)[:, None])
        errors = (odds / odds.sum(axis=0) - truth) * cost * scale
        slope = np.array([np.bincount(columns, each[rows], len(names)) for each in errors]) + penalty * weights
        speed = 0.9 * speed + 0.1 * slope
        spread = 0.99 * spread + 0.01 * slope**2
        weights -= 0.3 * speed / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-8)
    return weights


def fit_pruned(examples: list[Example]) -> str:
    """Fit, keep the strongest features and fit those again. Returns the text of the weights file."""
    names = sorted({name for each in examples for name in features(each.folded)})
    strength = np.ptp(fit(examples, names), axis=0).round(6)
    names = sorted(names[column] for column in np.argsort(-strength, kind="stable")[:MOST_FEATURES])
    weights = fit(examples, names)
    codes = np.rint(weights / STEP).clip(-MOST_STEPS, MOST_STEPS).astype(int) + ZERO_CODE
    return "".join(f"{name}\t{''.join(map(chr, row))}\n" for name, row in zip(names, codes.T, strict=True))


def report(examples: list[Example]) -> None:
    read = [(each, read_intent(each.folded)) for each in examples]
    confusion = Counter((each.kind, KINDS[intent.index(max(intent))]) for each, intent in read)
    print(f"right: {sum(confusion[kind, kind] for kind in KINDS)}/{len(read)}")
    print("label \\ read as", *KINDS)
    for label in KINDS:
        print(f"{label:15}", *(f"{confusion[label, kind]:{len(kind)}}" for kind in KINDS))
    print(f"mean chance of the likeliest kind: {np.mean([max(intent) for _, intent in read]):.2f}")
    for decision, (kinds, thresholds) in DECISIONS.items():
        print(f"{decision}: lines with {' + '.join(kinds)} over", *thresholds)
        for label, wanted in (("rightly", True), ("wrongly", False)):
            chances = [
                sum(getattr(intent, kind) for kind in kinds) for each, intent in read if (each.kind in kinds) == wanted
            ]
            print(
                f"  {label}:", *(f"{sum(chance > limit for chance in chances)}/{len(chances)}" for limit in thresholds)
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="compare with the package's weights; write nothing")
    check = parser.parse_args().check
    training = read_examples(EXAMPLE_FILES)
    weights = fit_pruned(training + mixed_messages(training) + long_messages(training))
    if not check:
        WEIGHTS_FILE.write_text(weights, encoding="utf-8", newline="\n")
    elif weights != WEIGHTS_FILE.read_text(encoding="utf-8"):
        raise SystemExit(f"{WEIGHTS_FILE.name} is out of date. Run benchmarks/fit_intent.py.")
    report(read_examples([HELD_OUT_FILE]))


if __name__ == "__main__":
    main()
