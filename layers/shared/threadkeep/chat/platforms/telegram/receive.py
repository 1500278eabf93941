"""Telegram's webhook updates."""

import time
from collections import deque
from dataclasses import replace

from threadkeep.chat.platforms.events import MAIN_THREAD, ChatEvent, may_be_split
from threadkeep.chat.platforms.inbound import Payload, Receipt, WebhookRequest, require_equal
from threadkeep.chat.platforms.telegram.reading import name_of, origin_name, replied_to, text_of, writer_of
from threadkeep.domain.time_budgets import CHAT_PARTS_GAP_SECONDS
from threadkeep.runtime import variables
from threadkeep.text.commands import Cancel, Pick, parse_command

_MEDIA = (
    *("photo", "voice", "audio", "video", "video_note", "document", "sticker", "story", "paid_media"),
    *("location", "contact", "poll", "dice"),
)
# The last long messages that this process has seen in groups: the chat, the sender and the time of each. Telegram
# delivers a chat's updates one at a time, so the short end of a paste nearly always comes to the same process, and the
# rest of a group's talk can stay off the queue.
_long_messages: deque[tuple[str, str, float]] = deque(maxlen=100)


def receive(request: WebhookRequest) -> Receipt:
    require_equal(request.headers.get("x-telegram-bot-api-secret-token"), variables.TELEGRAM_WEBHOOK_SECRET.value())
    update = Payload.parse(request.body)
    edited = update["edited_message"]
    event = _read(update["message"] or edited)
    if event and edited:
        # Every edit is passed on: only the store knows whether the old words were for the bot, or quoted to it.
        event = replace(event, kind="edit", revision=update["update_id"].number) if event.text else None
    elif event and event.kind == "message":
        event = _if_for_the_bot(event, update["message"])
    return Receipt([event] if event else ())


def _read(message: Payload) -> ChatEvent | None:
    chat, message_id = message["chat"]["id"].number, message["message_id"].number
    # Anonymous admins and channels all share one placeholder in `from`.
    sender = message["sender_chat"]["id"].number or ("" if message["from"]["is_bot"] else message["from"]["id"].number)
    if not (chat and message_id and sender) or message["is_automatic_forward"]:
        return None
    direct = message["chat"]["type"].text == "private"
    topic = message["message_thread_id"].number if message["is_topic_message"] else ""
    replied = message["reply_to_message"]["from"]
    replied_to_bot = replied["id"].number if replied["is_bot"] else ""
    text, album, origin = text_of(message), message["media_group_id"].id, message["forward_origin"]
    event = ChatEvent(
        platform="telegram",
        kind="message",
        scope=f"telegram:{chat}",
        shared=not direct,
        thread=topic or MAIN_THREAD,
        # A group numbers its messages anew when it becomes a supergroup, and its memory moves along.
        # An album's items without a caption are one event, however far apart they come.
        message_id=f"{chat}/album-{album}" if album and not text else f"{chat}/{message_id}",
        sender=f"telegram:{sender}",
        text=text,
        address={"chat": chat, "topic": topic, "message": message_id, "replied_to_bot": replied_to_bot},
        addressed=direct,
        has_media=any(message[kind] for kind in _MEDIA),
        forwarded=bool(origin),
        sender_name=name_of(writer_of(message)),
        forwarded_from=origin_name(origin),
        quotes=replied_to(message, chat),
        open_end="items" if album or origin else "text" if may_be_split(text) else "",
        album=album,
        sent_at=message["date"].seconds,
        number=int(message_id),
    )
    if new_chat := message["migrate_to_chat_id"].number:
        return replace(event, kind="move", text=f"telegram:{new_chat}")
    return event


def _if_for_the_bot(event: ChatEvent, message: Payload) -> ChatEvent | None:
    if event.shared and _may_go_on_a_paste(event):
        return replace(event, only_as_part=True)
    # Only the worker knows the bot's name, so this passes whatever could be meant for it.
    may_be_for_the_bot = (
        event.addressed or event.address["replied_to_bot"] or "@" in event.text or event.text.startswith("/")
    )
    if may_be_for_the_bot:
        return event if event.text or event.has_media else None
    # A plain "yes", or a number in reply to a person, is more likely said to someone else.
    replied = message["reply_to_message"]
    to_a_person = replied["from"] and replied["message_id"].number != (event.address["topic"] or None)
    may_pick = not (to_a_person or event.forwarded) and isinstance(parse_command(event.text), Pick | Cancel)
    return replace(event, addressed=True, needs_offer=True) if may_pick else None


def _may_go_on_a_paste(event: ChatEvent) -> bool:
    """Whether it may be a later part of a paste, of which only the first mentions the bot."""
    at = event.sent_at or time.time()
    if event.open_end == "text":
        _long_messages.append((event.scope, event.sender, at))
    return bool(event.text) and any(
        (scope, sender) == (event.scope, event.sender) and abs(at - sent_at) <= CHAT_PARTS_GAP_SECONDS
        for scope, sender, sent_at in _long_messages
    )
