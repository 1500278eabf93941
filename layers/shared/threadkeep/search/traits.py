"""What a passage is like, whatever the query: noted once, when it is stored."""

import re

from threadkeep.api.answers import MemoryType
from threadkeep.search.vocabulary import MONTHS, WEEKDAYS

# Bits of `passages.traits`, a smallint. They are stored, so none may change. SQL names them as `{{traits.NAME}}`.
ABOUT_SELF = 1
ABOUT_LISTENER = 2
PREFERENCE = 4
ASKS = 8
TELLS_WHEN = 16
HAS_NAME = 32
HAS_NUMBER = 64
BY_ASSISTANT = 128  # This and the next three are set by `index_passages`.
CONTINUES = 256  # Not the first passage of its message.
NOTE = 512
FACT = 1024
BREAKS_OFF = 2048  # Not the last passage of its message.
INSTRUCTS = 4096
EVENT = 8192  # This or the next comes with FACT, and is set by `index_passages`.
PLAN = 16384

_SELF = re.compile(r"\b(?:i|im|ive|my|me|mine|we|our|yo|mi|je|mon|ich|meine?|eu|meu|я)\b|我|私|僕|ฉัน|ผม")
_LISTENER = re.compile(r"\b(?:you|your|u|ur)\b")
_PREFERENCE = re.compile(
    r"\b(?:prefer\w*|favou?rite|love|hate|dislike|avoid|enjoy|never|always|allergic|can'?t stand|refuse|fan of)\b"
)
_WHEN = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|the other day|years|months|weeks|days|(?:19|20)\d\d"
    r"|(?:last|next|this|past) (?:night|week|weekend|month|year|summer|winter|spring|fall|autumn|morning)"
    rf"|{'|'.join(name for name in MONTHS + WEEKDAYS if name != 'may')})\b"
)
_INSTRUCTION = re.compile(r"(?:^|[.!] )(?:please )?(?:always|never(?! mind)|from now on|in future|going forward)\b")
_NAME = re.compile(r'[a-z] "?[A-Z][a-z]')
_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b")


def traits_of(text: str) -> int:
    """The traits that the wording alone shows."""
    lower = text.lower()
    own, theirs = len(_SELF.findall(lower)), len(_LISTENER.findall(lower))
    return (
        ABOUT_SELF * (own > 0)
        | ABOUT_LISTENER * (theirs > own)
        | PREFERENCE * bool(_PREFERENCE.search(lower))
        | INSTRUCTS * bool(_INSTRUCTION.search(lower))
        | ASKS * ("?" in text or "？" in text)
        | TELLS_WHEN * bool(_WHEN.search(lower))
        | HAS_NAME * bool(_NAME.search(text))
        | HAS_NUMBER * bool(_NUMBER.search(lower))
    )


def memory_type(traits: int) -> MemoryType | None:
    """None for a passage of a message."""
    if traits & NOTE:
        return "note"
    return "event" if traits & EVENT else "plan" if traits & PLAN else "fact" if traits & FACT else None
