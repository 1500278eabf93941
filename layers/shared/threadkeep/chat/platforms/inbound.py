"""What every platform's webhook is made of: a raw request in, events and an acknowledgement out."""

import hashlib
import hmac
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.errors import InvalidInput, Unauthorized


class NotSigned(Unauthorized):
    def __init__(self) -> None:
        super().__init__("signature: it is missing, wrong or stale, or this platform's secret is not set.")


class Unreadable(InvalidInput):
    status = 400

    def __init__(self) -> None:
        super().__init__("body: it is not an event of this platform. Send the platform's JSON unchanged.")


@dataclass(frozen=True)
class WebhookRequest:
    method: str
    headers: dict[str, str]  # Names in lower case.
    query: dict[str, str]
    body: bytes


@dataclass(frozen=True)
class Receipt:
    events: Sequence[ChatEvent] = ()
    answer: dict[str, object] | str = ""  # Sent once the events are queued.


def require_equal(given: str | None, expected: str | None) -> None:
    if not given or not expected or not hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
        raise NotSigned


def require_hmac(given: str | None, prefix: str, key: str | None, signed: bytes) -> None:
    require_equal(given, key and prefix + hmac.new(key.encode(), signed, hashlib.sha256).hexdigest())


class Payload:
    """JSON whose shape the platform may change: a field that is missing, or of another type, reads as empty."""

    def __init__(self, value: object) -> None:
        self.value = value

    @classmethod
    def parse(cls, body: bytes | str) -> "Payload":
        try:
            return cls(json.loads(body))
        except (ValueError, RecursionError):
            raise Unreadable from None

    def __getitem__(self, name: str) -> "Payload":
        return Payload(self.value.get(name) if isinstance(self.value, dict) else None)

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def items(self) -> list["Payload"]:
        return [Payload(item) for item in self.value] if isinstance(self.value, list) else []

    @property
    def first(self) -> "Payload":
        return next(iter(self.items), Payload(None))

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def number(self) -> str:
        return str(self.value) if type(self.value) is int else ""

    @property
    def seconds(self) -> float:
        """A Unix time, given as a number or as text. 0 if it is none."""
        return float(self.id) if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", self.id) else 0

    @property
    def id(self) -> str:
        """A number or a short name that is safe in a scope: it holds no colon and no space."""
        name = str(self.value) if type(self.value) in (int, str) else ""
        return name if re.fullmatch(r"[\w.=+/-]{1,160}", name, re.ASCII) else ""
