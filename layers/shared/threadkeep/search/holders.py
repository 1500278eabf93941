"""What the store tells a forget about a scope's messages and memories."""

from datetime import datetime
from typing import Final, Literal, NamedTuple

from threadkeep.api.answers import MemoryType
from threadkeep.api.fields import Shape

Kind = Literal["user", "assistant", "command", "fact", "note"]
MEMORY_KINDS: Final = ("fact", "note")


class Wording(Shape):
    """Terms, of which a message or a memory must hold so many to be found."""

    terms: list[int]
    needed: int


class Rarity(Shape):
    """A term is common if a memory that stays holds it, or more than a few other messages do."""

    most_messages: int
    going: set[int]  # The messages and memories that do not count.
    last_offered: int  # Nor do memories with a later number.


class TermSearch(Shape):
    """Asks for the holders of the wordings and, with `rarity`, for those of each term that is not common."""

    terms: list[int]  # Those of the wordings among them.
    wordings: list[Wording]
    limit: int | None = None  # For each wording, the newest so many messages and as many memories.
    rarity: Rarity | None = None


class Holder(NamedTuple):
    """A message, a passage of one or a memory that holds some of the terms that were asked for."""

    seq: int
    id: str
    kind: Kind
    hidden: bool
    waiting: bool  # For extraction.
    term_ids: list[int]


class Holders(NamedTuple):
    found: list[Holder]  # Newest first.
    common_terms: set[int]


class SourceQuote(Shape):
    """The words of a message that a memory rests on. Both are given by their numbers."""

    memory: int
    message: int
    text: str | None


class Said(Shape):
    """A message or a memory, whole."""

    seq: int
    id: str
    kind: Kind
    type: MemoryType | None
    author: str | None
    text: str
    created_at: datetime
    unextracted: str | None  # What extraction has yet to read of a message.
    quotes: list[SourceQuote]
    author_name: str | None = None  # Of a memory, whose text may call its author so.
    trace: str | None = None  # What the text ends with, if tools left one.

    def without_trace(self) -> "Said":
        ending = f"\n{self.trace}" if self.trace else ""
        unextracted = self.unextracted and self.unextracted.removesuffix(ending)
        return self.model_copy(
            update={"text": self.text.removesuffix(ending), "unextracted": unextracted, "trace": None}
        )
