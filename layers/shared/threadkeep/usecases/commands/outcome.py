"""What came of a command."""

from dataclasses import dataclass, field
from enum import Enum, auto

from threadkeep.api.answers import Degraded, Item
from threadkeep.domain.offers import Offer


class Kind(Enum):
    """What came of a command. Code decides by this, never by the words of the answer."""

    NOTED = auto()
    NOTE_QUEUED = auto()  # It will be saved later, if its author turns out to be allowed.
    LIST = auto()  # The memories were listed.
    MENU = auto()  # The person was asked which to forget.
    FORGOTTEN = auto()
    CONFIRM_ERASE = auto()
    ERASED = auto()
    ERASED_MEANWHILE = auto()  # Another request erased the scope while the command ran.
    NOTHING_DONE = auto()


@dataclass(frozen=True)
class CommandOutcome:
    kind: Kind
    reply: str
    stored: bool
    degraded: list[Degraded]
    items: list[Item] = field(default_factory=list)  # The entries of a menu.
    offer: Offer | None = None  # What the person may now pick from or confirm.
