"""Read the messages that a caller asks to have stored, in the forms of OpenAI's chat completions."""

from collections.abc import Iterator, Sequence

from threadkeep.api.fields import MAX_MESSAGE_BYTES, Json
from threadkeep.api.requests import NewMessage
from threadkeep.domain.turns import SpokenMessage
from threadkeep.errors import InvalidInput
from threadkeep.text.cleaning import size, storable
from threadkeep.text.open_webui import typed_words
from threadkeep.usecases.proxy.traces import RESULT_ROLES, trace_of
from threadkeep.usecases.proxy.transcript import text_of, user_texts

# Stands in the record for an answer that did not come with its tools' results.
NO_ANSWER = "(A tool was used here.)"


def spoken_in(given: Sequence[NewMessage]) -> Iterator[SpokenMessage]:
    """What the users and the assistant said. Tool results become the trace of the assistant's next words."""
    steps: list[Json] = []  # The calls and results since the last words.
    for index, new in enumerate(given):
        message = dict(new)
        if new.role in RESULT_ROLES:
            steps.append(message)
        elif new.role == "user":
            yield from _unanswered(steps)
            steps = []
            text = (isinstance(new.content, str) and typed_words(new.content)) or user_texts([message])[0]
            yield SpokenMessage("user", _checked(text, index), new.id, new.author or new.name, new.created_at)
        elif new.role == "assistant":
            if text := text_of(message) or _words_beside_content(new):
                yield SpokenMessage(
                    "assistant", _checked(text, index), new.id, new.author, new.created_at, trace_of(steps)
                )
                steps = []
            steps.append(message)
    yield from _unanswered(steps)


def _unanswered(steps: Sequence[Json]) -> Iterator[SpokenMessage]:
    if trace := trace_of(steps):
        last = next(step for step in reversed(steps) if step["role"] in RESULT_ROLES)
        yield SpokenMessage("assistant", NO_ANSWER, last["id"], None, last["created_at"], trace)


def _words_beside_content(answer: NewMessage) -> str:
    """A refusal, or the transcript of a spoken answer."""
    refusals = [part.get("refusal") for part in answer.content] if isinstance(answer.content, list) else []
    texts = [answer.refusal, *refusals, (answer.audio or {}).get("transcript")]
    return next((text for text in texts if text and isinstance(text, str)), "")


def _checked(text: str, index: int) -> str:
    if size(text := storable(text)) > MAX_MESSAGE_BYTES:
        raise InvalidInput(f"messages.{index}.content: is over {MAX_MESSAGE_BYTES:,} bytes; send it in parts.")
    return text
