"""What a chat platform adds to a message: who is speaking, its earlier parts, and what it points at."""

from threadkeep.domain.conversation import Conversation
from threadkeep.domain.snapshot import Snapshot
from threadkeep.search.passages import abridged
from threadkeep.search.small_talk import points_at_something
from threadkeep.text.names import labels_of

_SEARCHED_QUOTE_BYTES = 1000


def labels_in(conversation: Conversation, snapshot: Snapshot) -> dict[str, str]:
    """What prompts call each author who has a name. The sender's is newer than the stored one."""
    names = snapshot.people
    if conversation.author and conversation.author_name:
        names = names | {conversation.author: conversation.author_name}
    return labels_of(names) if names else {}


def whole_message(conversation: Conversation, last_part: str) -> str:
    return "\n".join([*(part.text for part in conversation.earlier_parts), last_part])


def text_to_search(conversation: Conversation, last_part: str) -> str:
    """The message, with what it quotes if it says too little by itself, as "is this safe for me?" does."""
    text, quoted = whole_message(conversation, last_part), conversation.quoted
    return f"{text}\n{abridged(quoted.text, _SEARCHED_QUOTE_BYTES)}" if quoted and points_at_something(text) else text
