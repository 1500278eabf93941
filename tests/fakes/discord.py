"""Discord's HTTP API, with its documented limits."""

import json
import re

from tests.fakes.platform_api import PlatformApi, utf16_units
from threadkeep_local.loopback import json_response


class DiscordApi(PlatformApi):
    token = "discord-bot-token-for-tests"
    application = "900"

    def __init__(self):
        super().__init__()
        self.methods = []
        self.commands = None
        self.endpoint = None

    def text_of(self, post):
        return post["content"]

    def refusal(self, reason):
        return json_response(400, {"code": 50035, "message": reason})

    def rate_limit(self, seconds):
        return json_response(429, {"message": "You are being rate limited.", "retry_after": seconds})

    def final_error(self):
        return json_response(401, {"code": 50027, "message": "Invalid Webhook Token"})

    def unknown_webhook(self):
        return json_response(404, {"code": 10015, "message": "Unknown Webhook"})

    def serve(self, request):
        if not request.headers.get("user-agent", "").startswith("DiscordBot ("):
            return json_response(403, {"code": 40333, "message": "internal network error"})
        call = f"{request.method} {request.target}"
        webhook = rf"/webhooks/{self.application}/[\w-]+"
        if re.fullmatch(rf"POST {webhook}|PATCH {webhook}/messages/@original", call):
            self.methods.append(request.method)
            return self.take_post(request, _broken_rule, json_response(200, {"id": str(len(self.posts))}))
        if request.headers.get("authorization") != f"Bot {self.token}":
            return json_response(401, {"code": 0, "message": "401: Unauthorized"})
        if call == "PATCH /applications/@me":
            self.endpoint = json.loads(request.body)["interactions_endpoint_url"]
            return json_response(200, {"id": self.application})
        if call == f"PUT /applications/{self.application}/commands":
            commands = json.loads(request.body)
            if not all(map(_is_valid_command, commands)):
                return self.refusal("Invalid Form Body")
            self.commands = commands
            return json_response(200, commands)
        return self.unknown_webhook()


def _is_valid_command(command):
    if command.get("type") == 3:  # In a message's menu.
        return len(command["name"]) <= 32 and not command.get("description")
    return re.fullmatch(r"[a-z]{1,32}", command["name"]) and 0 < len(command["description"]) <= 100


def _broken_rule(post):
    if not post["content"].strip():
        return "Cannot send an empty message"
    return "Must be 2000 or fewer in length." if utf16_units(post["content"]) > 2000 else None
