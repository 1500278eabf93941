"""What is known of providers by their address. At any other address, the same is learned from refusals."""

from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import urlsplit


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


_BY_HOST = {
    "generativelanguage.googleapis.com": Provider((Quirk.NO_STORE,), "gemini-embedding-001"),
    "api.mistral.ai": Provider((Quirk.NO_STORE, Quirk.NO_USER), "mistral-embed"),
    "api.anthropic.com": Provider((Quirk.IGNORES_SCHEMA,), "none"),
    "api.deepseek.com": Provider((Quirk.JSON_OBJECT_ONLY,), "none"),
}


def provider_at(url: str) -> Provider:
    try:
        return _BY_HOST.get(urlsplit(url).hostname or "", Provider())
    except ValueError:  # The first call reports an address that cannot be read.
        return Provider()
