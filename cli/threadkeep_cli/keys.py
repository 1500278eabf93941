"""`threadkeep keys`: the API keys of a running service. Each command needs the root key."""

import json
from typing import Annotated, Any

import typer

from threadkeep_cli.connection import connected, fail
from threadkeep_cli.options import AsJson
from threadkeep_cli.output import one_line

app = typer.Typer(help="Create, list and revoke API keys. Needs the root key.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str | None, typer.Option(help="A label, for the list of keys.")] = None,
    tenant: Annotated[str, typer.Option(help="Any name but `default` shares nothing with the root key.")] = "default",
    read_only: Annotated[bool, typer.Option("--read-only", help="It may recall and list, but not write.")] = False,
    scope: Annotated[str | None, typer.Option(help="Hold it to this one scope.")] = None,
    prefix: Annotated[str | None, typer.Option(help="Hold it to the scopes that start with this.")] = None,
    as_json: AsJson = False,
) -> None:
    """Create a key and print it. It cannot be shown again."""
    wanted = {"name": name, "tenant": tenant, "read_only": read_only, "scope": scope, "prefix": prefix}
    with connected() as client:
        created = client.request("POST", "/v1/keys", json=wanted)
    typer.echo(f"Created {_describe(created)}. The key is shown only this once.", err=True)
    typer.echo(json.dumps(created) if as_json else created["key"])


@app.command("list")
def list_keys(
    tenant: Annotated[str | None, typer.Option(help="Only this tenant's keys.")] = None, as_json: AsJson = False
) -> None:
    """List the keys, oldest first."""
    with connected() as client:
        keys = [key.model_dump(mode="json") for key in sorted(client.keys(tenant=tenant), key=lambda k: k.created_at)]
    if as_json:
        typer.echo(json.dumps(keys))
        return
    for key in keys:
        revoked = f", revoked {key['revoked_at'][:10]}" if key["revoked_at"] else ""
        typer.echo(f"{_describe(key)}, created {key['created_at'][:10]}{revoked}")
    if not keys:
        typer.echo("No keys yet. Make one with `threadkeep keys create`.", err=True)


@app.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID", help="The key's id, or the key itself.")]) -> None:
    """Revoke a key. It stops working within a minute."""
    from threadkeep.domain.key_format import KEY, KEY_ID

    if whole := KEY.fullmatch(key_id):
        key_id = whole[1]
    if not KEY_ID.fullmatch(key_id):  # It may be a secret, so it is neither repeated nor sent.
        fail("ID: this is not a key's id. See `threadkeep keys list`.")
    with connected() as client:
        client.revoke_key(key_id)
    typer.echo(f"Revoked {key_id}. It stops working within a minute.")


def _describe(key: dict[str, Any]) -> str:
    reach = "all scopes"
    if key["scope"] or key["prefix"]:
        reach = f'scope "{key["scope"]}"' if key["scope"] else f'scopes that start with "{key["prefix"]}"'
    label = f" ({key['name']})" if key["name"] else ""
    rights = "reads" if key["read_only"] else "reads and writes"
    return one_line(f'{key["id"]}{label}: tenant "{key["tenant"]}", {rights} {reach}')
