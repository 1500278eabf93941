"""Answer on Slack."""

import html
import json
import math
import re
from collections.abc import Sequence

from threadkeep.chat.platforms.events import ChatEvent, Quote
from threadkeep.chat.platforms.markdown import WORD_JOINER, Span, write_marked
from threadkeep.chat.platforms.outbound import Answer, PlatformError, Post, Profile, Sender
from threadkeep.chat.platforms.slack import room
from threadkeep.chat.platforms.slack.mentions import bot_from_mentions, resolve_mentions
from threadkeep.chat.platforms.slack.web_api import lookups, slack_api
from threadkeep.chat.platforms.splitting import split

TEXT_LIMIT = 3900
SECTION_LIMIT = 3000


def _write(spans: Sequence[Span]) -> str:
    text = write_marked(spans, {"bold": "*", "italic": "_", "strikethrough": "~"})
    # Pings and hidden links are all written in angle brackets.
    escaped = html.escape(text, quote=False)
    return re.sub(r"(?<![\w/])@(?=(?:here|channel|everyone)\b)", "@" + WORD_JOINER, escaped)


class SlackSender(Sender):
    def prepare(self, event: ChatEvent) -> ChatEvent | None:
        if event.kind not in ("message", "edit"):
            return event
        if not (bot := event.address["bot"]):
            bot = lookups().ask("auth.test", [{}], keep_seconds=math.inf)[0]["user_id"].id
        bot = bot or bot_from_mentions(event)
        return None if event.sender == f"slack:{bot}" else resolve_mentions(event, bot)

    def own_id(self, event: ChatEvent) -> str:
        return f"slack:{event.address.get('bot')}"

    def profile_of(self, event: ChatEvent) -> Profile:
        return room.profile_of(event)

    def name_people(self, text: str) -> str:
        return room.name_people(text)

    def name_authors(self, quotes: Sequence[Quote]) -> Sequence[Quote]:
        return room.name_authors(quotes)

    def read_thread(self, event: ChatEvent) -> Sequence[Quote]:
        return room.read_thread(event)

    def has_joined(self, event: ChatEvent) -> bool | None:
        try:
            thread = slack_api("conversations.replies", channel=event.address["channel"], ts=event.thread, limit="1")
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
        slack_api("chat.postMessage", post)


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
