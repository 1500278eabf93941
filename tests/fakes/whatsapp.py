"""The WhatsApp Cloud API, with its documented limits."""

from tests.fakes.platform_api import PlatformApi, utf16_units
from threadkeep_local.loopback import json_response


def _error(code, message, status=400):
    return json_response(status, {"error": {"code": code, "message": message}})


class WhatsAppApi(PlatformApi):
    token = "whatsapp-token-for-tests"
    business = "5550"
    account = "7770"
    subscribed = False

    def text_of(self, post):
        return post["text"]["body"]

    def refusal(self, reason):
        return _error(100, reason)

    def rate_limit(self, seconds):
        """WhatsApp names no wait, and does not answer 429."""
        return _error(130429, "Rate limit hit")

    def final_error(self):
        return _error(131047, "Re-engagement message")

    def serve(self, request):
        if not request.has_bearer(self.token):
            return _error(190, "Invalid OAuth access token", 401)
        if (request.method, request.target) == ("POST", f"/{self.account}/subscribed_apps"):
            self.subscribed = True
            return json_response(200, {"success": True})
        if (request.method, request.target) != ("POST", f"/{self.business}/messages"):
            return self.refusal("Unsupported request")
        sent = {"id": f"wamid.sent{len(self.posts)}"}
        return self.take_post(request, _broken_rule, json_response(200, {"messages": [sent]}))


def _broken_rule(post):
    if post.get("messaging_product") != "whatsapp":
        return "messaging_product is required"
    if not (post.get("to", "").removeprefix("+").isdecimal() or post.get("recipient")):
        return "to or recipient is required"
    return None if 0 < utf16_units(post["text"]["body"].strip()) <= 4096 else "text.body must be 1 to 4096 characters"
