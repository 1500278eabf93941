"""The WhatsApp Cloud API's webhook."""

from threadkeep.chat.platforms.events import MAIN_THREAD, ChatEvent, Quote, digest
from threadkeep.chat.platforms.inbound import Payload, Receipt, WebhookRequest, require_equal, require_hmac
from threadkeep.runtime import variables

_MEDIA = ("image", "audio", "video", "document", "sticker", "location", "contacts")
_IN_ALBUMS = ("image", "video", "document")


def receive(request: WebhookRequest) -> Receipt:
    if request.method == "GET":
        require_equal(request.query.get("hub.mode"), "subscribe")
        require_equal(request.query.get("hub.verify_token"), variables.WHATSAPP_VERIFY_TOKEN.value())
        return Receipt(answer=request.query.get("hub.challenge", ""))
    require_hmac(
        request.headers.get("x-hub-signature-256"), "sha256=", variables.WHATSAPP_APP_SECRET.value(), request.body
    )
    timed_events = []
    for entry in Payload.parse(request.body)["entry"].items:
        for value in (change["value"] for change in entry["changes"].items):
            contacts = value["contacts"].items
            user_ids = {contact["wa_id"].id: contact["user_id"].id for contact in contacts}
            # A message that names no sender is from the contact that comes with it, if there is just one.
            user_ids[""] = contacts[0]["user_id"].id if len(contacts) == 1 else ""
            for message in value["messages"].items:
                if event := _read(message, value["metadata"]["phone_number_id"].id, user_ids, contacts):
                    timed_events.append((message["timestamp"].id, event))
    return Receipt([event for _, event in sorted(timed_events, key=lambda timed: timed[0])])


def _read(message: Payload, business: str, user_ids: dict[str, str], contacts: list[Payload]) -> ChatEvent | None:
    phone, kind = message["from"].id, message["type"].text or ("text" if message["text"] else "")
    # Someone with a username may come with no phone number, so the business-scoped id is the one to keep.
    user = message["from_user_id"].id or user_ids.get(phone) or phone
    if not (business and user and message["id"].text) or kind not in ("text", *_MEDIA) or message["group_id"]:
        return None
    own = (c["profile"] for c in contacts if user in (c["user_id"].id, c["wa_id"].id) or c["wa_id"].id == phone != "")
    profile, context = next(own, Payload(None)), message["context"]
    forwarded = bool(context["forwarded"] or context["frequently_forwarded"])
    return ChatEvent(
        platform="whatsapp",
        kind="message",
        scope=f"whatsapp:{business}:{user}",
        shared=False,
        thread=MAIN_THREAD,
        message_id=short_id(message["id"]),
        sender=f"whatsapp:{user}",
        sender_alias=f"whatsapp:{phone}" if phone else "",
        text=message["text"]["body"].text or message[kind]["caption"].text,
        address={"business": business, "phone": phone, "user": user},
        has_media=kind != "text",
        forwarded=forwarded,
        sender_name=profile["name"].text or profile["username"].text,
        quotes=(Quote("reply", "", message_id=short_id(context["id"]), is_bare=True),) if context["id"].text else (),
        # WhatsApp does not say which photos are one album.
        open_end="items" if forwarded or kind in _IN_ALBUMS else "",
        sent_at=message["timestamp"].seconds,
    )


def short_id(message_id: Payload) -> str:
    """WhatsApp sets no limit to an id's length."""
    return message_id.id or digest(message_id.text)
