"""`threadkeep connect`: point a chat platform at the service."""

import json
import os
import re
import sys
from enum import StrEnum
from typing import Annotated

import typer

from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep.chat.platforms.slash_commands import MESSAGE_COMMAND, SLASH_COMMANDS
from threadkeep.errors import ThreadkeepError
from threadkeep_cli.connection import UNAVAILABLE, fail

PlatformName = StrEnum("PlatformName", [platform.name for platform in PLATFORMS])  # type: ignore[misc]
_GO_LIVE = "Switch the app to Live mode in its dashboard, or real messages may not reach it."


def connect(
    platform: Annotated[PlatformName, typer.Argument(help="The chat platform.")],
    url: Annotated[str, typer.Option(envvar="THREADKEEP_URL", help="The service's public address: the stack's Url.")],
    name: Annotated[str, typer.Option(help="What the bot is called in Slack's manifest.")] = "Threadkeep",
    account: Annotated[str | None, typer.Option(help="The WhatsApp Business Account's id, to subscribe to it.")] = None,
) -> None:
    """Set up a chat platform, or print what to paste into its settings.

    A token that this needs comes from the environment variable of its name, or else from a hidden prompt.
    """
    if not re.fullmatch(r"https?://[^\s?#]+", url):
        raise SystemExit("--url must be the service's address, such as https://abc.execute-api.eu-west-1.amazonaws.com")
    if not url.startswith("https://"):
        _tell("The platforms call only public https addresses. Put a tunnel in front of `threadkeep dev`.\n")
    webhook = f"{url.rstrip('/')}/webhooks/{platform}"
    if account is not None and (platform != "whatsapp" or not re.fullmatch(r"[0-9]+", account)):
        raise SystemExit("--account is for whatsapp, and takes the digits of the WhatsApp Business Account's id.")
    try:
        if account:
            _subscribe_whatsapp(account)
        else:
            _GUIDES[platform](webhook, name)
    except ThreadkeepError as error:
        if error.retry_after is not None:
            fail(f"{platform.title()} is out of reach or busy ({error.message}). Try again later.", UNAVAILABLE)
        raise SystemExit(
            f"{platform.title()} did not take the set-up: {error.message}. Check the token, and that the stack is "
            f"deployed with {platform.title()} turned on and answers at {webhook}."
        ) from None


def _tell(text: str) -> None:
    typer.echo(text, err=True)


def _token(name: str) -> str:
    if value := os.environ.get(name, "").strip():
        return value
    if not sys.stdin.isatty():
        raise SystemExit(f"{name} is missing. Set that environment variable, or run this in a terminal to be asked.")
    return str(typer.prompt(name, hide_input=True)).strip()


def _slack(webhook: str, name: str) -> None:
    manifest = {
        "display_information": {"name": name, "description": "An assistant that remembers"},
        "features": {
            "bot_user": {"display_name": name, "always_online": True},
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        },
        "oauth_config": {
            "scopes": {
                "bot": [
                    "app_mentions:read",
                    "channels:history",
                    "chat:write",
                    "groups:history",
                    "im:history",
                    "mpim:history",
                    "users:read",
                ]
            }
        },
        "settings": {
            "event_subscriptions": {
                "request_url": webhook,
                "bot_events": ["app_mention", "message.channels", "message.groups", "message.im", "message.mpim"],
            },
            "interactivity": {"is_enabled": True, "request_url": webhook},
        },
    }
    typer.echo(json.dumps(manifest, indent=2))
    _tell(
        "\n1. At https://api.slack.com/apps, create an app from the manifest above, and install it.\n"
        "2. Run: threadkeep secrets set SLACK_SIGNING_SECRET SLACK_BOT_TOKEN\n"
        "3. Deploy with EnableSlack=true, and with NoteWriters set to those who may save notes, as in slack:U1.\n"
        "4. Under the app's Event Subscriptions, have Slack verify the URL again."
    )


def _telegram(webhook: str, _name: str) -> None:
    from threadkeep.chat.platforms.telegram.send import bot_api

    token, secret = _token("TELEGRAM_BOT_TOKEN"), _token("TELEGRAM_WEBHOOK_SECRET")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret):
        raise SystemExit("TELEGRAM_WEBHOOK_SECRET may hold only letters, digits, _ and -, and at most 256 of them.")
    updates = ["message", "edited_message"]
    bot_api(token, "setWebhook", {"url": webhook, "secret_token": secret, "allowed_updates": updates})
    menu = [{"command": name, "description": command.description} for name, command in SLASH_COMMANDS.items()]
    bot_api(token, "setMyCommands", {"commands": menu})
    typer.echo(f"Telegram now sends the bot's messages to {webhook}")


def _discord(webhook: str, _name: str) -> None:
    from threadkeep.chat.platforms.discord.send import discord_api

    token = _token("DISCORD_BOT_TOKEN")
    # Installed to servers only, for their channels and for direct messages with the bot.
    places = {"integration_types": [0], "contexts": [0, 1]}
    commands: list[dict[str, object]] = [
        {
            "name": name,
            "description": command.description,
            "options": [{"type": 3, "name": command.argument, "description": command.description, "required": True}]
            if command.argument
            else [],
            **places,
        }
        for name, command in SLASH_COMMANDS.items()
    ]
    commands.append({"name": MESSAGE_COMMAND, "type": 3, **places})
    response = discord_api("PATCH", "/applications/@me", {"interactions_endpoint_url": webhook}, token)
    application = response.body["id"].id
    if response.status < 300:
        response = discord_api("PUT", f"/applications/{application}/commands", commands, token)
    if response.status >= 300:
        raise response.failure(response.body["message"].text)
    typer.echo(f"Discord now sends {', '.join(f'/{name}' for name in SLASH_COMMANDS)} to {webhook}")
    invitation = f"https://discord.com/oauth2/authorize?client_id={application}&scope=bot+applications.commands"
    typer.echo(f"Add the bot to a server: {invitation}")


def _whatsapp(webhook: str, _name: str) -> None:
    typer.echo(
        "1. Run: threadkeep secrets set WHATSAPP_APP_SECRET WHATSAPP_VERIFY_TOKEN WHATSAPP_ACCESS_TOKEN\n"
        "   Make up the verify token. The access token must be a system user's, as the dashboard's expires.\n"
        "2. Deploy with EnableWhatsApp=true.\n"
        "3. In the Meta app's WhatsApp configuration, enter:\n"
        f"     Callback URL   {webhook}\n"
        "     Verify token   the value of WHATSAPP_VERIFY_TOKEN\n"
        "4. Subscribe to the webhook field `messages`.\n"
        "5. Run this command again with --account and the WhatsApp Business Account's id, from the app's API Setup.\n"
        f"6. {_GO_LIVE}"
    )


def _subscribe_whatsapp(account: str) -> None:
    """Without this, Meta verifies the webhook and sends it nothing."""
    from threadkeep.chat.platforms.whatsapp.send import graph_api

    response = graph_api(f"{account}/subscribed_apps", {}, _token("WHATSAPP_ACCESS_TOKEN"))
    if response.status >= 300 or response.body["error"]:
        raise response.failure(response.body["error"]["message"].text)
    typer.echo(f"The app is subscribed to the account {account}. {_GO_LIVE}")


_GUIDES = {"slack": _slack, "telegram": _telegram, "discord": _discord, "whatsapp": _whatsapp}
