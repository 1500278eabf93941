"""Discord's HTTP API. An interaction brings its own token, so the deployed bot holds none."""

import re
import time
from collections.abc import Sequence
from urllib.parse import quote

from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.chat.platforms.markdown import Span, write_marked
from threadkeep.chat.platforms.outbound import Answer, ApiResponse, Post, Sender, call
from threadkeep.chat.platforms.splitting import split
from threadkeep.runtime import variables

TEXT_LIMIT = 2000
_SUPPRESS_EMBEDS = 4
_DEFERRAL_LANDS_WITHIN = 10
_USER_AGENT = "DiscordBot (threadkeep, 0.1)"


def discord_api(method: str, path: str, body: object = None, bot_token: str | None = None) -> ApiResponse:
    base = variables.DISCORD_API_URL.value().rstrip("/")
    headers = {"User-Agent": _USER_AGENT} | ({"Authorization": f"Bot {bot_token}"} if bot_token else {})
    return call(method, base + path, body, headers)


def _escape(text: str) -> str:
    # A backslash would become part of a link, so links are passed over.
    return re.sub(r"(https?://[^\s<\[\]]+)|[\\*_~`|<\[]", lambda match: match[1] or "\\" + match[0], text)


def _write(spans: Sequence[Span]) -> str:
    return write_marked(spans, {"bold": "**", "italic": "*", "strikethrough": "~~"}, _escape, name_language=True)


class DiscordSender(Sender):
    answer_within = 15 * 60

    def own_id(self, event: ChatEvent) -> str:
        return f"discord:{event.address['application']}"

    def how_to_reply(self, event: ChatEvent, answer: Answer) -> str:
        example = "/forget 1" if answer.offer else "/ask yes" if answer.asks_for_yes else ""
        return example and f"I hear only commands here, so send that as in {example}"

    def compose(self, event: ChatEvent, answer: Answer) -> list[Post]:
        return [
            {"content": _write(part), "allowed_mentions": {"parse": []}, "flags": _SUPPRESS_EMBEDS}
            for part in split(answer.spans(), _write, TEXT_LIMIT)
        ]

    def post(self, event: ChatEvent, post: Post, position: int) -> None:
        path = f"/webhooks/{event.address['application']}/{quote(event.address['token'], safe='')}"
        if position:
            response = discord_api("POST", path, post)
        else:
            response = discord_api("PATCH", f"{path}/messages/@original", post)
        if response.status >= 300:
            # A quick worker can get here before Discord has seen the webhook's deferral.
            too_early = response.status == 404 and time.time() - event.accepted_at < _DEFERRAL_LANDS_WITHIN
            raise response.failure(response.body["code"].id, too_early, response.body["retry_after"].value)
