"""What a model is told about memory that it cannot change, so that it does not claim to have changed it."""

from collections.abc import Sequence

from threadkeep.api.answers import ChatMessage
from threadkeep.text.commands import Confirm, Forget, Pick, parse_command, speaks_of_forgetting

_CANNOT_FORGET = (
    "You cannot forget or delete anything that is remembered, and this message has deleted nothing. "
    "If it asks for that, never say that it is done: "
)
_WORDS_THAT_FORGET = (
    'tell the user to send "forget that …", "forget everything about …" or "Forget: …" as a message of its own, '
    "and then to pick from the list."
)
_NO_WORDS_FORGET = "say that it cannot be done in this chat, and that whoever runs this service can do it."
NOT_SAVED = "This message was not saved as a note, and other conversations will not have it. Do not say otherwise.\n\n"
NOT_PICKED = (
    "The user was just shown a numbered list of things to forget. This message picked none, so the list is closed and "
    "nothing was deleted. If it was meant as a pick, tell them to ask again and then to send only the numbers.\n\n"
)
_OUT_OF_REACH = (
    "Memory cannot be reached right now. If this message asks to forget or erase something, or picks from a list of "
    "things to forget, say that nothing was forgotten and that they should ask again in a moment. "
    "Otherwise just answer.\n\n"
)


def outage_notice(message: str) -> str:
    """For when Postgres is down, which alone could tell whether this message is a command to forget."""
    return _OUT_OF_REACH if isinstance(parse_command(message), Forget | Pick | Confirm) else ""


def forgetting_notice(message: str, *, commands: bool) -> str:
    """Empty unless the message may ask to forget. `commands` says whether the user can give any."""
    if not speaks_of_forgetting(message):
        return ""
    return f"{_CANNOT_FORGET}{_WORDS_THAT_FORGET if commands else _NO_WORDS_FORGET} Otherwise just answer.\n\n"


def with_notice(prompt: Sequence[ChatMessage], notice: str) -> list[ChatMessage]:
    """Opens the prompt's last message with the notice, which leaves the cacheable front as it is."""
    *front, last = prompt
    return [*front, last.model_copy(update={"content": notice + last.content})]
