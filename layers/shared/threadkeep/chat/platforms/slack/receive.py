"""Slack's Events API and button presses."""

import re
import time
from dataclasses import replace
from urllib.parse import parse_qs

from threadkeep.chat.platforms.events import MAIN_THREAD, ChatEvent, may_be_split
from threadkeep.chat.platforms.inbound import NotSigned, Payload, Receipt, WebhookRequest, require_hmac
from threadkeep.chat.platforms.slack.reading import name_in, plain, shared_messages
from threadkeep.runtime import variables

REPLAY_WINDOW_SECONDS = 300
_REPEATS_KNOWN_SECONDS = 7 * 24 * 3600
_WRITTEN_BY_PEOPLE = ("", "file_share", "thread_broadcast", "me_message")


def receive(request: WebhookRequest) -> Receipt:
    _verify(request)
    if request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        form = parse_qs(request.body.decode(errors="replace"))
        return Receipt(_button(Payload.parse(form["payload"][0])) if "payload" in form else ())
    payload = Payload.parse(request.body)
    if payload["type"].text == "url_verification":
        return Receipt(answer={"challenge": payload["challenge"].text})
    return Receipt(_events(payload))


def _verify(request: WebhookRequest) -> None:
    timestamp = request.headers.get("x-slack-request-timestamp", "")
    if not re.fullmatch(r"[0-9]{1,12}", timestamp) or abs(time.time() - int(timestamp)) > REPLAY_WINDOW_SECONDS:
        raise NotSigned
    signed = f"v0:{timestamp}:".encode() + request.body
    require_hmac(request.headers.get("x-slack-signature"), "v0=", variables.SLACK_SIGNING_SECRET.value(), signed)


def _events(payload: Payload) -> list[ChatEvent]:
    event = payload["event"]
    if event["type"].text not in ("message", "app_mention"):
        return []
    subtype = event["subtype"].text
    if subtype not in ("message_changed", "message_deleted"):
        message = None if event["edited"] and not _may_add_mention(payload) else _read(payload, event)
        return [message] if message and (message.addressed or event["thread_ts"]) else []

    # Every change is passed on: only the store knows whether some earlier version was for the bot.
    before, after = _read(payload, event["previous_message"]), _read(payload, event["message"])
    # A deleted message that has replies stays in its thread as a tombstone.
    if subtype == "message_deleted" or event["message"]["subtype"].text == "tombstone":
        if not (event["previous_message"]["user"] or event["previous_message"]["bot_id"]):
            # With the channel in the writer's place, a direct message's scope is its alias.
            ts = event["deleted_ts"].id or event["message"]["ts"].id or event["previous_message"]["ts"].id
            before = _read(payload, Payload({"user": event["channel"].id, "ts": ts}))
        return [replace(before, kind="deletion", text="")] if before else []
    # Link previews and reply counts change a message too, but not its text.
    if not after or event["message"]["text"].text == event["previous_message"]["text"].text:
        return []
    if not before and not event["message"]["edited"]:
        return []
    edit = replace(after, kind="edit", revision=event["message"]["edited"]["ts"].id or event["ts"].id)
    newly_mentioned = before and after.addressed and not before.addressed
    return [after, edit] if newly_mentioned else [edit]


def _may_add_mention(payload: Payload) -> bool:
    """An edit fires app_mention once more. Without the bot's id, only that shows an edit that adds the mention.

    It is passed on while the worker would still know a message that it has answered.
    """
    event = payload["event"]
    written, edited = (ts.id.partition(".")[0] for ts in (event["ts"], event["edited"]["ts"]))
    is_recent = written.isdecimal() and edited.isdecimal() and int(edited) - int(written) < _REPEATS_KNOWN_SECONDS
    return event["type"].text == "app_mention" and not _bot(payload) and is_recent


def _bot(payload: Payload) -> str:
    """Empty if the event names no installation, or a person's."""
    installations = payload["authorizations"].items
    return next((each["user_id"].id for each in installations if each["is_bot"].value is not False), "")


def _is_direct(event: Payload) -> bool:
    kind = event["channel_type"].text
    return kind == "im" if kind else event["channel"].id.startswith("D")


def _read(payload: Payload, message: Payload) -> ChatEvent | None:
    """A message that a person wrote, or None."""
    event, installation = payload["event"], payload["authorizations"].first
    # In a channel shared between workspaces, `team_id` can be the other side's.
    team = installation["team_id"].id or installation["enterprise_id"].id or payload["team_id"].id
    bot, user, channel, ts = _bot(payload), message["user"].id, event["channel"].id, message["ts"].id
    is_person = user not in (bot, "USLACKBOT") and not message["bot_id"]
    if not (team and user and channel and ts and is_person and message["subtype"].text in _WRITTEN_BY_PEOPLE):
        return None
    direct = _is_direct(event)
    parent = message["thread_ts"].id
    text = message["text"].text
    mentioned = dict.fromkeys(re.findall(r"<@(\w{1,32})[|>]", text))
    return ChatEvent(
        platform="slack",
        kind="message",
        scope=f"slack:{team}:{user if direct else channel}",
        scope_alias=f"slack:{team}:{channel}" if direct else "",
        shared=not direct,
        thread=MAIN_THREAD if direct else parent or ts,
        message_id=ts,
        sender=f"slack:{user}",
        text=plain(text).strip(),
        address={
            "channel": channel,
            "thread_ts": parent if direct else parent or ts,
            "bot": bot,
            "mentioned": " ".join(mentioned),
        },
        addressed=direct or event["type"].text == "app_mention" or bot in mentioned,
        has_media=bool(message["files"]),
        sender_name=name_in(message["user_profile"]),
        quotes=tuple(shared_messages(message, channel)),
        in_thread=parent not in ("", ts),
        open_end="text" if may_be_split(text) else "",
        sent_at=message["ts"].seconds,
    )


def _button(payload: Payload) -> list[ChatEvent]:
    action, user, channel = payload["actions"].first, payload["user"]["id"].id, payload["channel"]["id"].id
    if payload["type"].text != "block_actions" or not (user and channel and action["value"].text):
        return []
    # Only the bot writes its buttons, and Slack's signature covers the value that it hands back.
    value = Payload.parse(action["value"].text)
    if not value["scope"].text or not value["thread"].id:
        return []
    event = ChatEvent(
        platform="slack",
        kind="button",
        scope=value["scope"].text,
        scope_alias=value["scope_alias"].text,
        shared=bool(value["shared"]),
        thread=value["thread"].id,
        message_id=f"press-{action['action_ts'].id}-{user}",
        sender=f"slack:{user}",
        text=value["says"].text,
        address={"channel": channel, "thread_ts": value["thread_ts"].id},
        revision=action["action_id"].id,
        offer=value["offer"].text,
    )
    return [event]
