"""What the bot says to commands, and how to know those words again."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from zoneinfo import ZoneInfo

from threadkeep.api.answers import Item, Memory
from threadkeep.api.fields import MAX_NOTE_CHARS


class Kind(Enum):
    """What an answer does, for code that must act on it."""

    NOTED = auto()
    NOTE_QUEUED = auto()
    LIST = auto()
    MENU = auto()
    FORGOTTEN = auto()
    CONFIRM_ERASE = auto()
    ERASED = auto()
    ERASED_MEANWHILE = auto()
    NOTHING_DONE = auto()


NOTED = "Noted."
NOTE_QUEUED = "I can't reach my memory right now. If you may add notes here, I'll save this one when it is back."
SECRET_REFUSED = "That looks like a secret, so I did not save it. Tell me where it is kept instead."
NOTE_TOO_LONG = f"That is too long for a note, so I did not save it. Keep it under {MAX_NOTE_CHARS:,} characters."
OUT_OF_REACH = "I can't reach my memory right now, so that may not have worked. Please try again in a moment."
NOTHING_CLOSE = "I found nothing like that to forget."
FORGOTTEN = "Forgotten."
ALREADY_GONE = "That was already gone."
CANCELLED = "All right, I forgot nothing."
CONFIRM_ERASE = 'This erases all our messages and all that I remember, for good. Reply "yes" to go ahead, or "no".'
ERASED = "Everything is erased."
ERASED_MEANWHILE = "My memory was erased while I was doing that. Say it again if you still want it."
SHARED_NOT_ERASED = 'Only the bot\'s owner can erase a shared memory. Say "forget …" to remove one note.'
# Stands in scroll-back for a list, which would otherwise keep a copy of what is later forgotten.
LIST_NOT_KEPT = "(A list of memories was shown here.)"

_NO_MEMORIES = "I have no facts or notes here yet."
_NOT_A_WRITER = "Only note writers may remember or forget here."
_LIST_HEADING = "What I remember:"
_MENU_HEADING = "Which should I forget?"
_LINE_CHARS = 300

_KINDS = {
    NOTED: Kind.NOTED,
    NOTE_QUEUED: Kind.NOTE_QUEUED,
    FORGOTTEN: Kind.FORGOTTEN,
    ALREADY_GONE: Kind.FORGOTTEN,
    CONFIRM_ERASE: Kind.CONFIRM_ERASE,
    ERASED: Kind.ERASED,
    ERASED_MEANWHILE: Kind.ERASED_MEANWHILE,
    LIST_NOT_KEPT: Kind.LIST,
    _NO_MEMORIES: Kind.LIST,
} | dict.fromkeys(
    (SECRET_REFUSED, NOTE_TOO_LONG, OUT_OF_REACH, NOTHING_CLOSE, CANCELLED, SHARED_NOT_ERASED),
    Kind.NOTHING_DONE,
)
_FIRST_ENTRY = r"\s+(?:-|1\.) .* \(\w+, \d{4}-\d\d-\d\d\)"
_OPENINGS = {
    rf"(?:{_LIST_HEADING}|The newest \d+ things that I remember:){_FIRST_ENTRY}": Kind.LIST,
    re.escape(_MENU_HEADING) + _FIRST_ENTRY: Kind.MENU,
    rf'{re.escape(_NOT_A_WRITER)}|Reply (?:"1"|with numbers from 1 to \d+,) .*"none"\.$': Kind.NOTHING_DONE,
    r'To forget one, say "forget 1"': Kind.NOTHING_DONE,
}


def kind_of(text: str) -> Kind | None:
    """The kind of an answer of which only the words are left, resent or on record. None if they are not ours."""
    text = text.strip()
    return _KINDS.get(text) or next((kind for opening, kind in _OPENINGS.items() if re.match(opening, text)), None)


def not_a_writer(author: str | None) -> str:
    mend = f"The bot's owner can add {author} to" if author else "The message needs an author who is in"
    return f"{_NOT_A_WRITER} {mend} THREADKEEP_NOTE_WRITERS."


def memory_list(memories: Sequence[Memory], has_more: bool, zone: ZoneInfo) -> str:
    if not memories:
        return _NO_MEMORIES
    heading = f"The newest {len(memories)} things that I remember:" if has_more else _LIST_HEADING
    return "\n".join([heading, *_numbered(memories, zone), "", pick_from_list(len(memories))])


def forget_list(items: Sequence[Item], counted: int, may_be_more: bool, zone: ZoneInfo) -> str:
    lines = _numbered(items, zone)
    if counted:
        lines.append(f'And {counted} more with the same words, which "all" takes too.')
    if may_be_more:
        lines.append("There may be more, so ask me again afterwards.")
    return "\n".join([_MENU_HEADING, *lines, "", pick_again(len(items), counted)])


def pick_again(count: int, counted: int = 0) -> str:
    if count == 1:
        return 'Reply "1", "all" or "none".' if counted else 'Reply "1" to forget it, or "none".'
    return f'Reply with numbers from 1 to {count}, "all" or "none".'


def pick_from_list(count: int) -> str:
    return 'To forget one, say "forget 1"' + (f", or another number up to {count}." if count > 1 else ".")


def _numbered(entries: Sequence[Memory | Item], zone: ZoneInfo) -> list[str]:
    return [f"{number}. {_entry(entry, zone)}" for number, entry in enumerate(entries, 1)]


def _entry(entry: Memory | Item, zone: ZoneInfo) -> str:
    text = " ".join(entry.text.split())
    shown = text if len(text) <= _LINE_CHARS else text[:_LINE_CHARS] + "…"
    return f"{shown} ({entry.kind}, {entry.created_at.astimezone(zone):%Y-%m-%d})"
