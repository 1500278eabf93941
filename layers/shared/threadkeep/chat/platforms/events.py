"""What happened in a chat, in the same words for every platform."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Literal

MAIN_THREAD = "main"

Kind = Literal["message", "edit", "deletion", "button", "move"]
How = Literal["reply", "forward", "thread"]
# Clients split a paste at a break before 4,000 or 4,096 characters.
_SHORTEST_SPLIT_PART = 3000


def digest(*names: str) -> str:
    """A fixed-length name that SQS accepts, and that tells nothing once its scope is erased."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()


def may_be_split(text: str) -> bool:
    """Whether it is as long as a part of a paste that the sender's app has split. Apps count in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2 >= _SHORTEST_SPLIT_PART


@dataclass(frozen=True)
class Quote:
    """A message that another replies to, forwards or follows in a thread."""

    how: How
    text: str
    author: str = ""  # As `ChatEvent.sender`.
    name: str = ""
    message_id: str = ""  # If it is in the same scope.
    sent_at: float = 0.0  # Likewise.
    is_bare: bool = False  # The platform gives its id alone.
    is_forgotten: bool = False  # The chat still shows it, but the bot was told to forget it.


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

    sender_name: str = ""  # A label, which grants nothing.
    forwarded_from: str = ""  # A name.
    quotes: tuple[Quote, ...] = ()
    in_thread: bool = False  # It stands under other messages, which the platform can be asked for.

    # What more may follow as a part of the same message: the rest of a paste, more photos or forwards, or the forwards
    # that it is a comment on.
    open_end: Literal["", "text", "items", "forwards"] = ""
    album: str = ""
    only_as_part: bool = False  # It is for the bot only if it continues a message that is.
    sent_at: float = 0.0  # By the platform's clock.
    number: int = 0  # Its place in the chat, where the platform counts.
    parts_seen: int = 0  # Set when the first part goes round the queue again: how many there were by then.

    def with_forward_as_quote(self) -> "ChatEvent":
        """The event with only the sender's own words as its text."""
        if not (self.forwarded and self.text):
            return self
        return replace(self, text="", quotes=(*self.quotes, Quote("forward", self.text, name=self.forwarded_from)))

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
