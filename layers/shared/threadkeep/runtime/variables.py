"""Every setting that the service reads: its name, type, meaning and default, and whether it is a secret.

Read one with `.value()`. A test compares docs/settings.md with this list.
"""

from base64 import b64decode
from functools import cache
from typing import TYPE_CHECKING

from threadkeep.errors import Misconfigured
from threadkeep.runtime.environment import (
    T_co,
    Variable,
    comma_list,
    flag,
    issuer_url,
    number,
    origins,
    parse_list,
    prices,
    text,
)

if TYPE_CHECKING:
    from threadkeep.runtime.secret_store import SecretStore


class Secret(Variable[str | None]):
    """A setting that comes from SSM when deployed, and from the environment otherwise."""

    def __init__(self, name: str, meaning: str) -> None:
        super().__init__(name, meaning, None, str)

    def value(self) -> str | None:
        if path := SECRETS_PATH.value():
            return _secret_store(path).values().get(self.name)
        return super().value()

    def required(self) -> str:
        if value := self.value():
            return value
        raise Misconfigured(
            f"{self.name} is not set. Export it or, for a stack, store it with `threadkeep secrets set`."
        )


class LongSetting(Variable[T_co]):
    """A setting that may be too long for Lambda's variables. A stack keeps it in SSM, and it comes with the secrets."""

    def _given(self) -> str | None:
        key = f"settings/{self.name}"
        if (path := SECRETS_PATH.value()) and key in _long_settings(path):
            return b64decode(_secret_store(path).values()[key]).decode(errors="replace")
        return super()._given()


# Access and storage.
ROOT_KEY = Secret("THREADKEEP_API_KEY", "The key that may do everything")
RATE_LIMIT = number("THREADKEEP_RATE_LIMIT", "Requests a minute for each key; 0 is no limit", default=60_000)
DATABASE_URL = Secret("THREADKEEP_DATABASE_URL", "The Postgres URL")
REDIS_URL = Secret("THREADKEEP_REDIS_URL", "Upstash's REST URL; without it there is no cache")
REDIS_TOKEN = Secret("THREADKEEP_REDIS_TOKEN", "Upstash's read-write REST token")
RETENTION_DAYS = number("THREADKEEP_RETENTION_DAYS", "The age at which text is deleted; 0 keeps it", default=None)

# Signed-in users.
JWT_ISSUER = issuer_url("THREADKEEP_JWT_ISSUER", "The issuer whose users' tokens are taken")
CORS_ORIGINS = origins("THREADKEEP_CORS_ORIGINS", "The origins whose pages may call the service")
ALLOW_ANONYMOUS = flag("THREADKEEP_ALLOW_ANONYMOUS", "Whether anonymous sign-ins are taken", default=False)
USER_RATE_LIMIT = number("THREADKEEP_USER_RATE_LIMIT", "Requests a minute for each user; 0 is no limit", default=60)
USER_DAILY_TOKENS = number(
    "THREADKEEP_USER_DAILY_TOKENS", "The models' tokens a day for each user; 0 is no limit", default=1_000_000
)
USER_ANSWER_TOKENS = number(
    "THREADKEEP_USER_ANSWER_TOKENS",
    "The most that the model writes in an answer to a user; 0 is no limit",
    default=4000,
)

# Models.
MODEL_KEY = Secret("OPENAI_API_KEY", "The model provider's key")
MODEL_URL = text("OPENAI_BASE_URL", "A compatible server to use in place of OpenAI, or `bedrock`", default=None)
CHAT_MODEL = text("THREADKEEP_CHAT_MODEL", "The model that writes replies", default="gpt-6-luna")
EXTRACT_MODEL = text("THREADKEEP_EXTRACT_MODEL", "The model that extracts facts, if not the chat model", default=None)
MODEL_PRICES = prices("THREADKEEP_MODEL_PRICES", "Dollars for a million tokens in, out and cached, for each model")
REASONING_EFFORT = text("THREADKEEP_REASONING_EFFORT", "The `reasoning_effort` of model calls", default=None)
MAX_TOKENS_FIELD = text(
    "THREADKEEP_MAX_TOKENS_FIELD", "The field that is tried first to limit an answer's length", default=None
)
PROMPT_TOKENS = number("THREADKEEP_PROMPT_TOKENS", "The most that a reply's prompt may hold", default=30_000)
RECALL_TOKENS = number("THREADKEEP_RECALL_TOKENS", "The most that a reply recalls beside the profile", default=3000)
EMBEDDING_MODEL = text(
    "THREADKEEP_EMBEDDING_MODEL", "The embedding model; `none` turns embeddings off", default="text-embedding-3-small"
)
EMBEDDING_URL = text("THREADKEEP_EMBEDDING_URL", "The base URL for embeddings, if not the chat model's", default=None)
EMBEDDING_KEY = Secret("THREADKEEP_EMBEDDING_KEY", "The key for embeddings, if not the chat model's")
EMBEDDING_DIMENSIONS = number("THREADKEEP_EMBEDDING_DIMENSIONS", "The vectors' length", default=None)

