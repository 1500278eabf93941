"""Serve MCP on standard input and output, for desktop clients."""

import os
import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from threadkeep_cli.connection import address_and_key, errors_explained
from threadkeep_cli.options import is_typed


def mcp(
    scope: Annotated[
        str | None,
        typer.Option("--scope", "-s", help="Hold the model to this scope.", show_default="THREADKEEP_SCOPE, or none"),
    ] = None,
) -> None:
    """Give an MCP client that speaks stdio, such as Claude Desktop, the service's memory tools."""
    import asyncio

    from threadkeep.client.mcp_relay import McpEndpoint, Relay

    if scope is None:  # Typer would take an empty variable for none, and so open all of the key's scopes.
        scope = os.environ.get("THREADKEEP_SCOPE")
    with errors_explained():
        endpoint = McpEndpoint(*address_and_key(), scope)
    if is_typed():
        typer.echo(f"Relaying to {endpoint.url}/mcp. An MCP client starts this command; Ctrl-D ends it.", err=True)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Or Ctrl-C would wait for the next line of input.
    # With a buffer of its own, a client that has left causes no complaint when Python exits.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as outgoing:
        asyncio.run(Relay(endpoint, sys.stdin.buffer, outgoing).run())
