"""OpenAI's protocols, as far as we read them. All other fields are the provider's, and pass through."""

from typing import Annotated, Literal, NotRequired

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict  # Pydantic cannot read that of Python 3.11.

from threadkeep.api.answers import Degraded, Item, ProfileEntry
from threadkeep.api.fields import Flag, Json, Name, Request, Shape, Zone
from threadkeep.api.requests import Also
from threadkeep.errors import ModelFailed


class PassedThrough(Shape):
    model_config = ConfigDict(extra="allow")


# Not a model, which takes four times the memory: a client may resend thousands of these.
@with_config(extra="allow")
class CompletionMessage(TypedDict):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: NotRequired[Annotated[object, Field(description="A text, or a list of parts.")]]
    name: NotRequired[Name | None]


class StreamOptions(PassedThrough):
    include_usage: Flag | None = None


class MemoryOptions(Request):
    id: Name | None = Field(
        default=None, description="Your id for the new message; sending it again gives the stored answer."
    )
    author: Name | None = None
    also: Also | None = None
    learn: Flag | None = None
    timezone: Zone | None = None
    commands: Flag | None = Field(default=None, description="With false, the message is never read as a command.")
    store: Flag | None = Field(default=None, description="With false, nothing is kept and no command is read.")
    recalled: Flag | None = Field(default=None, description="With true, the answer lists what was recalled.")


class ProxiedRequest(Request):
    """The fields that chat completions and responses have in common."""

    model_config = ConfigDict(extra="allow")

    model: Name | None = Field(default=None, description="Without it, the configured chat model.")
    user: Name | None = Field(default=None, description="The scope, unless the header X-Threadkeep-Scope names one.")
    safety_identifier: Name | None = Field(default=None, description="The scope, if there is no `user` either.")
    stream: Flag | None = Field(default=None, description="With true, the answer comes as server-sent events.")
    stream_options: StreamOptions | None = None
    threadkeep: MemoryOptions | None = None


class CompletionRequest(ProxiedRequest):
    messages: list[CompletionMessage] = Field(min_length=1)


class ResponseRequest(ProxiedRequest):
    input: str | list[Json] | None = Field(default=None, description="A user's message, or a list of items.")
    instructions: str | None = Field(default=None, description="Memory is added after these.")
    previous_response_id: str | None = Field(default=None, description="The id of a response of the same scope.")
    text: Json | None = None


class EmbeddingRequest(PassedThrough):
    model: Name
    input: Annotated[object, Field(description="A text, or a list of texts or of tokens.")]


class MemoryReport(Shape):
    stored: bool = Field(description="Whether this request's message is now stored or queued.")
    degraded: list[Degraded]
    items: list[Item] = Field(default=[], description="With `recalled`: what was recalled for this message.")
    profile: list[ProfileEntry] = Field(default=[], description="With `recalled`: the profile that was shown.")


class Completion(PassedThrough):
    choices: list[Json]
    threadkeep: MemoryReport


class ModelResponse(PassedThrough):
    id: str
    output: list[Json]
    threadkeep: MemoryReport


class Embeddings(PassedThrough):
    data: list[Json]


class ModelInfo(Shape):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "threadkeep"


class ModelList(Shape):
    object: Literal["list"] = "list"
    data: list[ModelInfo]


class ProviderError(ModelFailed):
    """The provider's refusal, for a client that speaks its protocol. `fields` may quote the prompt: never log it."""

    def __init__(self, status: int, fields: Json, retry_after: int | None) -> None:
        super().__init__(f"The chat model answered HTTP {status}.", retry_after=retry_after)
        self.status = status
        self.headers: dict[str, str] = {}  # Its request id and rate limits.
        self.fields = fields | {"message": fields["message"] or self.message}
