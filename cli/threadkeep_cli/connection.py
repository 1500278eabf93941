"""Finds the service for a command, and turns what goes wrong into one line and an exit code."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

from threadkeep_cli.output import one_line

if TYPE_CHECKING:
    from threadkeep import Client

# 2 is Typer's, for a command line that it cannot read.
REFUSED = 1
NOT_ALLOWED = 3
UNAVAILABLE = 4

_LISTING_COMMANDS = {"/v1/memories": "memories", "/v1/threads": "threads", "/v1/keys": "keys list"}


def fail(message: str, code: int = REFUSED) -> NoReturn:
    typer.echo(one_line(message), err=True)
    raise typer.Exit(code)


@contextmanager
def connected() -> Iterator["Client"]:
    from threadkeep import Client

    with errors_explained(), Client(*address_and_key()) as client:
        yield client


@contextmanager
def errors_explained() -> Iterator[None]:
    from threadkeep.errors import Forbidden, RateLimited, ThreadkeepError, Unauthorized, Unavailable

    try:
        yield
    except (Unauthorized, Forbidden) as error:
        fail(error.message, NOT_ALLOWED)
    except (Unavailable, RateLimited) as error:
        fail(error.message, UNAVAILABLE)
    except ThreadkeepError as error:
        fail(_in_commands(error.message))


def _in_commands(message: str) -> str:
    """The service's advice names routes. Here it names the commands that call them."""
    for route, command in _LISTING_COMMANDS.items():
        message = message.replace(f"with GET {route}.", f"with `threadkeep {command}`.")
    return message


def address_and_key() -> tuple[str, str]:
    url, key = os.environ.get("THREADKEEP_URL"), os.environ.get("THREADKEEP_API_KEY")
    if not (url and key) and sys.platform != "win32":
        from threadkeep_local.running import find_running_dev

        dev = find_running_dev()
        # A local key is good for its own address, and is shown to no other.
        if dev and (url or dev.url).rstrip("/") == dev.url:
            url, key = dev.url, key or dev.key
    if not url:
        fail("No service found. Start `threadkeep dev`, or set THREADKEEP_URL and THREADKEEP_API_KEY.", UNAVAILABLE)
    if not key:
        fail("THREADKEEP_API_KEY is not set. Set it to a key of the service at THREADKEEP_URL.", NOT_ALLOWED)
    return url, key
