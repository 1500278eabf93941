import json

import pytest
import typer
from typer.testing import CliRunner

from tests.fakes.discord import DiscordApi
from tests.fakes.telegram import TelegramApi
from tests.fakes.whatsapp import WhatsAppApi
from threadkeep_cli.connect import connect

URL = "https://memory.example.com"


def run(platform, *options, **variables):
    app = typer.Typer()
    app.command()(connect)
    return CliRunner().invoke(app, [platform, *options], env={"THREADKEEP_URL": URL + "/"} | variables)


def test_slack_gets_a_manifest_with_the_url_and_the_events_that_threads_need():
    manifest = json.loads(run("slack").stdout)
    events = manifest["settings"]["event_subscriptions"]
    assert events["request_url"] == manifest["settings"]["interactivity"]["request_url"] == f"{URL}/webhooks/slack"
    assert {"app_mention", "message.channels", "message.groups", "message.im"} <= set(events["bot_events"])
    assert {"channels:history", "groups:history", "im:history"} <= set(manifest["oauth_config"]["scopes"]["bot"])


def test_telegram_is_given_the_webhook_and_its_secret():
    with TelegramApi() as api:
        tokens = {"TELEGRAM_BOT_TOKEN": api.token, "TELEGRAM_WEBHOOK_SECRET": "abc"}
        assert run("telegram", THREADKEEP_TELEGRAM_API_URL=api.url, **tokens).exit_code == 0
    assert (api.webhook["url"], api.webhook["secret_token"]) == (f"{URL}/webhooks/telegram", "abc")
    assert "remember" in [command["command"] for command in api.commands]


def test_a_refused_token_is_reported_without_being_shown():
    with TelegramApi() as api:
        tokens = {"TELEGRAM_BOT_TOKEN": "1:mistyped", "TELEGRAM_WEBHOOK_SECRET": "abc"}
        result = run("telegram", THREADKEEP_TELEGRAM_API_URL=api.url, **tokens)
    assert result.exit_code == 1
    assert "Unauthorized" in result.output
    assert "mistyped" not in result.output


@pytest.mark.parametrize("platform", ["telegram", "discord"])
def test_a_platform_out_of_reach_is_an_outage_and_the_token_is_not_blamed(platform, refusing_url):
    name = platform.upper()
    variables = {f"THREADKEEP_{name}_API_URL": refusing_url, f"{name}_BOT_TOKEN": "1:a", "TELEGRAM_WEBHOOK_SECRET": "b"}
    result = run(platform, **variables)
    assert result.exit_code == 4
    assert "out of reach" in result.output and "token" not in result.output


def test_a_missing_token_is_named():
    with TelegramApi() as api:
        assert "TELEGRAM_BOT_TOKEN is missing" in run("telegram", THREADKEEP_TELEGRAM_API_URL=api.url).output


def test_discord_is_given_the_endpoint_and_the_commands():
    with DiscordApi() as api:
        assert run("discord", THREADKEEP_DISCORD_API_URL=api.url, DISCORD_BOT_TOKEN=api.token).exit_code == 0
    assert api.endpoint == f"{URL}/webhooks/discord"
    names = [command["name"] for command in api.commands]
    assert names == ["ask", "remember", "forget", "memories", "erase", "Ask about this"]


def test_whatsapp_steps_show_the_callback_url():
    assert f"{URL}/webhooks/whatsapp" in run("whatsapp").stdout


def test_whatsapp_is_subscribed_to_the_business_account():
    with WhatsAppApi() as api:
        variables = {"THREADKEEP_WHATSAPP_API_URL": api.url, "WHATSAPP_ACCESS_TOKEN": api.token}
        for wrong, said in [(api.business, "Unsupported request"), ("+1 555", "digits")]:
            result = run("whatsapp", "--account", wrong, **variables)
            assert result.exit_code == 1 and said in result.output
        assert not api.subscribed
        assert "Live mode" in run("whatsapp", "--account", api.account, **variables).stdout
    assert api.subscribed
