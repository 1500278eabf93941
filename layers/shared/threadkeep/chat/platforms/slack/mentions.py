"""Tell the bot's mention from other people's, also when Slack does not say which id is the bot's."""

import re
from dataclasses import replace

from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.text.commands import parse_command

# The bot's id in each workspace, as the app_mention events that this worker has seen give it away.
_seen: dict[str, str] = {}


def bot_from_mentions(event: ChatEvent) -> str:
    """An app_mention that mentions one id names the bot."""
    workspace, mentioned = event.scope.split(":")[1], event.address["mentioned"].split()
    if event.shared and event.addressed and len(mentioned) == 1:
        _seen[workspace] = mentioned[0]
    return _seen.get(workspace, "")


def resolve_mentions(event: ChatEvent, bot: str) -> ChatEvent:
    """Takes the bot's mention out, and writes the others as "@U1". `bot` is empty if it is not known."""
    mentioned = event.address["mentioned"].split()
    own = bot or _likely_bot(event, mentioned)
    text = _without(event.text, own) if own in mentioned else event.text
    others = set(mentioned)
    text = re.sub(r"<@(\w+)>", lambda match: f"@{match[1]}" if match[1] in others else match[0], text)
    addressed = event.addressed or bot in mentioned
    return replace(event, text=text.strip(), addressed=addressed, address={**event.address, "bot": bot})


def _likely_bot(event: ChatEvent, mentioned: list[str]) -> str:
    """The first one mentioned, if that opens an app_mention or is all that keeps the text from being a command."""
    if not mentioned:
        return ""
    first = mentioned[0]
    opens_app_mention = event.shared and event.addressed and event.text.startswith(f"<@{first}>")
    hides_command = not parse_command(event.text) and parse_command(_without(event.text, first))
    return first if opens_app_mention or hides_command else ""


def _without(text: str, user: str) -> str:
    return re.sub(rf"<@{re.escape(user)}>[,:]? ?", "", text)
