"""What answering a client needs from its protocol. completions.py and responses.py each provide it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from threadkeep.api.answers import ChatMessage, Message
from threadkeep.api.fields import Json
from threadkeep.api.openai import ProviderError
from threadkeep.domain.chat_model import ProviderPath, ServerEvent
from threadkeep.errors import ModelFailed, ThreadkeepError
from threadkeep.text.cleaning import storable
from threadkeep.text.thinking import without_thinking
from threadkeep.usecases.proxy.transcript import Transcript


class Remembered(NamedTuple):
    """What memory adds to a request."""

    profile: Sequence[ChatMessage]  # One system message, or none.
    window: Sequence[ChatMessage]
    preamble: str  # Today's date, notices and what was recalled.
    speaker: str  # What names the last message's author, where several people speak.


class Said(NamedTuple):
    """The model's answer."""

    text: str  # What it says to the user.
    calls_tools: bool  # The client is to run them and ask again, so this is not the final answer.


class StreamedAnswer(Protocol):
    """Passes on the events of one streamed answer, and adds up what they say."""

    @property
    def said(self) -> Said | None:
        """None until the answer is complete."""

    def take(self, event: ServerEvent) -> Iterator[ServerEvent]:
        """Yield what the client gets now. Events that only close the answer wait until the turn is stored."""

    def close(self, report: Json) -> Iterator[ServerEvent]:
        """Yield the closing events, with `report` in their field `threadkeep`."""

    def fail(self, error: ThreadkeepError) -> ServerEvent:
        """The event that tells the client why the answer ends here."""


class ClientRequest(Protocol):
    """A client's request in one of OpenAI's protocols."""

    path: ProviderPath
    parameters: Json  # All of it that is for the provider, except the conversation.
    messages: Sequence[Json]  # The conversation, in the form that `Transcript` reads.
    wants_structure: bool  # Whether the answer must be JSON.
    is_chained: bool  # Whether the provider holds the conversation's start, which `messages` then lacks.

    def chain_questions(self) -> Sequence[Callable[[str], bool]]:
        """For each of the last user messages that the provider holds, oldest first, a test of whether a text is it."""

    def not_in_chain(self, window: Sequence[Message]) -> Sequence[Message]:
        """The part of the window that the provider does not hold already."""

    def for_provider(self, transcript: Transcript, remembered: Remembered) -> Json: ...

    def read_answer(self, answer: Json, transcript: Transcript) -> tuple[Json, Said]:
        """The provider's whole answer as the client gets it, and what it says."""

    def read_stream(self, transcript: Transcript) -> StreamedAnswer: ...

    def own_answer(self, text: str) -> Json:
        """A whole answer that the provider did not just write: a command's, or a stored one."""

    def as_events(self, own_answer: Json) -> Iterator[ServerEvent]: ...


def opened_with(opening: str, messages: Sequence[Json], part_type: str) -> list[Json]:
    """The messages, with a text put at the start of the last user message."""
    opened = list(messages)
    if opening and (indexes := [index for index, message in enumerate(messages) if message["role"] == "user"]):
        last = messages[indexes[-1]]
        given = last["content"]
        content = opening + given if isinstance(given, str) else [{"type": part_type, "text": opening}, *given]
        opened[indexes[-1]] = last | {"content": content}
    return opened


def wants_json(wanted_format: object) -> bool:
    return bool(wanted_format) and not (isinstance(wanted_format, dict) and wanted_format.get("type") == "text")


def spoken_text(content: str, refusal: str | None) -> str:
    """What an answer says to the user, fit to be stored."""
    return storable(without_thinking(content) or refusal or "")


def error_fields(error: ThreadkeepError) -> Json:
    """An error in OpenAI's shape."""
    if isinstance(error, ProviderError):
        return error.fields
    return {"message": error.message, "type": "server_error", "param": None, "code": error.code}


@contextmanager
def readable(expected: str) -> Iterator[None]:
    """Blame the provider if its answer does not have the shape that the block reads."""
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise ModelFailed(f"The chat model's server did not answer with {expected}.") from error
