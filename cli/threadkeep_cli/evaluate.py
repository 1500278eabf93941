"""`threadkeep eval`: measure extraction on your model, and recall on your conversations."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from threadkeep_cli.connection import UNAVAILABLE, connected, fail
from threadkeep_cli.output import one_line, print_json, progress

T = TypeVar("T")

app = typer.Typer()


@app.command("eval")
def evaluate(
    cases: Annotated[
        Path | None,
        typer.Argument(exists=True, help="A folder of recall cases, or a YAML file of extraction cases."),
    ] = None,
    max_tokens: Annotated[int, typer.Option(min=1, help="The recall budget.")] = 1000,
    as_json: Annotated[bool, typer.Option("--json", help="Print every outcome as JSON.")] = False,
) -> None:
    """Score extraction on the configured model or, given a folder, recall on its conversations."""
    if cases and (cases.is_dir() or cases.suffix == ".json"):
        _score_recall(sorted(cases.glob("*.json")) if cases.is_dir() else [cases], max_tokens, as_json)
    else:
        _score_extraction(cases, as_json)


def _score_extraction(path: Path | None, as_json: bool) -> None:
    from threadkeep.errors import ThreadkeepError
    from threadkeep.services import Services
    from threadkeep_cli.evaluation import extraction

    cases, services, outcomes = _load(extraction.load_cases, path or extraction.BUILT_IN), Services(), []
    try:
        model = services.required_model()
        with progress("Extracting", len(cases)) as advance:
            for case in cases:
                outcomes.append(extraction.run_case(model, case, services.bot.extract_focus))
                advance(1)
    except ThreadkeepError as error:
        fail(error.message, UNAVAILABLE)
    scores = defaultdict(list)
    for outcome in outcomes:
        scores[outcome.kind].append(float(not outcome.faults))
        if outcome.faults and not as_json:
            typer.echo(one_line(f"{outcome.kind}, {outcome.name}: {'; '.join(outcome.faults)}. Kept: {outcome.kept}"))
    scores["all"] = [score for kind in list(scores.values()) for score in kind]
    totals = {
        "unreadable_answers": sum(not outcome.readable for outcome in outcomes),
        "facts_kept": sum(len(outcome.kept) for outcome in outcomes),
        "facts_dropped": sum(outcome.dropped for outcome in outcomes),
    }
    _report(scores, totals, [asdict(outcome) for outcome in outcomes], as_json)


def _score_recall(paths: Sequence[Path], max_tokens: int, as_json: bool) -> None:
    from threadkeep_cli.evaluation import recall

    if not (cases := [_load(recall.load_case, path) for path in paths]):
        fail("That folder has no .json file. Save each conversation and its questions as one.")
    with connected() as client, progress("Recalling", sum(len(case.questions) for case in cases)) as advance:
        outcomes = [outcome for case in cases for outcome in recall.run_case(client, case, max_tokens, advance)]
    scores = defaultdict(list)
    for outcome in outcomes:
        scores[outcome.set].append(outcome.found)
        if outcome.kind:
            scores[f"{outcome.set}/{outcome.kind}"].append(outcome.found)
    _report(dict(sorted(scores.items())), {}, [asdict(outcome) for outcome in outcomes], as_json)


def _load(load: Callable[[Path], T], path: Path) -> T:
    import yaml
    from pydantic import ValidationError

    try:
        return load(path)
    except ValidationError as error:
        problem = error.errors()[0]
        fail(f"{path}: {'.'.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}")
    except (OSError, UnicodeDecodeError, yaml.YAMLError) as error:
        fail(f"{path}: {error}")


def _report(
    scores: Mapping[str, Sequence[float]], totals: Mapping[str, int], outcomes: Sequence[object], as_json: bool
) -> None:
    means = {name: {"score": sum(values) / len(values), "of": len(values)} for name, values in scores.items() if values}
    if as_json:
        print_json({"scores": means, **totals, "outcomes": outcomes})
        return
    for name, mean in means.items():
        typer.echo(f"{one_line(name):36} {mean['score']:.3f}  of {mean['of']}")
    for name, total in totals.items():
        typer.echo(f"{name.replace('_', ' '):36} {total}")
