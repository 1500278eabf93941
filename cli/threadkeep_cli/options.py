"""Options that several commands share."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from threadkeep_cli.connection import fail

Scope = Annotated[str, typer.Option("--scope", "-s", envvar="THREADKEEP_SCOPE", help="Whose memory, such as user:42.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=0, help="How many of the newest. 0 is all.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Author = Annotated[str | None, typer.Option(help="Who is speaking.")]
StackName = Annotated[
    str | None, typer.Option(help="The stack's name.", show_default="samconfig.toml's, or threadkeep")
]
Region = Annotated[
    str | None, typer.Option(help="The stack's AWS region.", show_default="samconfig.toml's, or your profile's")
]
Profile = Annotated[str | None, typer.Option(help="The AWS profile to use.")]


class StackCommand(TyperCommand):
    """A command whose `--stack` may stand without a name. The option's value is then empty."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        following = [*args[1:], "-"]
        bare = [arg == "--stack" and after.startswith("-") for arg, after in zip(args, following, strict=False)]
        return super().parse_args(ctx, ["--stack=" if alone else arg for arg, alone in zip(args, bare, strict=True)])


def is_typed() -> bool:
    """Whether a person is there to be asked."""
    return sys.stdin.isatty()


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not is_typed():
        fail(f"{question} Add --yes to confirm.")
    typer.confirm(question, abort=True, err=True)
