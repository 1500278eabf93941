"""Recognise our answers to commands where only their words are left. No other code reads the bot's sentences.

A client resends its history as plain text, and a stored or imported answer is plain text too. When a sentence in
answers.py is reworded, its old wording has to stay known here.
"""

import re

from threadkeep.domain.offers import ExchangeState
from threadkeep.usecases.commands import answers
from threadkeep.usecases.commands.outcome import CommandOutcome, Kind

_KINDS = {
    answers.NOTED: Kind.NOTED,
    answers.NOTE_QUEUED: Kind.NOTE_QUEUED,
    answers.FORGOTTEN: Kind.FORGOTTEN,
    answers.ALREADY_GONE: Kind.FORGOTTEN,
    answers.CONFIRM_ERASE: Kind.CONFIRM_ERASE,
    answers.ERASED: Kind.ERASED,
    answers.ERASED_MEANWHILE: Kind.ERASED_MEANWHILE,
    answers.LIST_NOT_KEPT: Kind.LIST,
    answers.NO_MEMORIES: Kind.LIST,
} | dict.fromkeys(
    (
        answers.SECRET_REFUSED,
        answers.NOTE_TOO_LONG,
        answers.OUT_OF_REACH,
        answers.NOTHING_CLOSE,
        answers.CANCELLED,
        answers.SHARED_NOT_ERASED,
    ),
    Kind.NOTHING_DONE,
)
_FIRST_ENTRY = r"\s+(?:-|1\.) .* \(\w+, \d{4}-\d\d-\d\d\)"
_OPENINGS = {
    rf"(?:{answers.LIST_HEADING}|The newest \d+ things that I remember:){_FIRST_ENTRY}": Kind.LIST,
    re.escape(answers.MENU_HEADING) + _FIRST_ENTRY: Kind.MENU,
    rf'{re.escape(answers.NOT_A_WRITER)}|Reply (?:"1",?|with numbers from 1 to \d+,) .*"none"\.$': Kind.NOTHING_DONE,
    r'To forget one, say "forget 1"': Kind.NOTHING_DONE,
}


def kind_of(text: str) -> Kind | None:
    """The kind of answer that these words are. None if they are not our answer to a command."""
    text = text.strip()
    return _KINDS.get(text) or next((kind for opening, kind in _OPENINGS.items() if re.match(opening, text)), None)


def repeated_outcome(state: ExchangeState) -> CommandOutcome | None:
    """What a command came to when it was first sent. None if it is new, or was answered as chat."""
    if state.answer is None or (kind := kind_of(state.answer)) is None:
        return None
    return CommandOutcome(kind, state.answer, stored=True, degraded=[])
