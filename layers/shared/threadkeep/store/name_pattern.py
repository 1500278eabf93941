"""Finds a name as a person types or pastes it: in any case, without its accents, and with other punctuation.

The regular expression spells out every letter's forms, because Postgres knows only those of its locale.
"""

import re
from collections import defaultdict
from functools import cache

from threadkeep.text.folding import fold

# Spaces, punctuation, separate accents and invisible marks. Python and Postgres read this alike.
_FILLER = r"[\u0001-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00a0\u0300-\u036f\u2000-\u206f]"
_ALPHABETS_END = 0x2000  # Latin, Greek and Cyrillic letters, with their accented forms, lie below this.


def name_pattern(part: str) -> str:
    """A regular expression for the names that hold `part`. One of punctuation alone is looked for as it is."""
    letters = re.sub(_FILLER, "", part)
    return f"{_FILLER}*".join(map(_any_form_of, letters)) or "".join(map(_escaped, part))


def _any_form_of(letter: str) -> str:
    cases = {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
    forms = cases | _forms_by_plain_letter().get(fold(letter), set())
    return f"[{''.join(map(_escaped, sorted(forms)))}]"


def _escaped(character: str) -> str:
    return f"\\U{ord(character):08x}"


@cache
def _forms_by_plain_letter() -> dict[str, set[str]]:
    forms = defaultdict(set)
    for letter in filter(str.isalnum, map(chr, range(_ALPHABETS_END))):
        forms[fold(letter)].add(letter)
    return forms
