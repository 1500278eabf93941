"""Slack's Web API."""

import html
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from urllib.parse import urlencode

from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.chat.platforms.inbound import Payload
from threadkeep.chat.platforms.markdown import WORD_JOINER, Span, write_marked
from threadkeep.chat.platforms.outbound import Answer, PlatformError, Post, Sender, call
from threadkeep.chat.platforms.slack.mentions import bot_from_mentions, resolve_mentions
from threadkeep.chat.platforms.splitting import split
from threadkeep.runtime import variables
from threadkeep.text.cleaning import storable

TEXT_LIMIT = 3900
SECTION_LIMIT = 3000
_MOST_NAMES_LOOKED_UP = 5
_TRANSIENT = ("ratelimited", "rate_limited", "internal_error", "service_unavailable", "request_timeout")


def _api(method: str, body: Post | None = None, **query: str) -> Payload:
    url = f"{variables.SLACK_API_URL.value().rstrip('/')}/{method}"
    headers = {"Authorization": f"Bearer {variables.SLACK_BOT_TOKEN.required()}"}
    response = call("POST", url, body, headers) if body else call("GET", f"{url}?{urlencode(query)}", None, headers)
    if not response.body["ok"]:
        error = response.body["error"].id
        raise response.failure(error, transient=error in _TRANSIENT)
    return response.body


def _write(spans: Sequence[Span]) -> str:
    text = write_marked(spans, {"bold": "*", "italic": "_", "strikethrough": "~"})
    # Pings and hidden links are all written in angle brackets.
    escaped = html.escape(text, quote=False)
    return re.sub(r"(?<![\w/])@(?=(?:here|channel|everyone)\b)", "@" + WORD_JOINER, escaped)


@cache
def _bot_id(bot_token: str) -> str:
    """The token is the cache's key."""
    return _api("auth.test")["user_id"].id


class SlackSender(Sender):
    def prepare(self, event: ChatEvent) -> ChatEvent | None:
        if event.kind not in ("message", "edit"):
            return event
        if not (bot := event.address["bot"]):
            with suppress(PlatformError):
                bot = _bot_id(variables.SLACK_BOT_TOKEN.required())
        bot = bot or bot_from_mentions(event)
        return None if event.sender == f"slack:{bot}" else resolve_mentions(event, bot)

    def name_people(self, text: str) -> str:
        """The id stays beside the name, as it is what the speakers are labelled with."""
        mentioned = dict.fromkeys(re.findall(r"@([UW][A-Z0-9]{1,20})\b", text))
        with suppress(PlatformError):
            for user in list(mentioned)[:_MOST_NAMES_LOOKED_UP]:
                profile = _api("users.info", user=user)["user"]["profile"]
                if name := " ".join((profile["display_name"].text or profile["real_name"].text).split()):
                    text = f"@{name} ({user})".join(re.split(rf"@{user}\b", text))
        return storable(text)

    def has_joined(self, event: ChatEvent) -> bool | None:
        try:
            thread = _api("conversations.replies", channel=event.address["channel"], ts=event.thread, limit="1")
        except PlatformError:
            return None
        parent, bot = thread["messages"].first, event.address["bot"]
        if not (parent and bot):
            return None
        return bot in [user.id for user in (parent["user"], *parent["reply_users"].items)]

    def compose(self, event: ChatEvent, answer: Answer) -> list[Post]:
        place = {name: event.address[name] for name in ("channel", "thread_ts") if event.address[name]}
        posts: list[Post] = [
            {**place, "text": _write(part), "link_names": False, "unfurl_links": False, "unfurl_media": False}
            for part in split(answer.spans(), _write, SECTION_LIMIT if answer.buttons else TEXT_LIMIT)
        ]
        if answer.buttons:
            posts[-1]["blocks"] = [
                {"type": "section", "text": {"type": "mrkdwn", "text": posts[-1]["text"], "verbatim": True}},
                {"type": "actions", "elements": _buttons(event, answer)},
            ]
        return posts

    def post(self, event: ChatEvent, post: Post, position: int) -> None:
        _api("chat.postMessage", post)


def _buttons(event: ChatEvent, answer: Answer) -> list[Post]:
    value = {
        "scope": event.scope,
        "scope_alias": event.scope_alias,
        "shared": event.shared,
        "thread": event.thread,
        "thread_ts": event.address["thread_ts"],
        "offer": answer.offer,
    }
    return [
        {
            "type": "button",
            "action_id": f"choice-{position}",
            "text": {"type": "plain_text", "text": label},
            "value": json.dumps({**value, "says": says}),
        }
        for position, (label, says) in enumerate(answer.buttons)
    ]
