"""See what scopes hold and what waits, and erase one."""

from typing import TYPE_CHECKING, Annotated

import typer

from threadkeep_cli.connection import connected
from threadkeep_cli.options import AsJson, Yes, confirm
from threadkeep_cli.output import counted, one_line, print_json, totals

if TYPE_CHECKING:
    from threadkeep.api.answers import ModelUsage

app = typer.Typer()


@app.command()
def status(
    scope: Annotated[str | None, typer.Option("--scope", "-s", help="One scope.", show_default="all")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the counts, the backlog, the last failure and what the models used."""
    with connected() as client:
        found = client.status(scope)
    if as_json:
        print_json(found)
        return
    failure, age = found.last_failure, found.backlog_age_seconds
    rows = {
        "Service": client.url,
        "Stored": totals(found.messages, found.memories, found.events),
        "To embed": counted(found.unembedded, "passage"),
        "To extract": counted(found.unextracted, "message") + (f"; work has waited {age:,.0f} s" if age else ""),
        "Set aside": found.failed and counted(found.failed, "message"),
        "Held": found.held and counted(found.held, "imported message"),
        "Last failure": failure and f"{failure.at:%Y-%m-%d %H:%M} {failure.step} in {failure.scope}: {failure.reason}",
    }
    for name, value in rows.items():
        if value:
            typer.echo(f"{name:<13}{one_line(str(value))}")
    if found.usage:
        typer.echo("\nModel usage of all scopes in the last 30 days")
        for used in found.usage:
            typer.echo(f"{used.purpose.title():<13}{_usage_line(used)}")


def _usage_line(used: "ModelUsage") -> str:
    calls = counted(used.calls, "call") + (f" ({used.unmeasured_calls:,} unmeasured)" if used.unmeasured_calls else "")
    tokens = f"{counted(used.input_tokens, 'token')} in ({used.cached_tokens:,} cached), {used.output_tokens:,} out"
    price = "" if used.dollars is None else f", ${used.dollars:,.4f}"
    return f"{one_line(used.model)}: {calls}, {tokens}{price}"


@app.command()
def erase(
    scope: Annotated[str, typer.Option("--scope", "-s", help="The scope to erase.")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Delete a scope with all that it holds."""
    with connected() as client:
        held = client.status(scope)
        holdings = totals(held.messages, held.memories, held.events)
        confirm(one_line(f"Erase {scope} at {client.url}, with its {holdings}?"), yes)
        erased = client.erase(scope)
    if as_json:
        print_json(erased)
    else:
        typer.echo(f"Erased {totals(erased.messages, erased.memories)}.")
