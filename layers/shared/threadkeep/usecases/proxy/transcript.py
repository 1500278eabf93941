"""The one reading of a client's conversation, whatever its protocol: what is answered, and what is still open.

Messages have the form of chat completions. One made of another protocol's items carries them in `items`, to be sent in
its place. An answer that a client resends only by its id has no `content`; if it was ours, it has `is_own`.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import TypeVar

from threadkeep.api.answers import Message
from threadkeep.api.fields import MAX_MESSAGE_BYTES, Json
from threadkeep.domain.limits import WINDOW_MESSAGE_BYTES
from threadkeep.errors import InvalidInput
from threadkeep.text.cleaning import size, storable
from threadkeep.text.commands import Cancel, Confirm, EraseAll, Forget, ListMemories, Pick, Remember, parse_command
from threadkeep.text.masking import mask_secrets
from threadkeep.text.open_webui import typed_words
from threadkeep.usecases.commands.outcome import Kind
from threadkeep.usecases.commands.past_answers import kind_of

# Stands in the record for a message that is only a picture, a sound or a file.
NO_TEXT = "(An attachment was sent here.)"

Key = TypeVar("Key")


@dataclass(frozen=True)
class Transcript:
    system: list[Json]
    history: list[Json]  # Up to the last final answer.
    turn: list[Json]  # What has no final answer yet: new user messages, tool calls and their results.
    had_secret: bool  # Whether a secret was masked in the last user message.
    is_chained: bool = False  # Whether the provider holds an earlier part, so that a short history means nothing.

    @classmethod
    def read(cls, messages: Sequence[Json], *, commands: bool = True, is_chained: bool = False) -> "Transcript":
        """Split a client's messages, and mask secrets in the users'. `commands` says whether commands are on."""
        masked = [_masked(m, index) if m["role"] == "user" else m for index, m in enumerate(messages)]
        changed = [m != given for m, given in zip(masked, messages, strict=True) if m["role"] == "user"]
        system = list(takewhile(lambda message: message["role"] in ("system", "developer"), masked))
        end = max((index + 1 for index, m in enumerate(masked) if is_final_answer(m)), default=len(system))
        history = _without_commands(masked[len(system) : end], commands)
        transcript = cls(system, history, masked[end:], any(changed[-1:]), is_chained)
        if any(size(text) > MAX_MESSAGE_BYTES for text in transcript.unanswered):
            raise InvalidInput(f"messages: a new user message is over {MAX_MESSAGE_BYTES:,} bytes; send it in parts.")
        return transcript

    @property
    def messages(self) -> list[Json]:
        return [*self.system, *self.history, *self.turn]

    @property
    def answered(self) -> list[str]:
        return user_texts(self.history)

    @property
    def unanswered(self) -> list[str]:
        return user_texts(self.turn)

    @property
    def awaits_tools(self) -> bool:
        """Whether the model has already begun to answer the last user message."""
        roles = [message["role"] for message in self.turn if message["role"] in ("user", "assistant")]
        return roles[-1:] == ["assistant"]

    def unsent(self, window: Sequence[Message], *, repeats_last: bool) -> list[Message]:
        """The part of the window that the client did not send, such as the end of an earlier conversation."""
        sent = Counter(_opening(text) for text in [*self.answered, *self.unanswered[: None if repeats_last else -1]])
        sent_answers = {_opening(text_of(message)) for message in self.history if message["role"] == "assistant"}
        leading, rest = without_turns(window, sent, _opening)
        return [*(answer for answer in leading if _opening(answer.content) not in sent_answers), *rest]


def without_turns(
    window: Sequence[Message], questions: Counter[Key], key_of: Callable[[str], Key]
) -> tuple[list[Message], list[Message]]:
    """The answers that a window begins with, whose question has left it, and its turns except those of `questions`.

    An answer goes with its question, since clients trim and regenerate answers. Each question found is counted off.
    """
    kept: list[Message] = []
    answers: list[Message] = []
    for message in reversed(window):
        if message.role == "assistant":
            answers.append(message)
            continue
        if questions[key := key_of(message.content)] > 0:
            questions[key] -= 1
        else:
            kept += [*answers, message]
        answers = []
    return answers[::-1], kept[::-1]


def is_final_answer(message: Json) -> bool:
    return message.get("role", "assistant") == "assistant" and not (
        message.get("tool_calls") or message.get("function_call")
    )


def command_indexes(texts: Sequence[str]) -> set[int]:
    """Which of these user messages, resent without our answers, were commands."""
    commands = [parse_command(text) for text in texts]
    indexes: set[int] = set()
    for index, (command, following) in enumerate(pairwise([*commands, None])):
        if isinstance(command, Forget) and command.only_if_stored:
            if isinstance(following, Pick | Confirm | Cancel):
                indexes.add(index)
        elif isinstance(command, Remember | Forget | ListMemories | EraseAll):
            indexes.add(index)
    return indexes


def text_of(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if _has_text(part))
    return content if isinstance(content, str) else ""


def _has_text(part: object) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def user_texts(messages: Sequence[Json]) -> list[str]:
    texts = (typed_words(text_of(message)) for message in messages if message["role"] == "user")
    return [text if text.strip() else NO_TEXT for text in texts]


def _opening(text: str) -> str:
    """The window holds only the start of a long message."""
    return text[:WINDOW_MESSAGE_BYTES]


def _masked(message: Json, index: int) -> Json:
    content = message.get("content")
    if isinstance(content, str):
        masked = mask_secrets(storable(content))
        return message if masked == content else message | {"content": masked}
    if not isinstance(content, list) or not all(isinstance(part, dict) for part in content):
        raise InvalidInput(f"messages.{index}.content: must be a text or a list of parts.")
    parts = [part | {"text": mask_secrets(storable(part["text"]))} if _has_text(part) else part for part in content]
    return message | {"content": parts}


def _without_commands(history: Sequence[Json], commands: bool) -> list[Json]:
    """Drop commands and our answers to them, since a list of memories would show the model what was then forgotten.

    The answer tells them from chat, since the same words may have been either.
    """
    kept: list[Json] = []
    follows_command = False
    for message in history:
        if not is_final_answer(message):
            kept.append(message)
            continue
        has_question = bool(kept) and kept[-1]["role"] == "user"
        kind = kind_of(text_of(message))
        command = parse_command(typed_words(text_of(kept[-1]))) if kind and has_question else None
        if message.get("is_own"):
            follows_command = True
        elif kind is Kind.NOTED:  # A model may say "Noted." or "Forgotten." too.
            follows_command = commands and isinstance(command, Remember)
        elif kind in (Kind.FORGOTTEN, Kind.ERASED):
            follows_command = follows_command and isinstance(command, Pick | Confirm)
        else:
            follows_command = kind is not None
        if not follows_command:
            kept.append(message)
        elif has_question:
            kept.pop()
    return kept
