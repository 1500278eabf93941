"""Options that several commands share."""

import sys
from typing import Annotated

import typer

from threadkeep_cli.connection import fail

Scope = Annotated[str, typer.Option("--scope", "-s", envvar="THREADKEEP_SCOPE", help="Whose memory, such as user:42.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=0, help="How many of the newest. 0 is all.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Author = Annotated[str | None, typer.Option(help="Who is speaking.")]
StackName = Annotated[str, typer.Option(help="The stack name that you give to sam deploy.")]
Region = Annotated[str | None, typer.Option(help="The stack's AWS region.", show_default="your profile's")]
Profile = Annotated[str | None, typer.Option(help="The AWS profile to use.")]


def is_typed() -> bool:
    """Whether a person is there to be asked."""
    return sys.stdin.isatty()


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not is_typed():
        fail(f"{question} Add --yes to confirm.")
    typer.confirm(question, abort=True, err=True)
