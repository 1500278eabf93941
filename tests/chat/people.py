"""People on each platform, who reach the bot through signed webhooks."""

import hashlib
import hmac
import itertools
import json
import time
from urllib.parse import urlencode

from nacl.signing import SigningKey
from slack_sdk.signature import SignatureVerifier

CHAT_QUEUE = "ChatQueue.fifo"


class Chat:
    """`write` delivers a direct message and leaves it on the queue; `say` also returns the bot's new posts."""

    name: str
    limit: int

    def __init__(self, service, api):
        self.service = service
        self.api = api
        self._numbers = itertools.count(1)
        service.configure(**self.settings(), **{f"THREADKEEP_{self.name.upper()}_API_URL": api.url})

    def deliver(self, payload, headers=None):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        sent = self.sign(body) | (headers or {})
        return self.service.request("POST", f"/webhooks/{self.name}", body=body, headers=sent, key=None)

    def write(self, text, **details):
        payload = self.message(text, **details)
        assert self.deliver(payload).status == 200
        return payload

    def hear(self, *payloads):
        """Delivers the payloads, runs the worker, and returns the texts that it posted."""
        known = len(self.api.posts)
        for payload in payloads:
            assert self.deliver(payload).status == 200
        self.service.drain()
        return self.api.texts[known:]

    def notes(self, scope=None):
        return [
            memory["text"] for memory in self.service.get("/v1/memories", scope=scope or self.scope).json["memories"]
        ]

    def history(self, scope=None):
        messages = self.service.get("/v1/messages", scope=scope or self.scope).json["messages"]
        return [message["content"] for message in reversed(messages)]

    def say(self, text, **details):
        return self.hear(self.message(text, **details))


class Slack(Chat):
    name = "slack"
    limit = 4000
    secret = "slack-signing-secret-for-tests"
    sender = "slack:U1"
    scope = "slack:T1:U1"
    group_scope = "slack:T1:C1"

    def settings(self):
        return {"SLACK_SIGNING_SECRET": self.secret, "SLACK_BOT_TOKEN": self.api.token}

    def sign(self, body, age=0):
        timestamp = str(int(time.time()) - age)
        signature = SignatureVerifier(self.secret).generate_signature(timestamp=timestamp, body=body)
        return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": signature}

    def envelope(self, event, team="T1"):
        installation = {"team_id": team, "user_id": self.api.bot, "is_bot": True}
        event_id = f"Ev{next(self._numbers)}"
        return {
            "type": "event_callback",
            "team_id": team,
            "event_id": event_id,
            "authorizations": [installation],
            "event": event,
        }

    def message(self, text, user=1, channel=None, team="T1", **fields):
        place = {"channel": channel or f"D{user}", "channel_type": "channel" if channel else "im"}
        event = {"type": "message", "user": f"U{user}", "text": text, "ts": f"1700.{next(self._numbers):06}"}
        return self.envelope(event | place | fields, team)

    def in_group(self, text, channel="C1", **details):
        return self.message(f"<@{self.api.bot}> {text}", channel=channel, **details)

    def follow_up(self, first, text, **details):
        return self.message(text, channel=first["event"]["channel"], thread_ts=first["event"]["ts"], **details)

    def photo(self):
        return self.message("", subtype="file_share", files=[{"id": "F1"}])

    def change(self, original, subtype, **fields):
        before = original["event"]
        place = {name: before[name] for name in ("channel", "channel_type")}
        event = {"type": "message", "subtype": subtype, "ts": f"1800.{next(self._numbers):06}"}
        return self.envelope(event | place | {"previous_message": before} | fields)

    def edit(self, original, text):
        edited = {"user": original["event"]["user"], "ts": f"1800.{next(self._numbers):06}"}
        return self.change(original, "message_changed", message=original["event"] | {"text": text, "edited": edited})

    def deletion(self, original):
        return self.change(original, "message_deleted", deleted_ts=original["event"]["ts"])

    def press(self, post, label, user=1):
        (button,) = [button for button in post["blocks"][-1]["elements"] if button["text"]["text"] == label]
        payload = {
            "type": "block_actions",
            "user": {"id": f"U{user}"},
            "channel": {"id": post["channel"]},
            "actions": [button | {"action_ts": f"1900.{next(self._numbers):06}"}],
        }
        form = urlencode({"payload": json.dumps(payload)}).encode()
        assert self.deliver(form, {"Content-Type": "application/x-www-form-urlencoded"}).status == 200
        return self.hear()