# Memory.
SYSTEM_PROMPT = LongSetting(
    "THREADKEEP_SYSTEM_PROMPT",
    "The bot's persona",
    default="You are a helpful assistant with long-term memory. Use what you remember where it helps, "
    "and do not ask again for what you were already told.",
    parse=str,
)
EXTRACT_FOCUS = LongSetting[str | None](
    "THREADKEEP_EXTRACT_FOCUS", "What is worth remembering in the owner's domain", None, str
)
QUIET_SECONDS = number("THREADKEEP_QUIET_SECONDS", "How long a thread is quiet before it is extracted", default=600)
NOTE_CUTOFF = number("THREADKEEP_NOTE_CUTOFF", "The cosine distance within which a note is recalled", default=None)
COMMANDS = flag("THREADKEEP_COMMANDS", "Whether a message may be read as a command", default=True)
NOTE_WRITERS = LongSetting[tuple[str, ...]](
    "THREADKEEP_NOTE_WRITERS", "Who may remember and forget in shared scopes", (), parse_list
)

# Chat platforms.
ALLOWED_SENDERS = LongSetting[tuple[str, ...]](
    "THREADKEEP_ALLOWED_SENDERS", "Who may talk to the bot; unset, anyone", (), parse_list
)
SENDER_LIMIT = number("THREADKEEP_SENDER_LIMIT", "One sender's messages an hour; 0 is no limit", default=60)
SLACK_SIGNING_SECRET = Secret("SLACK_SIGNING_SECRET", "Verifies Slack's requests")
SLACK_BOT_TOKEN = Secret("SLACK_BOT_TOKEN", "Posts to Slack")
TELEGRAM_WEBHOOK_SECRET = Secret("TELEGRAM_WEBHOOK_SECRET", "Verifies Telegram's requests")
TELEGRAM_BOT_TOKEN = Secret("TELEGRAM_BOT_TOKEN", "Posts to Telegram")
DISCORD_PUBLIC_KEY = Secret("DISCORD_PUBLIC_KEY", "Verifies Discord's requests")
WHATSAPP_APP_SECRET = Secret("WHATSAPP_APP_SECRET", "Verifies WhatsApp's requests")
WHATSAPP_VERIFY_TOKEN = Secret("WHATSAPP_VERIFY_TOKEN", "Answers WhatsApp's subscription check")
WHATSAPP_ACCESS_TOKEN = Secret("WHATSAPP_ACCESS_TOKEN", "Posts to WhatsApp")
SLACK_API_URL = text("THREADKEEP_SLACK_API_URL", "Slack's address", default="https://slack.com/api")
TELEGRAM_API_URL = text("THREADKEEP_TELEGRAM_API_URL", "Telegram's address", default="https://api.telegram.org")
DISCORD_API_URL = text("THREADKEEP_DISCORD_API_URL", "Discord's address", default="https://discord.com/api/v10")
WHATSAPP_API_URL = text("THREADKEEP_WHATSAPP_API_URL", "WhatsApp's address", default="https://graph.facebook.com/v26.0")

# Set by the template.
SECRETS_PATH = text("THREADKEEP_SECRETS_PATH", "The SSM path of the secrets", default=None)
REQUIRED_SECRETS = comma_list("THREADKEEP_SECRETS", "The secrets that this function requires")
OPTIONAL_SECRETS = comma_list("THREADKEEP_OPTIONAL_SECRETS", "The other secrets that it reads")
LONG_SETTINGS = comma_list("THREADKEEP_LONG_SETTINGS", "The SSM paths of the long settings that have a value")
JOBS_QUEUE_URL = text("THREADKEEP_JOBS_QUEUE_URL", "The queue of extraction jobs and waiting turns", default=None)
CHAT_QUEUE_URL = text("THREADKEEP_CHAT_QUEUE_URL", "The queue of chat events", default=None)

# Lambda's and Powertools' own.
FUNCTION_NAME = text("AWS_LAMBDA_FUNCTION_NAME", "Set only inside Lambda", default=None)
SERVICE_NAME = text("POWERTOOLS_SERVICE_NAME", "The service's name in logs and metrics", default="threadkeep")

ALL: tuple[Variable[object], ...] = tuple(value for value in list(globals().values()) if isinstance(value, Variable))
SECRETS = tuple(variable for variable in ALL if isinstance(variable, Secret))


def check_secrets() -> None:
    """Fail, by name, if a secret that this function requires is missing."""
    for secret in SECRETS:
        if secret.name in REQUIRED_SECRETS.value():
            secret.required()


def forget_secrets() -> None:
    """Make the next use of a secret read SSM again."""
    _secret_store.cache_clear()


def _long_settings(path: str) -> list[str]:
    return [name.removeprefix(f"{path}/") for name in LONG_SETTINGS.value()]


@cache
def _secret_store(path: str) -> "SecretStore":
    from threadkeep.runtime.secret_store import SecretStore

    # Required, because a list of senders that could not be read must not let everybody in.
    required = [*REQUIRED_SECRETS.value(), *_long_settings(path)]
    return SecretStore(path, required=required, optional=list(OPTIONAL_SECRETS.value()))
