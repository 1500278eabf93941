"""`threadkeep secrets`: a deployed stack's secrets, in AWS Systems Manager Parameter Store."""

import os
import re
import sys
from dataclasses import replace
from secrets import token_hex
from typing import TYPE_CHECKING, Annotated

import typer

from threadkeep_cli.options import Profile, Region, StackName
from threadkeep_cli.secret_names import CORE, DATABASE_URL, NAMES, ROOT_KEY

if TYPE_CHECKING:
    from mypy_boto3_ssm import SSMClient

    from threadkeep_cli.samconfig import Target

app = typer.Typer(help="Manage a deployed stack's secrets.", no_args_is_help=True)

_FORMS = {
    ROOT_KEY: (r"[!-~]{24,}", "must be at least 24 ASCII characters without spaces"),
    DATABASE_URL: (r"postgres(ql)?://\S+", "must be a URL that starts with postgresql://"),
    "THREADKEEP_REDIS_URL": (r"https://\S+", "must be Upstash's REST URL, which starts with https://"),
}


@app.command("set")
def set_secrets(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="The secrets to write. With none, those of a first deploy that are not stored yet."),
    ] = None,
    stack: StackName = None,
    region: Region = None,
    profile: Profile = None,
) -> None:
    """Store secrets, and make the root key and samconfig.toml if there are none.

    Each value comes from the environment variable of its name, or else from a hidden prompt.
    """
    from threadkeep_cli.deployed import aws_session
    from threadkeep_cli.samconfig import choose_target

    target = choose_target(stack, region, profile)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,127}", target.stack):
        raise SystemExit("--stack must start with a letter and hold only letters, digits and hyphens.")
    for position, name in enumerate(names or [], start=1):
        if name not in NAMES:  # Not repeated here: it may be a value, pasted in the wrong place.
            raise SystemExit(f"Argument {position} is not a secret's name. Give names only, from: {', '.join(NAMES)}")
    with aws_session(target.region, target.profile) as session:
        _store(session.client("ssm"), target.stack, names or [])
    _prepare_deploy(replace(target, region=session.region_name))


def _prepare_deploy(target: "Target") -> None:
    """See that `sam deploy` goes to the stack whose secrets were stored, or say that it does not."""
    from threadkeep_cli.samconfig import saved_target, write_if_missing

    if path := write_if_missing(target):
        typer.echo(f"Wrote {path}, the place for your settings. Next: sam build && sam deploy")
    elif (saved := saved_target()) and (saved.stack, saved.region or target.region) != (target.stack, target.region):
        typer.echo(
            f"A plain `sam deploy` goes to another stack, {saved.stack} in {saved.region or 'your default region'}. "
            f"For this one, change samconfig.toml or add: --stack-name {target.stack} --region {target.region}"
        )


def _store(ssm: "SSMClient", stack: str, names: list[str]) -> None:
    path = f"/threadkeep/{stack}/"
    found = ssm.get_parameters(Names=[path + name for name in (ROOT_KEY, *CORE)])["Parameters"]
    stored = {parameter["Name"].removeprefix(path) for parameter in found}

    # Everything is read and checked before anything is written.
    wanted = names or [name for name in CORE if name not in stored]
    values = {name: value for name in wanted if (value := _read(name, required=bool(names) or name == DATABASE_URL))}
    cache = {"THREADKEEP_REDIS_URL", "THREADKEEP_REDIS_TOKEN"}
    if len(lacking := cache - stored - values.keys()) == 1:
        raise SystemExit(f"The cache needs its URL and its token. Set {lacking.pop()} too.")

    for name, value in values.items():
        ssm.put_parameter(Name=path + name, Value=value, Type="SecureString", Overwrite=True)
        typer.echo(f"Stored {path}{name} in {ssm.meta.region_name}")
    if ROOT_KEY not in stored | values.keys():
        key = token_hex(24)
        ssm.put_parameter(Name=path + ROOT_KEY, Value=key, Type="SecureString")
        typer.echo(f"Made the root key, and stored it as {path}{ROOT_KEY}:\n{ROOT_KEY}={key}")
    elif not values:
        typer.echo("Nothing new to store. To change a secret, name it: threadkeep secrets set OPENAI_API_KEY")


def _read(name: str, required: bool) -> str:
    value = os.environ.get(name, "").strip()
    if not value and sys.stdin.isatty():
        question = CORE.get(name, name) + ("" if required else " (Enter to skip)")
        value = typer.prompt(question, hide_input=True, default=None if required else "", show_default=False).strip()
    if not value and required:
        raise SystemExit(f"{name} is missing. Set that environment variable, or run this in a terminal to be asked.")
    pattern, rule = _FORMS.get(name, (r"\S+", "must not hold spaces"))
    if value and not re.fullmatch(pattern, value):
        raise SystemExit(f"{name} {rule}.")
    return value
