"""Read a Slack message, be it from an event or from a thread's history."""

import re

from threadkeep.chat.platforms.events import How, Quote
from threadkeep.chat.platforms.inbound import Payload


def plain(text: str) -> str:
    """Slack's control sequences as a person reads them. Mentions are left for the worker."""
    spelled = re.sub(r"<([^<>|]*)(?:\|([^<>]*))?>", lambda match: _spell(match[1], match[2] or ""), text)
    return spelled.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _spell(target: str, label: str) -> str:
    if target.startswith("@"):
        return f"<{target}>"
    if target.startswith("#"):
        return f"#{label}" if label else target
    if target.startswith("!"):
        return label or f"@{target[1:]}"
    if not label:
        return target
    return label if target.endswith(label) else f"{label} ({target})"


def name_in(profile: Payload) -> str:
    return profile["display_name"].text or profile["real_name"].text


def shared_messages(message: Payload, channel: str) -> list[Quote]:
    """The messages that it forwards or links to. Slack attaches them, as it does a web page's preview."""
    return [
        _quote(
            "forward",
            shared["text"].text or shared["fallback"].text,
            shared["author_id"].id,
            shared["author_name"].text or shared["author_subname"].text,
            shared["ts"].id if shared["channel_id"].id == channel else "",
        )
        for shared in message["attachments"].items
        if _is_a_message(shared)
    ]


def as_earlier_in_thread(message: Payload, channel: str) -> list[Quote]:
    """A thread's message, and then those that it forwards. An app's alert may say all in attachments or blocks."""
    texts = [message["text"].text]
    if message["bot_id"]:
        texts += [block["text"]["text"].text for block in message["blocks"].items]
        for card in message["attachments"].items:
            texts += [card["title"].text, card["text"].text or card["fallback"].text]
    text = "\n".join(dict.fromkeys(filter(None, texts)))
    name = name_in(message["user_profile"]) or message["bot_profile"]["name"].text or message["username"].text
    own = _quote("thread", text, message["user"].id, name, message["ts"].id)
    shared = shared_messages(message, channel)
    return [own, *shared] if text or shared or message["files"] else []


def _is_a_message(attachment: Payload) -> bool:
    return bool(attachment["is_share"] or attachment["is_msg_unfurl"] or attachment["is_reply_unfurl"])


def _quote(how: How, text: str, user: str, name: str, ts: str) -> Quote:
    return Quote(how, re.sub(r"<@(\w+)>", r"@\1", plain(text)), user and f"slack:{user}", name, ts)
