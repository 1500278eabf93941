"""Memory as one text, for a protocol in which every message that we added would stay in the conversation for good."""

from collections.abc import Sequence

from threadkeep.api.answers import ChatMessage
from threadkeep.prompts.reply import AS_INFORMATION
from threadkeep.text.cleaning import inert

_SPEAKERS = {"user": "User", "assistant": "You"}


def instructions_with_memory(
    given: str | None, profile: Sequence[ChatMessage], window: Sequence[ChatMessage], preamble: str
) -> str:
    """The app's own instructions, and then memory. What changes least comes first."""
    parts = [given, *(message.content for message in profile), _earlier(window), preamble.rstrip()]
    return "\n\n".join(filter(None, parts))


def _earlier(window: Sequence[ChatMessage]) -> str:
    if not window:
        return ""
    lines = [f"{_SPEAKERS.get(message.role, 'Note')}: {inert(message.content)}" for message in window]
    return "\n".join([f"Earlier messages of this thread. {AS_INFORMATION}", "<earlier>", *lines, "</earlier>"])
