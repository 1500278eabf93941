"""Make the name that someone chose on a chat platform safe to store, and to set before their words in a prompt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

from threadkeep.text.cleaning import storable
from threadkeep.text.folding import fold
from threadkeep.text.masking import mask_secrets

_LONGEST_NAME = 64
_JOINERS = "\u200c\u200d"  # Invisible, but part of the spelling in some scripts.
_BLANKS = re.compile("[\u115f\u1160\u2800\u3164\uffa0]")  # They count as letters or signs, and show nothing.
_MIXED_SCRIPTS = re.compile("[A-Za-z][\u0391-\u04ff]|[\u0391-\u04ff][A-Za-z]")  # Greek or Cyrillic can pass for Latin.
# What a prompt's own lines are made of. A label without them can neither end early nor pose as two.
_MARKUP = re.compile(r'[:()\[\]<>"]')
_ROLES = re.compile(r"assistant|\b(?:system|developer|user|tool|bot|you|someone)\b")


def clean_name(given: str | None) -> str:
    """One short line with nothing hidden in it. Empty if there is no name, or if it holds a secret."""
    spaced = " ".join(_BLANKS.sub(" ", storable(given or "")).split())
    name = "".join(c for c in spaced if c in _JOINERS or unicodedata.category(c) not in ("Cc", "Cf"))
    return name[:_LONGEST_NAME].strip() if mask_secrets(name) == name else ""


def labels_of(names: Mapping[str, str]) -> dict[str, str]:
    """What prompts call each author: their name or, if that could be taken for someone else, `"name" (author)`."""
    keys = {author: _key(name) for author, name in names.items()}
    uses = Counter([*keys.values(), *(_key(author.rpartition(":")[2]) for author in names)])
    labels = {}
    for author, name in names.items():
        plain, key = " ".join(_MARKUP.sub(" ", unicodedata.normalize("NFKC", name)).split()), keys[author]
        looks_like_an_id = ":" in fold(name) or not key or key.isdecimal()
        may_be_anothers = uses[key] > 1 or _MIXED_SCRIPTS.search(plain)
        is_unclear = may_be_anothers or looks_like_an_id or _ROLES.search(fold(plain)) or _ROLES.fullmatch(key)
        labels[author] = f'"{plain}" ({author})' if is_unclear else plain
    return labels


def mention(name: str, user: str) -> str:
    """A mention as a message keeps it. The id stays, as a note outlasts a name. No name can end the sentence."""
    plain = " ".join(re.sub(r"[.!?;:,()]", " ", clean_name(name)).split())
    return f"@{plain} ({user})" if plain else f"@{user}"


def _key(name: str) -> str:
    """The same for names that differ only in case, accents, spacing or signs."""
    return re.sub(r"[\W_]", "", fold(name))
