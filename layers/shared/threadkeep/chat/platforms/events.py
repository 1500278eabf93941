"""What happened in a chat, in the same words for every platform."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Literal

MAIN_THREAD = "main"

Kind = Literal["message", "edit", "deletion", "button", "move"]


def digest(*names: str) -> str:
    """A fixed-length name that SQS accepts, and that tells nothing once its scope is erased."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()


@dataclass(frozen=True)
class ChatEvent:
    platform: str
    kind: Kind
    scope: str
    shared: bool
    thread: str
    message_id: str  # Unique in the scope.
    sender: str = ""  # As the owner's lists name people: "slack:U1".
    text: str = ""  # For a move, the scope's new name.
    address: dict[str, str] = field(default_factory=dict)  # What the platform's own code needs in order to answer.
    revision: str = ""  # Tells apart the edits of a message, or the presses of its buttons.
    addressed: bool = True  # If not, it is answered only in a thread that the bot has joined.
    needs_offer: bool = False  # It is for the bot only if its sender has a list open to pick from.
    has_media: bool = False
    forwarded: bool = False  # Someone else's words: neither a command nor a fact about the sender.
    sender_alias: str = ""
    # Another name for a person's scope. Where an event gives no more than that, it stands in `scope` as well.
    scope_alias: str = ""
    offer: str = ""  # The list that a button belongs to.
    had_secret: bool = False
    accepted_at: float = 0.0

    @property
    def place(self) -> str:
        """The same whether or not the event names the scope itself."""
        return self.scope_alias or self.scope

    @property
    def key(self) -> str:
        """The same for every delivery of this event."""
        return digest(self.place, self.message_id, self.kind, self.revision)

    @property
    def is_change(self) -> bool:
        """It changes what is stored, and asks for no answer."""
        return self.kind in ("edit", "deletion", "move")

    @property
    def conversation(self) -> str:
        return digest(self.place, self.thread)
