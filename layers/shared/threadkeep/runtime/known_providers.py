"""What is known of providers by their address. At any other address, the same is learned from refusals."""

from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import urlsplit

BEDROCK = "bedrock"  # Given in place of an address. The region and the credentials are those of the function.


class Quirk(Enum):
    """One way in which a model's server differs from OpenAI's chat completions."""

    NO_STORE = auto()
    NO_USER = auto()
    NO_SAFETY_IDENTIFIER = auto()
    NO_STREAM_OPTIONS = auto()
    OTHER_LENGTH_FIELD = auto()
    NO_LENGTH_LIMIT = auto()
    TOOLS_WITHOUT_REASONING = auto()
    NO_REASONING_EFFORT = auto()
    IGNORES_SCHEMA = auto()
    JSON_OBJECT_ONLY = auto()
    NO_RESPONSE_FORMAT = auto()
    STRICT_TURNS = auto()  # One system message, and then the user and the assistant in turn.
    NO_SYSTEM_ROLE = auto()
    NO_RESPONSES_API = auto()


class Provider(NamedTuple):
    quirks: tuple[Quirk, ...] = ()
    embedding_model: str | None = None  # Stands in for the default, which only OpenAI and Azure have.
    chat_model: str | None = None  # Likewise.


_BY_HOST = {
    "generativelanguage.googleapis.com": Provider((Quirk.NO_STORE,), "gemini-embedding-001"),
    "api.mistral.ai": Provider((Quirk.NO_STORE, Quirk.NO_USER), "mistral-embed"),
    "api.anthropic.com": Provider((Quirk.IGNORES_SCHEMA,), "none"),
    "api.deepseek.com": Provider((Quirk.JSON_OBJECT_ONLY,), "none"),
}


# template.yaml names the same two models, in the rights that it grants.
_BEDROCK = Provider(embedding_model="amazon.titan-embed-text-v2:0", chat_model="global.amazon.nova-2-lite-v1:0")


def provider_at(url: str) -> Provider:
    if url == BEDROCK:
        return _BEDROCK
    try:
        return _BY_HOST.get(urlsplit(url).hostname or "", Provider())
    except ValueError:  # The first call reports an address that cannot be read.
        return Provider()
