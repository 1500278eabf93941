"""Discord's interactions endpoint, which gets commands and never ordinary messages."""

import re
from dataclasses import replace

from threadkeep.chat.platforms.events import MAIN_THREAD, ChatEvent, Quote
from threadkeep.chat.platforms.inbound import NotSigned, Payload, Receipt, Unreadable, WebhookRequest
from threadkeep.chat.platforms.slash_commands import spell_out
from threadkeep.runtime import variables
from threadkeep.text.names import mention

_PING, _COMMAND = 1, 2
_PONG, _DEFERRED_REPLY = 1, 5
_DIRECT_WITH_THE_BOT = 1
_PUBLIC_THREADS = (10, 11)  # A private thread has fewer readers than its channel, so it is a scope of its own.
_DIRECT_CHANNEL = 1
_INSTALLED_BY_A_USER = "1"
_YEAR_2015 = 1_420_070_400


def receive(request: WebhookRequest) -> Receipt:
    _verify(request)
    interaction = Payload.parse(request.body)
    if interaction["type"].value == _PING:
        return Receipt(answer={"type": _PONG})
    return Receipt([_read(interaction)], {"type": _DEFERRED_REPLY})


def _verify(request: WebhookRequest) -> None:
    # The other platforms' cold starts do not pay for this import.
    from nacl.exceptions import CryptoError
    from nacl.signing import VerifyKey

    try:
        key = VerifyKey(bytes.fromhex(variables.DISCORD_PUBLIC_KEY.value() or ""))
        signed = request.headers["x-signature-timestamp"].encode() + request.body
        key.verify(signed, bytes.fromhex(request.headers["x-signature-ed25519"]))
    except (CryptoError, KeyError, ValueError):
        raise NotSigned from None


def _guild(interaction: Payload) -> str:
    return interaction["guild_id"].id or interaction["guild"]["id"].id or interaction["channel"]["guild_id"].id


def _is_direct(interaction: Payload) -> bool:
    if interaction["context"].number:
        return interaction["context"].value == _DIRECT_WITH_THE_BOT
    # `context` is optional. Only an app that a user has installed can be called in other people's direct messages.
    may_be_elsewhere = interaction["authorizing_integration_owners"][_INSTALLED_BY_A_USER]
    is_group = interaction["channel"]["type"].value not in (None, _DIRECT_CHANNEL)
    return not (_guild(interaction) or interaction["member"] or is_group or may_be_elsewhere)


def _read(interaction: Payload) -> ChatEvent:
    person = interaction["member"]["user"] or interaction["user"]
    user = person["id"].id
    channel = interaction["channel_id"].id or interaction["channel"]["id"].id
    address = {"application": interaction["application_id"].id, "token": interaction["token"].text}
    direct = _is_direct(interaction)
    complete = user and (direct or channel) and interaction["id"].id and all(address.values())
    if interaction["type"].value != _COMMAND or not complete:
        raise Unreadable
    parent = interaction["channel"]["parent_id"].id if interaction["channel"]["type"].value in _PUBLIC_THREADS else ""
    place = f"{_guild(interaction) or 'group'}:{parent or channel}"
    options = interaction["data"]["options"].items
    argument = " ".join(option["value"].text for option in options)
    mentioned = interaction["data"]["resolved"]["users"]
    argument = re.sub(r"<@!?(\d+)>", lambda found: mention(_name(mentioned[found[1]]), found[1]), argument)
    return ChatEvent(
        platform="discord",
        kind="message",
        scope=f"discord:{user if direct else place}",
        shared=not direct,
        thread=channel if parent else MAIN_THREAD,
        message_id=interaction["id"].id,
        sender=f"discord:{user}",
        text=spell_out(interaction["data"]["name"].text, argument),
        address=address,
        sender_name=interaction["member"]["nick"].text or _name(person),
        quotes=_picked_message(interaction["data"]),
    )


def _name(user: Payload) -> str:
    return user["global_name"].text or user["username"].text


def _picked_message(data: Payload) -> tuple[Quote, ...]:
    """The message from whose menu the bot was called, and any that it forwards."""
    message = data["resolved"]["messages"][data["target_id"].id]
    if not message:
        return ()
    author = message["author"]
    forwards = [Quote("forward", _content(copy["message"])) for copy in message["message_snapshots"].items]
    own = Quote("reply", _content(message), author["id"].id and f"discord:{author['id'].id}", _name(author))
    own = replace(own, sent_at=_sent_at(data["target_id"].id))
    return (own, *forwards) if own.text or not forwards else tuple(forwards)


def _sent_at(message_id: str) -> float:
    """An id starts with the milliseconds since 2015."""
    return _YEAR_2015 + (int(message_id) >> 22) / 1000 if re.fullmatch(r"[0-9]{1,20}", message_id) else 0


def _content(message: Payload) -> str:
    embedded = [embed[part].text for embed in message["embeds"].items for part in ("title", "description")]
    return "\n".join(filter(None, [message["content"].text, *embedded]))