class Telegram(Chat):
    name = "telegram"
    limit = 4096
    secret = "telegram-webhook-secret-for-tests"
    sender = scope = "telegram:1"
    group_scope = "telegram:-50"

    def settings(self):
        return {"TELEGRAM_WEBHOOK_SECRET": self.secret, "TELEGRAM_BOT_TOKEN": self.api.token}

    def sign(self, body):
        return {"X-Telegram-Bot-Api-Secret-Token": self.secret}

    def message(self, text, user=1, group=None, **fields):
        number = next(self._numbers)
        chat = {"id": group or user, "type": "supergroup" if group else "private"}
        message = {"message_id": number, "from": {"id": user, "is_bot": False}, "chat": chat, "text": text}
        return {"update_id": number, "message": message | fields}

    def in_group(self, text, group=-50, **details):
        return self.message(f"@{self.api.username} {text}", group=group, **details)

    def photo(self):
        return self.message(None, photo=[{"file_id": "F1"}])


class Discord(Chat):
    name = "discord"
    limit = 2000
    key = SigningKey(b"d" * 32)
    sender = scope = "discord:1"
    group_scope = "discord:70:80"

    def settings(self):
        return {"DISCORD_PUBLIC_KEY": self.key.verify_key.encode().hex()}

    def sign(self, body):
        timestamp = str(int(time.time()))
        signature = self.key.sign(timestamp.encode() + body).signature.hex()
        return {"X-Signature-Timestamp": timestamp, "X-Signature-Ed25519": signature}

    def message(self, text, user=1, command="ask", **fields):
        number = next(self._numbers)
        return {
            "type": 2,
            "id": str(number),
            "application_id": self.api.application,
            "token": f"interaction-{number}",
            "context": 1,
            "channel_id": f"6{user}",
            "user": {"id": str(user)},
            "data": {"name": command, "options": [{"type": 3, "name": "message", "value": text}]},
        } | fields

    def in_group(self, text, user=1, **fields):
        place = {"context": 0, "guild_id": "70", "channel_id": "80", "member": {"user": {"id": str(user)}}}
        return self.message(text) | place | {"user": None} | fields


class WhatsApp(Chat):
    name = "whatsapp"
    limit = 4096
    secret = "whatsapp-app-secret-for-tests"
    verify_token = "whatsapp-verify-token-for-tests"
    sender = "whatsapp:PT.1"
    scope = "whatsapp:5550:PT.1"

    def settings(self):
        return {
            "WHATSAPP_APP_SECRET": self.secret,
            "WHATSAPP_VERIFY_TOKEN": self.verify_token,
            "WHATSAPP_ACCESS_TOKEN": self.api.token,
        }

    def sign(self, body):
        return {"X-Hub-Signature-256": "sha256=" + hmac.new(self.secret.encode(), body, hashlib.sha256).hexdigest()}

    def envelope(self, **value):
        change = {"field": "messages", "value": {"metadata": {"phone_number_id": self.api.business}} | value}
        return {"object": "whatsapp_business_account", "entry": [{"changes": [change]}]}

    def entry(self, text, user=1, **fields):
        number = next(self._numbers)
        person = {"from": f"1555010{user}", "from_user_id": f"PT.{user}"}
        message = {"id": f"wamid.{number}==", "timestamp": str(1700000000 + number), "type": "text"}
        return person | message | {"text": {"body": text}} | fields

    def message(self, text, **details):
        return self.envelope(messages=[self.entry(text, **details)])

    def photo(self):
        return self.message(None, type="image", image={"id": "F1"})
