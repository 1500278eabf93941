"""Read who wrote a Telegram message, and what it replies to."""

from threadkeep.chat.platforms.events import Quote
from threadkeep.chat.platforms.inbound import Payload


def text_of(message: Payload) -> str:
    return message["text"].text or message["caption"].text


def writer_of(message: Payload) -> Payload:
    """Anonymous admins and channels all share one placeholder in `from`."""
    return message["sender_chat"] or message["from"]


def name_of(writer: Payload) -> str:
    """A person's name, or a chat's."""
    person = f"{writer['first_name'].text} {writer['last_name'].text}".strip()
    return person or writer["title"].text or writer["username"].text


def origin_name(origin: Payload) -> str:
    """Who first wrote a message that is forwarded, or that is quoted from another chat."""
    return name_of(origin["sender_user"] or origin["sender_chat"] or origin["chat"]) or origin["sender_user_name"].text


def replied_to(message: Payload, chat: str) -> tuple[Quote, ...]:
    """The message that it replies to or, if the sender picked a part of that, the part."""
    replied, picked = message["reply_to_message"], message["quote"]["text"].text
    if external := message["external_reply"]:
        return (Quote("reply", picked, name=origin_name(external["origin"])),)
    # Within a topic, a message that replies to nothing names the topic's opening.
    opens_topic = message["is_topic_message"] and replied["message_id"].number == message["message_thread_id"].number
    if not replied or opens_topic or replied["forum_topic_created"]:
        return ()
    writer, origin = writer_of(replied), replied["forward_origin"]
    return (
        Quote(
            "reply",
            picked or text_of(replied),
            author="" if origin else writer["id"].number and f"telegram:{writer['id'].number}",
            name=origin_name(origin) if origin else name_of(writer),
            message_id=f"{chat}/{replied['message_id'].number}",
            sent_at=replied["date"].seconds,
        ),
    )
