"""`threadkeep doctor` and `threadkeep redrive`."""

import json
import os
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from threadkeep_cli.connection import UNAVAILABLE, connected, fail
from threadkeep_cli.options import AsJson, Profile, Region, StackCommand
from threadkeep_cli.output import one_line
from threadkeep_cli.secret_names import DATABASE_URL

if TYPE_CHECKING:
    from threadkeep.api.findings import Finding
    from threadkeep_local.running import DevQueues

app = typer.Typer()

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


class Queue(StrEnum):
    jobs = "jobs"
    chat = "chat"


@app.command(cls=StackCommand)
def doctor(
    stack: Annotated[
        str | None,
        typer.Option(help="Check this AWS stack, even a failed one. Alone, samconfig.toml's."),
    ] = None,
    here: Annotated[bool, typer.Option("--here", help="Check this shell's settings, not a running service.")] = False,
    region: Region = None,
    profile: Profile = None,
    as_json: AsJson = False,
) -> None:
    """Check the settings, database, cache, models and backlog, and say how to fix each problem.

    Each model is called once, with a few tokens. Exits with 1 if a check fails.
    """
    if here and stack is not None:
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

    stack, region, profile = _locate(stack, region, profile)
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


@app.command(cls=StackCommand)
def redrive(
    stack: Annotated[
        str | None, typer.Option(help="The AWS stack. With no name, samconfig.toml's.", show_default="your running dev")
    ] = None,
    queue: Annotated[Queue, typer.Option(help="Replayed chat messages are answered, however late.")] = Queue.jobs,
    region: Region = None,
    profile: Profile = None,
) -> None:
    """Put dead letters back on their queue. Fix what made them fail first."""
    from threadkeep_cli import dead_letters
    from threadkeep_cli.deployed import aws_session, find_stack

    stack, region, profile = _locate(stack, region, profile)
    outputs = dead_letters.QUEUES[queue]
    with aws_session(region, profile) as session:
        if stack:
            if (found := find_stack(session, stack)) is None:
                fail(f"{session.region_name} has no stack named {stack}. Check --stack and --region.")
            if not found.outputs.keys() >= set(outputs):
                fail(f"The stack {stack} has no {queue} queue.")
            sqs, urls = session.client("sqs"), found.outputs
        else:
            access_key, urls = _dev_queues()
            sqs = dead_letters.client_for_dev(session, urls[outputs[0]], access_key)
        replayed = dead_letters.replay(sqs, *(urls[output] for output in outputs))
    typer.echo(f"Put {replayed.moved:,} back on the {queue} queue of {stack or '`threadkeep dev`'}.")
    if replayed.too_old:
        fail(
            f"Left {replayed.too_old:,} that are over {dead_letters.OLDEST.days} days old: they could undo an erasure."
        )


def _dev_queues() -> "DevQueues":
    queues = None
    if sys.platform != "win32":
        from threadkeep_local.running import find_dev_queues

        queues = find_dev_queues()
    return queues or fail("No queues found. Start `threadkeep dev`, or name a stack in AWS with --stack.", UNAVAILABLE)


def _locate(stack: str | None, region: str | None, profile: str | None) -> tuple[str | None, str | None, str | None]:
    """The same three, completed from samconfig.toml if --stack was given."""
    from threadkeep_cli.samconfig import choose_target

    if stack is not None:
        target = choose_target(stack, region, profile)
        return target.stack, target.region, target.profile
    if region or profile:  # Or the command would quietly go to a running `dev`.
        raise typer.BadParameter("--region and --profile need --stack.")
    return None, None, None
