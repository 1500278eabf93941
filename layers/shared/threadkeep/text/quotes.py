"""The quote check: did a user write these words?"""

import unicodedata

from threadkeep.text.cleaning import normalise

_SCRIPTS_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
# Models often add quotation marks or a full stop that the user did not type.
_EDGES = " \"'.,;:!?…。、「」«»"


def is_quoted(quote: str, folded_message: str) -> bool:
    """True if the quote stands in the message as whole words. The message is given folded, as it is searched often."""
    needle = normalise(quote).strip(_EDGES)
    if not any(character.isalnum() for character in needle):
        return False
    start = folded_message.find(needle)
    while start >= 0:
        if not _inside_word(folded_message, start) and not _inside_word(folded_message, start + len(needle)):
            return True
        start = folded_message.find(needle, start + 1)
    return False


def _inside_word(text: str, position: int) -> bool:
    before, after = text[max(0, position - 2) : position], text[position : position + 2]
    # "I can" is not a quote of "I can't".
    if after.startswith("'"):
        after = after[1:]
    elif before.endswith("'"):
        before = before[:-1]
    return _is_spaced_letter(before[-1:]) and _is_spaced_letter(after[:1])


def _is_spaced_letter(character: str) -> bool:
    return (
        character != ""
        and unicodedata.category(character)[0] in "LMN"
        and not unicodedata.name(character, "").startswith(_SCRIPTS_WITHOUT_SPACES)
    )
