"""Slack's Web API."""

import html
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlencode

from threadkeep.platforms.events import ChatEvent
from threadkeep.platforms.inbound import Payload
from threadkeep.platforms.markdown import WORD_JOINER, Span, write_marked
from threadkeep.platforms.outbound import Answer, PlatformError, Post, Sender, call
from threadkeep.platforms.splitting import split
from threadkeep.settings import required_secret, setting
from threadkeep.text.cleaning import storable

TEXT_LIMIT = 3900
SECTION_LIMIT = 3000
_MOST_NAMES_LOOKED_UP = 5
_TRANSIENT = ("ratelimited", "rate_limited", "internal_error", "service_unavailable", "request_timeout")


def _api(method: str, body: Post | None = None, **query: str) -> Payload:
    url = f"{(setting('THREADKEEP_SLACK_API_URL') or 'https://slack.com/api').rstrip('/')}/{method}"
    headers = {"Authorization": f"Bearer {required_secret('SLACK_BOT_TOKEN')}"}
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


class SlackSender(Sender):
    def name_people(self, text: str) -> str:
        """The id stays beside the name, as it is what the speakers are labelled with."""
        mentioned = dict.fromkeys(re.findall(r"@([UW][A-Z0-9]{1,20})\b", text))
        with suppress(PlatformError):
            for user in list(mentioned)[:_MOST_NAMES_LOOKED_UP]:
                profile = _api("users.info", user=user)["user"]["profile"]
                if name := " ".join((profile["display_name"].text or profile["real_name"].text).split()):
                    text = f"@{name} ({user})".join(re.split(rf"@{user}\b", text))
        return storable(text)

    def has_joined(self, event: ChatEvent) -> bool:
        thread = _api("conversations.replies", channel=event.address["channel"], ts=event.thread, limit="1")
        parent = thread["messages"].first
        return event.address["bot"] in [user.id for user in (parent["user"], *parent["reply_users"].items) if user]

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
