"""Telegram's webhook updates."""

from dataclasses import replace

from threadkeep.chat.platforms.events import MAIN_THREAD, ChatEvent
from threadkeep.chat.platforms.inbound import Payload, Receipt, WebhookRequest, require_equal
from threadkeep.runtime import variables
from threadkeep.text.commands import Cancel, Pick, parse_command

_MEDIA = (
    *("photo", "voice", "audio", "video", "video_note", "document", "sticker", "story", "paid_media"),
    *("location", "contact", "poll", "dice"),
)


def receive(request: WebhookRequest) -> Receipt:
    require_equal(request.headers.get("x-telegram-bot-api-secret-token"), variables.TELEGRAM_WEBHOOK_SECRET.value())
    update = Payload.parse(request.body)
    edited = update["edited_message"]
    event = _read(update["message"] or edited)
    if event and edited:
        is_stored = event.text and not event.needs_offer
        event = replace(event, kind="edit", revision=update["update_id"].number) if is_stored else None
    return Receipt([event] if event else ())


def _read(message: Payload) -> ChatEvent | None:
    chat, message_id = message["chat"]["id"].number, message["message_id"].number
    # Anonymous admins and channels all share one placeholder in `from`.
    sender = message["sender_chat"]["id"].number or ("" if message["from"]["is_bot"] else message["from"]["id"].number)
    if not (chat and message_id and sender) or message["is_automatic_forward"]:
        return None
    direct = message["chat"]["type"].text == "private"
    topic = message["message_thread_id"].number if message["is_topic_message"] else ""
    replied_to = message["reply_to_message"]["from"]
    replied_to_bot = replied_to["id"].number if replied_to["is_bot"] else ""
    event = ChatEvent(
        platform="telegram",
        kind="message",
        scope=f"telegram:{chat}",
        shared=not direct,
        thread=topic or MAIN_THREAD,
        # A group numbers its messages anew when it becomes a supergroup, and its memory moves along.
        message_id=f"{chat}/{message_id}",
        sender=f"telegram:{sender}",
        text=message["text"].text or message["caption"].text,
        address={"chat": chat, "topic": topic, "message": message_id, "replied_to_bot": replied_to_bot},
        addressed=direct,
        has_media=any(message[kind] for kind in _MEDIA),
        forwarded=bool(message["forward_origin"]),
    )
    if new_chat := message["migrate_to_chat_id"].number:
        return replace(event, kind="move", text=f"telegram:{new_chat}")
    # Only the worker knows the bot's name, so this passes whatever could be meant for it.
    may_be_for_the_bot = direct or replied_to_bot or "@" in event.text or event.text.startswith("/")
    if may_be_for_the_bot:
        return event if event.text or event.has_media else None
    # A plain "yes", or a number in reply to a person, is more likely said to someone else.
    to_a_person = replied_to and message["reply_to_message"]["message_id"].number != (topic or None)
    may_pick = not (to_a_person or event.forwarded) and isinstance(parse_command(event.text), Pick | Cancel)
    return replace(event, addressed=True, needs_offer=True) if may_pick else None
