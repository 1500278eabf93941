"""The quote check: did a user write these words?"""

import re
import unicodedata

from threadkeep.text.cleaning import normalise

_SCRIPTS_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
# Models often add quotation marks or a full stop that the user did not type.
_EDGES = " \"'.,;:!?…。、「」«»"
_BLOCK_QUOTE = r"(?m)^[ \t]*>(?:>>(?s:.*)|.*)"  # In Slack and Discord, ">>>" quotes all that follows.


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


def is_own_wording(words: str, message: str) -> bool:
    """True if the words stand together in the message, outside the lines that it quotes with ">"."""
    return any(is_quoted(words, normalise(own)) for own in re.split(_BLOCK_QUOTE, message))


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
