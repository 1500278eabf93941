"""`threadkeep export`, `threadkeep import` and `threadkeep reread`."""

import sys
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from threadkeep_cli.connection import REFUSED, connected, fail
from threadkeep_cli.options import AsJson, Yes, confirm
from threadkeep_cli.output import counted, one_line, print_json, printable, progress, totals

if TYPE_CHECKING:
    from threadkeep import Client
    from threadkeep.api.records import Record
    from threadkeep_cli.transfer.source import Source

app = typer.Typer()

_SHOWN_PROBLEMS = 20
_LEFT_OUT = {
    "duplicates": "Already here",
    "forgotten": "Left out, as forgotten or deleted here",
    "removed": "Deleted here, as forgotten in the export",
}
_ERASED = (
    "Left out, as their scope was erased and they are older than that or have no time: {:,}. "
    "To bring them back, run this again with --restore."
)


class Kind(StrEnum):
    FACT = "fact"
    NOTE = "note"


class Agents(StrEnum):
    APART = "apart"
    MERGE = "merge"


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="The JSON Lines file to write, or - for standard output.")],
    scope: Annotated[str | None, typer.Option("--scope", "-s", help="One scope.", show_default="all")] = None,
    prefix: Annotated[str | None, typer.Option(help="The scopes that start with this.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an export that was cut short.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a scope, or all that your key covers, to a file."""
    from threadkeep_cli.transfer.export_file import export_to_file, export_to_stdout

    piped = str(file) == "-"
    if piped and (resume or as_json):
        raise typer.BadParameter("--resume and --json need a file.")
    with connected() as client:
        held = None if prefix else client.status(scope)
        with progress("Exporting", held.messages + held.memories + held.events if held else None) as advance:
            if piped:
                counts = export_to_stdout(client, scope, prefix, advance)
            else:
                try:
                    counts = export_to_file(client, scope, prefix, advance, file.resolve(), resume)
                except OSError as error:
                    fail(f"{file} cannot be written: {error.strerror}.")
    if as_json:
        print_json({"scopes": counts["scope"], "messages": counts["message"], "memories": counts["memory"]})
    else:
        what = totals(counts["message"], counts["memory"])
        typer.echo(f"Exported {what} of {counted(counts['scope'], 'scope')}.", err=piped)


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="An export of Threadkeep, ChatGPT, Claude or mem0, or a CSV or JSON.")],
    scope: Annotated[str | None, typer.Option("--scope", "-s", help="The scope for a file of one user.")] = None,
    prefix: Annotated[str, typer.Option(help="Put this before each user's id, such as user:")] = "",
    kind: Annotated[Kind | None, typer.Option(help="What rows without a role are.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="FIELD=COLUMN, such as scope=customer.")] = None,
    ignore_column: Annotated[list[str] | None, typer.Option(help="A column that is not to be read.")] = None,
    role: Annotated[list[str] | None, typer.Option(help="VALUE=user, VALUE=assistant or VALUE=skip.")] = None,
    state: Annotated[list[str] | None, typer.Option(help="VALUE=keep or VALUE=skip, for a row's status.")] = None,
    agents: Annotated[Agents | None, typer.Option(help="Whether a user's agents share a scope.")] = None,
    timezone: Annotated[str, typer.Option(help="The zone of times that have no offset.")] = "UTC",
    time_format: Annotated[str | None, typer.Option(help="For times not in ISO 8601, such as %d/%m/%Y.")] = None,
    encoding: Annotated[str, typer.Option(help="The file's encoding.", show_default="UTF-8")] = "utf-8-sig",
    memories: Annotated[bool, typer.Option("--memories", help="Also take the memories that Claude saved.")] = False,
    skip_bad_rows: Annotated[bool, typer.Option("--skip-bad-rows", help="Import the other rows.")] = False,
    restore: Annotated[bool, typer.Option("--restore", help="Also refill the scopes that were erased.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the records, and send nothing.")] = False,
    extract: Annotated[bool, typer.Option("--extract", help="Show the cost of learning facts, then start.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Import a file. All of it is checked first, and importing it again adds nothing."""
    from threadkeep_cli.transfer.rows import BadFile, Choices
    from threadkeep_cli.transfer.source import open_source

    try:
        choices = Choices(
            scope=scope,
            prefix=prefix,
            kind=kind and kind.value,
            columns=column or [],
            ignored_columns=ignore_column or [],
            role_pairs=role or [],
            state_pairs=state or [],
            agents=agents and agents.value,
            timezone=timezone,
            time_format=time_format,
            encoding=encoding,
            memories=memories,
        )
        source = open_source(file, choices)
        _report_reading(source, skip_bad_rows)
        if dry_run:
            needs_escapes = sys.stdout.encoding.lower() != "utf-8"
            for record in source.preview():
                typer.echo(printable(record.model_dump_json(exclude_none=True, ensure_ascii=needs_escapes)))
            return
        with connected() as client:
            result: dict[str, Any] = dict(_send(client, source, restore), scopes=len(source.scopes))
            if not as_json:
                _report_import(result, source.has_held and not extract)
            if result["erased"]:
                typer.echo(_ERASED.format(result["erased"]), err=as_json)
            if extract:
                result["extraction"] = _extract(client, source.scopes, yes)
    except BadFile as error:
        fail(f"{file}: {error}")
    if as_json:
        print_json(result)


@app.command()
def reread(
    scope: Annotated[str | None, typer.Option("--scope", "-s", help="One scope.", show_default="all")] = None,
    prefix: Annotated[str | None, typer.Option(help="The scopes that start with this.")] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Read history that gave only facts again, for events and plans. Shows the cost first."""
    if scope and prefix:
        raise typer.BadParameter("Give --scope or --prefix, not both.")
    with connected() as client:
        names = [scope] if scope else [found.scope for found in client.scopes(prefix=prefix)]
        result = _extract(client, names, yes, reread=True)
    if as_json:
        print_json(result)


def _report_reading(source: "Source", skip_bad_rows: bool) -> None:
    for line in source.remarks + source.problems[: None if skip_bad_rows else _SHOWN_PROBLEMS]:
        typer.echo(one_line(line), err=True)
    if source.problems and not skip_bad_rows:
        bad = counted(len(source.problems), "bad row")
        fail(f"Nothing was imported. Fix the {bad}, or add --skip-bad-rows.", REFUSED)
    if not source.scopes:
        fail("Nothing was imported: the file holds no messages, facts or notes.")


def _send(client: "Client", source: "Source", restore: bool) -> Counter[str]:
    from threadkeep.api.records import Imported
    from threadkeep.errors import Conflict, Erased, ThreadkeepError

    counts: Counter[str] = Counter()

    def send(page: "list[Record]") -> None:
        try:
            counts.update(dict(client.import_records(page, exported_at=source.exported_at, restore=restore)))
        except Conflict as error:
            if isinstance(error, Erased) or not source.has_lasting_ids:
                raise
            # An earlier export worded one of these otherwise. The page was refused whole, so halving finds which.
            if len(page) == 1:
                counts.update(dict(Imported.model_validate({"duplicates": 1})))
            else:
                send(page[: len(page) // 2])
                send(page[len(page) // 2 :])

    with progress("Importing", source.count) as advance:
        for page in source.pages():
            try:
                send(page)
            except ThreadkeepError as error:
                if counts:
                    error.message += " Part of the file is imported; run this again for the rest."
                raise
            advance(len(page))
    return counts


def _report_import(counts: dict[str, int], offer_extraction: bool) -> None:
    typer.echo(f"Imported {totals(counts['messages'], counts['memories'])} into {counted(counts['scopes'], 'scope')}.")
    counts = counts | {"forgotten": counts["forgotten"] - counts["erased"]}  # Those have a line of their own.
    for name, meaning in _LEFT_OUT.items():
        if counts[name]:
            typer.echo(f"{meaning}: {counts[name]:,}.")
    if offer_extraction and (counts["messages"] or counts["duplicates"]):
        typer.echo("To learn facts from imported messages, run this again with --extract. It shows the cost first.")


def _extract(client: "Client", scopes: Iterable[str], yes: bool, *, reread: bool = False) -> dict[str, Any]:
    names = sorted(scopes)
    total: Counter[str] = Counter()
    waiting = []
    with progress("Estimating", len(names)) as advance:
        for name in names:
            estimate = client.estimate_extraction(name, reread=reread)
            total.update(estimate.model_dump(exclude={"model"}, exclude_none=True))
            waiting += [name] if estimate.messages else []
            advance(1)
    if not waiting:
        nothing = "No message needs to be read again." if reread else "No imported message is waiting to be extracted."
        typer.echo(nothing, err=True)
        return dict(total)
    if estimate.model is None:
        start = "The" if reread else "The file is imported, but the"
        fail(f"{start} service has no chat model to extract with. Give it OPENAI_API_KEY.")
    price = (
        f", or ${max(total['dollars'], 0.01):,.2f} at the price in THREADKEEP_MODEL_PRICES"
        if "dollars" in total
        else ""
    )
    typer.echo(
        f"Extracting {counted(total['messages'], 'message')} with {one_line(estimate.model)} takes about "
        f"{counted(total['calls'], 'call')}, {total['input_tokens']:,} tokens in and {total['output_tokens']:,} out"
        f"{price}.",
        err=True,
    )
    confirm("Extract them?", yes)
    with progress("Starting", len(waiting)) as advance:
        for name in waiting:
            client.flush(name, imported=not reread, reread=reread)
            advance(1)
    typer.echo("Extraction has started. Follow it with `threadkeep status`.", err=True)
    return dict(total)
