"""Typed settings: the layer's only reader of the environment. An empty value means unset."""

import math
import os
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from threadkeep.errors import Misconfigured

if TYPE_CHECKING:
    from threadkeep.runtime.secret_store import SecretStore

DEFAULT_CHAT_MODEL = "gpt-6-luna"
DEFAULT_EMBEDDING_MODEL = "text-embedding-3-small"
OPENAI_URL = "https://api.openai.com/v1"
_LONGEST_RETENTION_DAYS = 365_000  # Postgres cannot count back much further.
DEFAULT_SYSTEM_PROMPT = (
    "You are a helpful assistant with long-term memory. Use what you remember where it helps, "
    "and do not ask again for what you were already told."
)


def setting(name: str) -> str | None:
    return os.environ.get(name) or None


def names(name: str) -> list[str]:
    """A comma-separated setting."""
    return [part.strip() for part in (setting(name) or "").split(",") if part.strip()]


def number(name: str) -> float | None:
    if (value := setting(name)) is None:
        return None
    try:
        parsed = float(value)
    except ValueError:
        parsed = math.nan
    if not 0 <= parsed < math.inf:
        raise Misconfigured(f"{name} must be a number of 0 or more.")
    return parsed


def number_or(name: str, default: float) -> float:
    value = number(name)
    return default if value is None else value


def flag(name: str, default: bool) -> bool:
    value = (setting(name) or str(default)).strip().lower()
    if value not in ("true", "false"):
        raise Misconfigured(f"{name} must be true or false.")
    return value == "true"


def retention_days() -> float | None:
    """None keeps everything. So does 0, which people write for "no limit"."""
    return min(number_or("THREADKEEP_RETENTION_DAYS", 0), _LONGEST_RETENTION_DAYS) or None


def secret(name: str) -> str | None:
    """From SSM when deployed, else from the environment."""
    if path := setting("THREADKEEP_SECRETS_PATH"):
        return _secret_store(path).values().get(name)
    return setting(name)


def required_secret(name: str) -> str:
    if value := secret(name):
        return value
    raise Misconfigured(f"{name} is not set. Export it or, for a stack, store it with `threadkeep secrets set`.")


def check_secrets() -> None:
    """Fail, by name, if a secret that this function requires is missing."""
    for name in names("THREADKEEP_SECRETS"):
        required_secret(name)


@cache
def _secret_store(path: str) -> "SecretStore":
    from threadkeep.runtime.secret_store import SecretStore

    return SecretStore(path, required=names("THREADKEEP_SECRETS"), optional=names("THREADKEEP_OPTIONAL_SECRETS"))


def forget_secrets() -> None:
    _secret_store.cache_clear()


@dataclass(frozen=True)
class ModelSettings:
    base_url: str | None
    chat_model: str
    extract_model: str
    reasoning_effort: str | None
    max_tokens_field: str

    @classmethod
    def load(cls) -> "ModelSettings":
        chat_model = setting("THREADKEEP_CHAT_MODEL") or DEFAULT_CHAT_MODEL
        return cls(
            base_url=setting("OPENAI_BASE_URL"),
            chat_model=chat_model,
            extract_model=setting("THREADKEEP_EXTRACT_MODEL") or chat_model,
            reasoning_effort=setting("THREADKEEP_REASONING_EFFORT"),
            max_tokens_field=setting("THREADKEEP_MAX_TOKENS_FIELD") or "max_completion_tokens",
        )


@dataclass(frozen=True)
class EmbeddingSettings:
    model: str
    dimensions: int | None
    base_url: str
    note_cutoff: float | None

    @classmethod
    def load(cls) -> "EmbeddingSettings | None":
        """None when embeddings are off."""
        model = setting("THREADKEEP_EMBEDDING_MODEL") or DEFAULT_EMBEDDING_MODEL
        if model == "none":
            return None
        # 512 half floats stay inside the row; other models may not take the parameter at all.
        dimensions = number_or("THREADKEEP_EMBEDDING_DIMENSIONS", 512 if "text-embedding-3" in model else 0)
        return cls(
            model=model,
            dimensions=int(dimensions) or None,
            base_url=(setting("THREADKEEP_EMBEDDING_URL") or setting("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/"),
            note_cutoff=number("THREADKEEP_NOTE_CUTOFF"),
        )

    @property
    def label(self) -> str:
        """Vectors are compared only when their labels are equal."""
        return f"{self.model}@{self.dimensions or 'native'}"

    @property
    def key(self) -> str | None:
        # The chat provider's key is never sent to another provider's address.
        same_provider = self.base_url == (setting("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")
        return secret("THREADKEEP_EMBEDDING_KEY") or (secret("OPENAI_API_KEY") if same_provider else None)


@dataclass(frozen=True)
class BotSettings:
    system_prompt: str
    extract_focus: str | None
    note_writers: frozenset[str]
    prompt_tokens: int
    quiet_seconds: float
    commands: bool

    @classmethod
    def load(cls) -> "BotSettings":
        return cls(
            system_prompt=setting("THREADKEEP_SYSTEM_PROMPT") or DEFAULT_SYSTEM_PROMPT,
            extract_focus=setting("THREADKEEP_EXTRACT_FOCUS"),
            note_writers=frozenset(names("THREADKEEP_NOTE_WRITERS")),
            prompt_tokens=int(number_or("THREADKEEP_PROMPT_TOKENS", 30_000)),
            quiet_seconds=number_or("THREADKEEP_QUIET_SECONDS", 600),
            commands=flag("THREADKEEP_COMMANDS", True),
        )

    def may_write_shared(self, author: str | None) -> bool:
        return author is not None and not self.note_writers.isdisjoint({"*", author})
