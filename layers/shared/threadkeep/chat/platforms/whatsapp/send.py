"""The WhatsApp Cloud API's messages endpoint."""

from collections.abc import Sequence

from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.chat.platforms.markdown import Span, write_marked
from threadkeep.chat.platforms.outbound import Answer, ApiResponse, PlatformError, Post, Sender, call
from threadkeep.chat.platforms.splitting import split
from threadkeep.chat.platforms.whatsapp.receive import short_id
from threadkeep.runtime import variables

TEXT_LIMIT = 4096
# The code tells what went wrong, not the HTTP status. These pass: seconds to wait for each.
_WAITS = {"1": 2, "2": 2, "4": 30, "80007": 30, "130429": 1, "131000": 2, "131016": 2, "131056": 6}
_FINAL = ("190", "131026", "131047")


def graph_api(path: str, body: Post, token: str) -> ApiResponse:
    base = variables.WHATSAPP_API_URL.value().rstrip("/")
    return call("POST", f"{base}/{path}", body, {"Authorization": f"Bearer {token}"})


def _write(spans: Sequence[Span]) -> str:
    return write_marked(spans, {"bold": "*", "italic": "_", "strikethrough": "~"})


class WhatsAppSender(Sender):
    def own_id(self, event: ChatEvent) -> str:
        return f"whatsapp:{event.address['business']}"

    def compose(self, event: ChatEvent, answer: Answer) -> list[Post]:
        phone = event.address["phone"].removeprefix("+")
        person = {"to": f"+{phone}"} if phone else {"recipient": event.address["user"]}
        return [
            {"messaging_product": "whatsapp", **person, "type": "text", "text": {"body": body, "preview_url": False}}
            for body in map(_write, split(answer.spans(), _write, TEXT_LIMIT))
        ]

    def post(self, event: ChatEvent, post: Post, position: int) -> str | None:
        response = graph_api(f"{event.address['business']}/messages", post, variables.WHATSAPP_ACCESS_TOKEN.required())
        if response.status >= 300 or response.body["error"]:
            code = response.body["error"]["code"].id
            if code in _FINAL:
                raise PlatformError(f"error {code}")
            raise response.failure(code, code in _WAITS, _WAITS.get(code))
        sent = response.body["messages"].first["id"]
        return short_id(sent) if sent.text else None
