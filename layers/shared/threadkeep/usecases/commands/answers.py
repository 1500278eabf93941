"""What the bot says to commands. Before rewording a sentence, see past_answers.py."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from threadkeep.api.answers import Item, Memory
from threadkeep.api.fields import MAX_NOTE_CHARS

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

NO_MEMORIES = "I have no facts or notes here yet."
NOT_A_WRITER = "Only note writers may remember or forget here."
LIST_HEADING = "What I remember:"
MENU_HEADING = "Which should I forget?"
_LINE_CHARS = 300
_LIST_CHARS = 8000  # Discord may allow only six posts of 2,000.


def noted(text: str) -> str:
    """Confirms a note whose words the model chose, so that the person sees which they are."""
    return f'{NOTED} I saved: "{" ".join(text.split())}"'


def not_a_writer(author: str | None) -> str:
    fix = f"The bot's owner can add {author} to" if author else "The message needs an author who is in"
    return f"{NOT_A_WRITER} {fix} THREADKEEP_NOTE_WRITERS."


def memory_list(memories: Sequence[Memory], has_more: bool, zone: ZoneInfo) -> str:
    if not memories:
        return NO_MEMORIES
    heading = f"The newest {len(memories)} things that I remember:" if has_more else LIST_HEADING
    return "\n".join([heading, *_numbered(memories, zone), "", pick_from_list(len(memories))])


def forget_list(items: Sequence[Item], counted: int, may_be_more: bool, zone: ZoneInfo) -> str:
    """The menu that asks which to forget. `counted` more entries match, and are not shown."""
    lines = _numbered(items, zone)
    if counted:
        lines.append(f'And {counted} more with the same words, which "all" takes too.')
    if may_be_more:
        lines.append("There may be more, so ask me again afterwards.")
    return "\n".join([MENU_HEADING, *lines, "", pick_again(len(items), counted)])


def pick_again(count: int, counted: int = 0) -> str:
    """How to answer a menu of `count` entries."""
    if count == 1:
        return 'Reply "1", "all" or "none".' if counted else 'Reply "1" to forget it, or "none".'
    return f'Reply with numbers from 1 to {count}, "all" or "none".'


def pick_from_list(count: int) -> str:
    """How to forget one of `count` listed memories."""
    return 'To forget one, say "forget 1"' + (f", or another number up to {count}." if count > 1 else ".")


def _numbered(entries: Sequence[Memory | Item], zone: ZoneInfo) -> list[str]:
    chars = min(_LINE_CHARS, _LIST_CHARS // max(len(entries), 1))
    return [f"{number}. {_entry(entry, zone, chars)}" for number, entry in enumerate(entries, 1)]


def _entry(entry: Memory | Item, zone: ZoneInfo, chars: int) -> str:
    text = " ".join(entry.text.split())
    shown = text if len(text) <= chars else text[:chars] + "…"
    day = (isinstance(entry, Memory) and entry.on) or entry.created_at.astimezone(zone)
    return f"{shown} ({entry.type or entry.kind}, {day:%Y-%m-%d})"
