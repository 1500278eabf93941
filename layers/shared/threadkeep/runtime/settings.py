"""Settings in groups, with the rules that tie one variable to another. A function loads only the groups it uses."""

from dataclasses import dataclass
from functools import cached_property

from threadkeep.runtime import variables
from threadkeep.runtime.known_providers import provider_at

OPENAI_URL = "https://api.openai.com/v1"
_LONGEST_RETENTION_DAYS = 365_000  # Postgres cannot count back much further.


def retention_days() -> float | None:
    """The age at which text is deleted, or None to keep everything. People write 0 for that too."""
    return min(variables.RETENTION_DAYS.value() or 0, _LONGEST_RETENTION_DAYS) or None


LOCAL_EMBEDDING_MODELS = ("local", "local-multilingual")  # Only `threadkeep dev` serves these.


@dataclass(frozen=True)
class ModelSettings:
    """Which chat models are used, and how they are called."""

    base_url: str | None
    chat_model: str
    extract_model: str
    reasoning_effort: str | None
    max_tokens_field: str | None

    @classmethod
    def load(cls) -> "ModelSettings":
        if (chat_model := variables.CHAT_MODEL.value()) == variables.CHAT_MODEL.default:
            chat_model = provider_at(_chat_url()).chat_model or chat_model
        return cls(
            base_url=variables.MODEL_URL.value(),
            chat_model=chat_model,
            extract_model=variables.EXTRACT_MODEL.value() or chat_model,
            reasoning_effort=variables.REASONING_EFFORT.value(),
            max_tokens_field=variables.MAX_TOKENS_FIELD.value(),
        )

    @property
    def key(self) -> str | None:
        return variables.MODEL_KEY.value()


@dataclass(frozen=True)
class EmbeddingSettings:
    """Which embedding model is used, and where it is."""

    model: str
    dimensions: int | None
    base_url: str
    note_cutoff: float | None

    @classmethod
    def load(cls) -> "EmbeddingSettings | None":
        """None when embeddings are off."""
        base_url = (variables.EMBEDDING_URL.value() or _chat_url()).rstrip("/")
        if (model := variables.EMBEDDING_MODEL.value()) == variables.EMBEDDING_MODEL.default:
            model = provider_at(base_url).embedding_model or model
        if model == "none":
            return None
        if (dimensions := variables.EMBEDDING_DIMENSIONS.value()) is None:
            # 512 half floats stay inside the row; other models may not take the parameter at all.
            dimensions = 512 if "text-embedding-3" in model or "titan-embed-text-v2" in model else 0
        return cls(
            model=model,
            dimensions=int(dimensions) or None,
            base_url=base_url,
            note_cutoff=variables.NOTE_CUTOFF.value(),
        )

    @property
    def label(self) -> str:
        """The name stored with each vector. Vectors are compared only when their labels are equal."""
        return f"{self.model}@{self.dimensions or 'native'}"

    @property
    def key(self) -> str | None:
        # The chat provider's key is never sent to another provider's address.
        same_provider = self.base_url == _chat_url().rstrip("/")
        return variables.EMBEDDING_KEY.value() or (variables.MODEL_KEY.value() if same_provider else None)


def _chat_url() -> str:
    return variables.MODEL_URL.value() or OPENAI_URL


class BotSettings:
    """How the bot talks and learns. No function needs all of these, so each is checked when it is first used."""

    @property  # Not kept: a deploy that changes a long setting restarts no function.
    def system_prompt(self) -> str:
        return variables.SYSTEM_PROMPT.value()

    @property
    def extract_focus(self) -> str | None:
        return variables.EXTRACT_FOCUS.value()

    @cached_property
    def prompt_tokens(self) -> int:
        return int(variables.PROMPT_TOKENS.value())

    @cached_property
    def recall_tokens(self) -> int:
        return int(variables.RECALL_TOKENS.value())

    @cached_property
    def quiet_seconds(self) -> float:
        return float(variables.QUIET_SECONDS.value())

    @cached_property
    def commands(self) -> bool:
        return variables.COMMANDS.value()

    def may_write_shared(self, author: str | None) -> bool:
        """Whether this author may remember and forget in a shared scope."""
        return author is not None and not {"*", author}.isdisjoint(variables.NOTE_WRITERS.value())
