"""The `threadkeep` command. Each command imports what it needs when it runs, so that start-up stays quick."""

from typing import Annotated

import typer

from threadkeep import __version__
from threadkeep_cli import (
    connect,
    demo,
    dev,
    evaluate,
    history_commands,
    keys,
    listing_commands,
    mcp,
    memory_commands,
    operations,
    scope_commands,
    secrets,
    transfer_commands,
)

app = typer.Typer(
    help="Long-term memory for chatbots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # Its tracebacks can show local variables, and so keys.
)
app.command()(dev.dev)
app.command()(demo.demo)
app.command()(connect.connect)
app.command()(mcp.mcp)
app.add_typer(memory_commands.app)
app.add_typer(listing_commands.app)
app.add_typer(history_commands.app)
app.add_typer(scope_commands.app)
app.add_typer(transfer_commands.app)
app.add_typer(operations.app)
app.add_typer(evaluate.app)
app.add_typer(keys.app, name="keys")
app.add_typer(secrets.app, name="secrets")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"threadkeep {__version__}")
        raise typer.Exit


@app.callback()
def _own_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Declares the options that come before a command."""


def main() -> None:
    app()
