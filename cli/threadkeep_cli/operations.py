"""`threadkeep doctor` and `threadkeep redrive`."""

import json
import os
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from threadkeep_cli.connection import UNAVAILABLE, connected, fail
from threadkeep_cli.options import AsJson, Profile, Region, StackName
from threadkeep_cli.output import one_line
from threadkeep_cli.secrets import DATABASE_URL

if TYPE_CHECKING:
    from threadkeep.doctor.findings import Finding

app = typer.Typer()

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


class Queue(StrEnum):
    jobs = "jobs"
    chat = "chat"


@app.command()
def doctor(
    stack: Annotated[
        str | None, typer.Option(help="Check this AWS stack, also before or after a failed deploy.")
    ] = None,
    here: Annotated[bool, typer.Option("--here", help="Check this shell's settings, not a running service.")] = False,
    region: Region = None,
    profile: Profile = None,
    as_json: AsJson = False,
) -> None:
    """Check the settings, database, cache, models and backlog, and say how to mend each fault.

    Each model is called once, with a few tokens. Exits with 1 if there is a fault.
    """
    if here and stack:
        raise typer.BadParameter("give only one of --here and --stack.")
    findings = _examine(stack, here, region, profile)
    if as_json:
        typer.echo(json.dumps([finding.model_dump() for finding in findings]))
    else:
        for finding in findings:
            level = typer.style(f"{finding.level:<8}", fg=_COLOURS[finding.level])
            typer.echo(f"{level} {one_line(finding.check):<13} {one_line(finding.message)}")
    if any(finding.level == "fault" for finding in findings):
        raise typer.Exit(1)


def _examine(stack: str | None, here: bool, region: str | None, profile: str | None) -> list["Finding"]:
    from threadkeep_cli import checkup
    from threadkeep_cli.deployed import aws_session

    if stack:
        with aws_session(region, profile) as session:
            return checkup.check_stack(session, stack)
    if not here and _has_service():
        with connected() as client:
            return checkup.check_service(client)
    if not here and not os.environ.get(DATABASE_URL):
        fail(
            f"Nothing to check. Start `threadkeep dev`, set THREADKEEP_URL or {DATABASE_URL}, or give --stack.",
            UNAVAILABLE,
        )
    return checkup.check_here()


def _has_service() -> bool:
    if os.environ.get("THREADKEEP_URL") or sys.platform == "win32":
        return bool(os.environ.get("THREADKEEP_URL"))
    from threadkeep_local.running import find_running_dev

    return find_running_dev() is not None


@app.command()
def redrive(
    stack: StackName = "threadkeep",
    queue: Annotated[Queue, typer.Option(help="Replayed chat messages are answered, however late.")] = Queue.jobs,
    region: Region = None,
    profile: Profile = None,
) -> None:
    """Put a deployed stack's dead letters back on their queue. Mend what made them fail first."""
    from threadkeep_cli import dead_letters
    from threadkeep_cli.deployed import aws_session, find_stack

    with aws_session(region, profile) as session:
        if (found := find_stack(session, stack)) is None:
            fail(f"{session.region_name} has no stack named {stack}. Check --stack and --region.")
        source, target = (found.outputs.get(output) for output in dead_letters.QUEUES[queue])
        if not source or not target:
            fail(f"The stack {stack} has no {queue} queue.")
        replayed = dead_letters.replay(session.client("sqs"), source, target)
    typer.echo(f"Put {replayed.moved:,} back on the {queue} queue.")
    if replayed.too_old:
        fail(
            f"Left {replayed.too_old:,} that are over {dead_letters.OLDEST.days} days old: they could undo an erasure."
        )
