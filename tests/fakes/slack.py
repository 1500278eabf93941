"""Slack's Web API, with its documented limits."""

from urllib.parse import parse_qsl, urlsplit

from tests.fakes.platform_api import PlatformApi
from threadkeep_local.loopback import Response, json_response


class SlackApi(PlatformApi):
    """`names` and `zones` are by user, and `threads` holds messages by their first one's ts. `asked` logs look-ups."""

    token = "slack-bot-token-for-tests"
    bot = "UBOT"

    def __init__(self):
        super().__init__()
        self.names = {}
        self.zones = {}
        self.threads = {}
        self.asked = []

    def text_of(self, post):
        return post["text"]

    def refusal(self, reason):
        return json_response(200, {"ok": False, "error": reason})

    def rate_limit(self, seconds):
        return Response(429, b'{"ok": false, "error": "ratelimited"}', {"Retry-After": str(seconds)})

    def final_error(self):
        return self.refusal("not_in_channel")

    def serve(self, request):
        target = urlsplit(request.target)
        query = dict(parse_qsl(target.query))
        if not request.has_bearer(self.token):
            return self.refusal("invalid_auth")
        if target.path == "/chat.postMessage":
            return self.take_post(request, _broken_rule, json_response(200, {"ok": True}))
        self.asked.append(target.path[1:])
        if self.optional_methods:
            return self.optional_methods() if callable(self.optional_methods) else self.optional_methods
        if target.path == "/auth.test":
            return json_response(200, {"ok": True, "user_id": self.bot})
        if target.path == "/users.info" and query["user"] in self.names:
            user = {"tz": self.zones.get(query["user"]), "profile": {"display_name": self.names[query["user"]]}}
            return json_response(200, {"ok": True, "user": user})
        if target.path == "/conversations.replies" and query["ts"] in self.threads:
            messages, start = self.threads[query["ts"]], int(query.get("cursor", 0))
            end = start + int(query["limit"])
            more = {"next_cursor": str(end) if end < len(messages) else ""}
            return json_response(200, {"ok": True, "messages": messages[start:end], "response_metadata": more})
        if target.path == "/conversations.replies":
            replied = any(post.get("thread_ts") == query["ts"] for post in self.posts)
            parent = {"ts": query["ts"], "user": "U1", "reply_users": ["U1", self.bot] if replied else ["U1"]}
            return json_response(200, {"ok": True, "messages": [parent]})
        return self.refusal("not_found")


def _broken_rule(post):
    if not post.get("channel"):
        return "channel_not_found"
    if not post.get("text", "").strip():
        return "no_text"
    if len(post["text"]) > 4000:
        return "msg_too_long"
    for block in post.get("blocks", []):
        buttons = block.get("elements", [])
        if (
            len(block.get("text", {}).get("text", "")) > 3000
            or len(buttons) > 25
            or len({button["action_id"] for button in buttons}) < len(buttons)
            or any(len(button["text"]["text"]) > 75 or len(button["value"]) > 2000 for button in buttons)
        ):
            return "invalid_blocks"
    return None
