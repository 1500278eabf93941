"""What a use case asks of a chat model and what it gets back, whoever the provider is."""

from collections.abc import Generator, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from threadkeep.api.answers import ChatMessage
from threadkeep.api.fields import Json
from threadkeep.domain.limits import EXTRACTION_TOKENS
from threadkeep.errors import AnswerCutOff, BadModelAnswer

FinishReason = Literal["stop", "tool_calls", "length", "filtered"]
# How OpenRouter and Mistral, vLLM, and DeepSeek end a chat completion that they could not finish.
BROKEN_FINISH_REASONS = ("error", "abort", "insufficient_system_resource")
BROKE_OFF = "The chat model's answer broke off before its end."


class Tool(NamedTuple):
    """A function that the model may call. `parameters` is the JSON schema of its arguments."""

    name: str
    description: str
    parameters: Json


class ToolCall(NamedTuple):
    """The model's call of a tool. `arguments` is the JSON text that it wrote, which may be invalid."""

    id: str
    name: str
    arguments: str


class ToolCallMessage(NamedTuple):
    """An earlier answer that called tools. A `ToolResult` for each call must follow it."""

    calls: Sequence[ToolCall]
    text: str = ""
    carried: Json | None = None  # As in `Answer`.


class ToolResult(NamedTuple):
    call_id: str
    content: str


ModelMessage = ChatMessage | ToolCallMessage | ToolResult


class AnswerSchema(NamedTuple):
    """The JSON schema that the answer's text must follow."""

    name: str
    schema: Json


class ModelRequest(NamedTuple):
    messages: Sequence[ModelMessage]
    purpose: Literal["reply", "extraction"] = "reply"  # Picks one of the two configured models.
    tools: Sequence[Tool] = ()
    tool_choice: Literal["auto", "required", "none"] = "auto"
    schema: AnswerSchema | None = None
    max_tokens: int | None = None

    @classmethod
    def for_extraction(cls, messages: Sequence[ModelMessage], name: str, schema: Json) -> "ModelRequest":
        return cls(messages, "extraction", schema=AnswerSchema(name, schema), max_tokens=EXTRACTION_TOKENS)


class Usage(NamedTuple):
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0  # Those of the input that the provider had cached.


class Answer(NamedTuple):
    """A model's whole answer. Its thinking is not part of `text`."""

    text: str
    tool_calls: Sequence[ToolCall] = ()
    refusal: str = ""
    finish_reason: FinishReason = "stop"
    usage: Usage | None = None  # None if the provider did not say.
    carried: Json | None = None  # What the provider wants back with its tool calls, such as its sealed reasoning.

    def reply_text(self) -> str:
        """What to show the user, which may be a refusal. Raises if there is nothing."""
        if not (text := self.text or self.refusal).strip():
            cause = ": it reached its limit of tokens first" if self.finish_reason == "length" else ""
            raise BadModelAnswer(f"The chat model gave an empty answer{cause}.")
        return text

    def complete_text(self) -> str:
        """The text for a program to parse. Raises if the model refused or was cut off."""
        if self.refusal or self.finish_reason == "filtered":
            raise BadModelAnswer("The model refused.")
        if self.finish_reason == "length":
            raise AnswerCutOff("The model's answer was cut off.")
        return self.text

    def as_message(self) -> ModelMessage:
        """This answer as a message of the next request."""
        if self.tool_calls:
            return ToolCallMessage(self.tool_calls, self.text, self.carried)
        return ChatMessage(role="assistant", content=self.text or self.refusal)


class TextDelta(NamedTuple):
    """The next piece of a streamed answer's text."""

    text: str


class ToolCallDelta(NamedTuple):
    """The next piece of a streamed tool call's arguments."""

    id: str
    name: str
    arguments: str


StreamEvent = TextDelta | ToolCallDelta | Answer


ProviderPath = Literal["/chat/completions", "/responses", "/embeddings"]


class Forwarded(NamedTuple):
    """The provider's whole answer to a client's own request."""

    body: Json
    headers: dict[str, str]  # Its request id and rate limits, by names in lower case.


class ServerEvent(NamedTuple):
    """One server-sent event. Those of chat completions have no name."""

    name: str | None
    data: Json


class ForwardedStream(Protocol):
    """The provider's streamed answer to a client's own request. Whoever gets one must close it."""

    headers: dict[str, str]  # As in `Forwarded`.

    def __iter__(self) -> Iterator[ServerEvent]:
        """Yield each event as it arrives, without the closing `[DONE]`.

        An error event raises a `ProviderError`; a lost connection or the end of the time raises a `ModelFailed`. A
        provider may also just stop, so the caller checks that it saw the protocol's last event.
        """

    def close(self) -> None:
        """Hang up on the provider."""


class ChatModel(Protocol):
    """A provider's chat models. A call that fails, or takes more than `seconds` in all, raises a `ModelFailed`."""

    takes_tools: bool  # True until a caller has found that it answers only without them.

    def complete(self, request: ModelRequest, seconds: float) -> Answer: ...

    def stream(self, request: ModelRequest, seconds: float) -> Generator[StreamEvent, None, None]:
        """Yield each piece as it arrives, and last the whole `Answer`. Close the generator to hang up early."""

    def forward(self, path: ProviderPath, requests: Sequence[Json], seconds: float) -> Forwarded:
        """Pass on the first of a client's `requests` that fits the model's context.

        A refusal raises a `ProviderError` with the provider's words and headers, or `PathMissing` if it has no such
        API. A chat completion gets `store: false`, cache breakpoints and an order of roles as the provider takes them.
        """

    def forward_stream(self, path: ProviderPath, requests: Sequence[Json], seconds: float) -> ForwardedStream:
        """Like `forward`, with `stream` set. Returns once the provider has accepted; `seconds` covers all events."""
