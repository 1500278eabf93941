"""See what a scope remembers: as a list, day by day, or as the versions of one memory."""

from enum import StrEnum
from itertools import groupby, islice
from typing import TYPE_CHECKING, Annotated

import typer

from threadkeep_cli.connection import connected
from threadkeep_cli.options import AsJson, Limit, Scope
from threadkeep_cli.output import day_of, label, marks, one_line, print_entry, print_json

if TYPE_CHECKING:
    from threadkeep.api.answers import Memory, MemoryType

app = typer.Typer()


class Type(StrEnum):
    fact = "fact"
    event = "event"
    plan = "plan"
    note = "note"


Types = Annotated[list[Type] | None, typer.Option("--type", help="Only this type. May be repeated.")]
Since = Annotated[str | None, typer.Option(help="From this day or time, such as 2026-10-01.")]
Before = Annotated[str | None, typer.Option(help="The first day or time to leave out.")]


@app.command()
def memories(
    scope: Scope,
    with_replaced: Annotated[bool, typer.Option("--all", help="Also those that were replaced.")] = False,
    types: Types = None,
    since: Since = None,
    before: Before = None,
    limit: Limit = 0,
    as_json: AsJson = False,
) -> None:
    """List a scope's facts, events, plans and notes, newest first."""
    with connected() as client:
        matching = client.memories(
            scope,
            status="all" if with_replaced else "current",
            type=_names(types),
            since=since,
            before=before,
        )
        found = list(islice(matching, limit or None))
    if not found and not as_json:
        typer.echo("No memory matches." if types or since or before else "This scope has no memories.", err=True)
    _print(found, as_json)


@app.command()
def timeline(
    scope: Scope, types: Types = None, since: Since = None, before: Before = None, as_json: AsJson = False
) -> None:
    """Show what happened, was agreed and changed, day by day."""
    with connected() as client:
        matching = client.memories(scope, status="all", type=_names(types), since=since, before=before)
        true_once = [memory for memory in matching if not memory.never_true][::-1]
    found = sorted(true_once, key=lambda memory: (day_of(memory), memory.created_at))
    if as_json:
        print_json(found)
        return
    for day, entries in groupby(found, day_of):
        typer.secho(day, bold=True)
        for memory in entries:
            later = " (since changed)" if memory.status == "replaced" else ""
            typer.echo(f"  {memory.type:<6}{one_line(memory.text)}{later}")
    if not found:
        typer.echo("Nothing is on this timeline.", err=True)


@app.command()
def versions(
    scope: Scope,
    memory_id: Annotated[str, typer.Argument(metavar="ID", help="Any version's id, from `memories`.")],
    as_json: AsJson = False,
) -> None:
    """Show how a value changed: a memory's versions, oldest first."""
    with connected() as client:
        found = client.memory_history(memory_id, scope=scope)
    _print(found, as_json)


def _names(types: list[Type] | None) -> list["MemoryType"]:
    return [each.value for each in types or ()]


def _print(found: list["Memory"], as_json: bool) -> None:
    if as_json:
        print_json(found)
        return
    for memory in found:
        marked = marks(pinned=memory.pinned, replaced=memory.status == "replaced", never_true=memory.never_true)
        print_entry(f"{label(memory)}{marked} {memory.id}", memory.text)
