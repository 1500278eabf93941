"""Read a Slack message, be it from an event or from a thread's history."""

import re
from collections.abc import Iterator

from threadkeep.chat.platforms.events import How, Quote
from threadkeep.chat.platforms.inbound import Payload

# Where a message, a card or a block has words, in the order in which Slack shows them.
_WORDS = ("pretext", "title", "text", "value", "fields", "elements", "message_blocks", "message", "blocks")
_CONTROLS = ("actions", "input")
_DEEPEST = 16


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
            shared["text"].text or _text_of(shared),
            shared["author_id"].id,
            shared["author_name"].text or shared["author_subname"].text,
            shared["ts"] if shared["channel_id"].id == channel else Payload(None),
        )
        for shared in message["attachments"].items
        if _is_a_message(shared)
    ]


def as_earlier_in_thread(message: Payload, channel: str) -> list[Quote]:
    """A thread's message with its cards and previews, and then those that it forwards."""
    # A person's blocks only repeat their text, while an app's alert may say all in them.
    texts = [_text_of(message) if message["bot_id"] else message["text"].text]
    texts += [_text_of(card) for card in message["attachments"].items if not _is_a_message(card)]
    text = "\n".join(dict.fromkeys(filter(None, texts)))
    name = name_in(message["user_profile"]) or message["bot_profile"]["name"].text or message["username"].text
    own = _quote("thread", text, message["user"].id, name, message["ts"])
    shared = shared_messages(message, channel)
    return [own, *shared] if text or shared or message["files"] else []


def _text_of(part: Payload) -> str:
    return "\n".join(dict.fromkeys(_lines_of(part, _DEEPEST))) or part["fallback"].text


def _lines_of(part: Payload, depth: int) -> Iterator[str]:
    kind = part["type"].text
    if part.text:
        yield part.text
    elif kind in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
        yield "".join(map(_run_of_text, part["elements"].items))
    elif part and depth and kind not in _CONTROLS:
        for inner in part.items or [part[name] for name in _WORDS]:
            yield from _lines_of(inner, depth - 1)


def _run_of_text(run: Payload) -> str:
    return run["text"].text or run["url"].text or (run["user_id"].id and f"@{run['user_id'].id}")


def _is_a_message(attachment: Payload) -> bool:
    return bool(attachment["is_share"] or attachment["is_msg_unfurl"] or attachment["is_reply_unfurl"])


def _quote(how: How, text: str, user: str, name: str, ts: Payload) -> Quote:
    return Quote(how, re.sub(r"<@(\w+)>", r"@\1", plain(text)), user and f"slack:{user}", name, ts.id, ts.seconds)
