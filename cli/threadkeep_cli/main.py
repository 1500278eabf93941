"""The `threadkeep` command. Each command imports what it needs when it runs, so that start-up stays quick."""

import typer

from threadkeep_cli import connect, demo, dev, evaluate, keys, memory_commands, operations, secrets, transfer_commands

app = typer.Typer(
    help="Long-term memory for chatbots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # Its tracebacks can show local variables, and so keys.
)
app.command()(dev.dev)
app.command()(demo.demo)
app.command()(connect.connect)
app.add_typer(memory_commands.app)
app.add_typer(transfer_commands.app)
app.add_typer(operations.app)
app.add_typer(evaluate.app)
app.add_typer(keys.app, name="keys")
app.add_typer(secrets.app, name="secrets")


def main() -> None:
    app()
