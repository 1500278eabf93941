"""Telegram's Bot API, with its documented limits."""

import json
import re

from tests.fakes.platform_api import PlatformApi, utf16_units
from threadkeep_local.loopback import json_response


def _ok(result):
    return json_response(200, {"ok": True, "result": result})


def _error(status, description, **parameters):
    failure = {"ok": False, "error_code": status, "description": description}
    return json_response(status, failure | ({"parameters": parameters} if parameters else {}))


class TelegramApi(PlatformApi):
    bot = 700
    token = f"{bot}:telegram-token-for-tests"
    username = "keep_bot"

    def __init__(self):
        super().__init__()
        self.webhook = None
        self.commands = None

    def text_of(self, post):
        return post["text"]

    def refusal(self, reason):
        return _error(400, f"Bad Request: {reason}")

    def rate_limit(self, seconds):
        return _error(429, "Too Many Requests", retry_after=seconds)

    def final_error(self):
        return _error(403, "Forbidden: bot was blocked by the user")

    def moved_to(self, chat):
        return _error(400, "Bad Request: group chat was upgraded to a supergroup chat", migrate_to_chat_id=chat)

    def serve(self, request):
        bot, _, method = request.target.rpartition("/")
        if bot != f"/bot{self.token}":
            return _error(401, "Unauthorized")
        body = json.loads(request.body)
        if self.optional_methods and method != "sendMessage":
            return self.optional_methods
        match method:
            case "sendMessage":
                return self.take_post(request, _broken_rule, _ok({"message_id": len(self.posts)}))
            case "getMe":
                return _ok({"id": self.bot, "is_bot": True, "username": self.username})
            case "setWebhook":
                if not body["url"].startswith("https://") or not re.fullmatch(r"[\w-]{1,256}", body["secret_token"]):
                    return self.refusal("bad webhook")
                self.webhook = body
                return _ok(True)
            case "setMyCommands":
                self.commands = body["commands"]
                return _ok(True)
        return _error(404, "Not Found")


def _broken_rule(post):
    length = utf16_units(post["text"])
    if not post["text"].strip():
        return "message text is empty"
    if length > 4096:
        return "message is too long"
    if any(not 0 <= entity["offset"] < entity["offset"] + entity["length"] <= length for entity in post["entities"]):
        return "can't parse entities"
    return None
