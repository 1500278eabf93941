"""Ask Slack who people are, and what a thread said before the bot came in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from threadkeep.chat.platforms.events import ChatEvent, Quote
from threadkeep.chat.platforms.inbound import Payload
from threadkeep.chat.platforms.outbound import Profile
from threadkeep.chat.platforms.slack.reading import as_earlier_in_thread, name_in
from threadkeep.chat.platforms.slack.web_api import lookups
from threadkeep.domain.time_budgets import CHAT_LOOKUP_SECONDS, CHAT_PROFILE_SECONDS
from threadkeep.runtime.deadline import Deadline
from threadkeep.text.names import clean_name, mention

_MENTION = re.compile(r"@([UW][A-Z0-9]{1,20})\b")
_MOST_LOOKED_UP = 12
_PAGE_MESSAGES = "200"
_MOST_PAGES = 10


def profile_of(event: ChatEvent) -> Profile:
    (user,) = _users([event.sender.removeprefix("slack:")]).values()
    # A name that came with the event is newer than one that was kept.
    return Profile(event.sender_name or _name(user), _zone(user["tz"].text), is_missing=not user)


def name_people(text: str) -> str:
    return _with_names(text, _users(_MENTION.findall(text)))


def name_authors(quotes: Sequence[Quote]) -> list[Quote]:
    """Looks up the first author, then the latest ones, and then whom they mention."""
    unnamed = [quote.author.removeprefix("slack:") for quote in quotes if quote.author and not quote.name]
    users = _users([*unnamed[:1], *unnamed[::-1], *(user for q in quotes for user in _MENTION.findall(q.text))])
    names = {f"slack:{user}": _name(found) for user, found in users.items()}
    return [replace(q, text=_with_names(q.text, users), name=q.name or names.get(q.author, "")) for q in quotes]


def read_thread(event: ChatEvent) -> list[Quote]:
    """What the bot has heard it has stored, or was told to forget, so that part of a thread is left out."""
    messages, bot = _messages_before(event), event.address["bot"]
    if bot and any(message["user"].id == bot for message in messages[1:]):
        # A direct message's threads share one window, which has had this one's start since the first answer.
        heard = (n for n, m in enumerate(messages) if f"<@{bot}" in m["text"].text or (n and m["user"].id == bot))
        messages = messages[: next(heard)] if event.shared else []
    return [quote for message in messages for quote in as_earlier_in_thread(message, event.address["channel"])]


def _messages_before(event: ChatEvent) -> list[Payload]:
    place = {"channel": event.address["channel"], "ts": event.address["thread_ts"]}
    query = place | {"latest": event.message_id, "limit": _PAGE_MESSAGES}
    found: dict[float, Payload] = {}  # Each page may repeat the first message.
    deadline = Deadline(CHAT_LOOKUP_SECONDS)
    for _ in range(_MOST_PAGES):
        (page,) = lookups().ask("conversations.replies", [query])
        found |= {message["ts"].seconds: message for message in page["messages"].items}
        if not (cursor := page["response_metadata"]["next_cursor"].text) or not deadline.left():
            break
        query = query | {"cursor": cursor}
    return [found[ts] for ts in sorted(found) if ts < event.sent_at]


def _users(ids: Iterable[str]) -> dict[str, Payload]:
    wanted = list(dict.fromkeys(ids))[:_MOST_LOOKED_UP]
    answers = lookups().ask("users.info", [{"user": user} for user in wanted], keep_seconds=CHAT_PROFILE_SECONDS)
    return {user: answer["user"] for user, answer in zip(wanted, answers, strict=True)}


def _name(user: Payload) -> str:
    return clean_name(name_in(user["profile"]) or user["real_name"].text or user["name"].text)


def _with_names(text: str, users: dict[str, Payload]) -> str:
    return _MENTION.sub(lambda found: mention(_name(users.get(found[1], Payload(None))), found[1]), text)


def _zone(name: str) -> str | None:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        return None
