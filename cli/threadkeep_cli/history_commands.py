"""See a scope's messages and threads, and delete a thread."""

from itertools import islice
from typing import Annotated

import typer

from threadkeep_cli.connection import connected
from threadkeep_cli.options import AsJson, Limit, Scope, Yes, confirm
from threadkeep_cli.output import counted, marks, one_line, print_entry, print_json

app = typer.Typer()


@app.command()
def history(
    scope: Scope,
    thread: Annotated[str | None, typer.Option(help="One thread.", show_default="all")] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """Show a scope's latest messages, in the order said."""
    with connected() as client:
        found = list(islice(client.messages(scope, thread=thread), limit or None))[::-1]
    if as_json:
        print_json(found)
        return
    for message in found:
        who = f"{message.author or message.role} in {message.thread}{marks(forgotten=message.forgotten)}"
        print_entry(f"{message.created_at:%Y-%m-%d %H:%M} {who} {message.id}", message.content)
    if not found:
        typer.echo("There are no messages here.", err=True)


@app.command()
def threads(scope: Scope, as_json: AsJson = False) -> None:
    """List a scope's threads."""
    with connected() as client:
        found = list(client.threads(scope))
    if as_json:
        print_json(found)
        return
    for each in found:
        said_at = each.last_said_at or each.last_stored_at
        typer.echo(f"{said_at:%Y-%m-%d %H:%M} {one_line(each.thread)}: {counted(each.messages, 'message')}")
    if not found:
        typer.echo("This scope has no threads.", err=True)


@app.command()
def delete_thread(
    scope: Scope,
    thread: Annotated[str, typer.Argument(help="Its name, from `threads`.")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Delete a thread and what was learned only from it."""
    with connected() as client:
        confirm(one_line(f"Delete the thread {thread} of {scope} at {client.url}, and what only it taught?"), yes)
        deleted = client.delete_thread(scope, thread)
    if as_json:
        print_json(deleted)
    elif deleted.finished:
        typer.echo(f"Deleted {counted(deleted.messages, 'message')}.")
    else:
        typer.echo(f"Deleting {counted(deleted.messages, 'message')}. The service finishes this by itself.")
