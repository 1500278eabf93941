"""Check the settings by their text."""

import re
from collections.abc import Iterator

from threadkeep.api.findings import Verdict
from threadkeep.errors import Misconfigured
from threadkeep.runtime import settings
from threadkeep.services import Services

_NUMBERS = (
    "THREADKEEP_EMBEDDING_DIMENSIONS",
    "THREADKEEP_NOTE_CUTOFF",
    "THREADKEEP_PROMPT_TOKENS",
    "THREADKEEP_QUIET_SECONDS",
    "THREADKEEP_RATE_LIMIT",
    "THREADKEEP_RETENTION_DAYS",
    "THREADKEEP_SENDER_LIMIT",
)
_SHORTEST_ROOT_KEY = 24
_THIS_COMPUTER = re.compile(r"(//|@)(localhost|127\.[\d.]+|\[::1\])(:\d+)?(/|$)")


def check_settings(services: Services, *, for_lambda: bool) -> Iterator[Verdict]:
    problems = [*_check_numbers(), *_check_root_key(for_lambda), *_check_addresses(for_lambda), *_check_choices()]
    if for_lambda and settings.setting("THREADKEEP_EMBEDDING_MODEL") == "local":
        problems.append(Verdict("fault", "The embedding model `local` exists only in dev. Name another, or `none`."))
    if problems:
        yield from problems
    else:
        days = settings.retention_days()
        kept = f"Text is deleted after {days:g} days." if days else "Text is kept until it is deleted."
        yield Verdict("ok", f"All are well formed. {kept}")


def _check_numbers() -> Iterator[Verdict]:
    for name in _NUMBERS:
        try:
            settings.number(name)
        except Misconfigured as error:
            yield Verdict("fault", error.message)


def _check_root_key(for_lambda: bool) -> Iterator[Verdict]:
    key = settings.secret("THREADKEEP_API_KEY")
    if not key and for_lambda:
        yield Verdict("fault", "THREADKEEP_API_KEY is not set. `threadkeep secrets set` makes one.")
    elif key and len(key) < _SHORTEST_ROOT_KEY:
        yield Verdict("warning", f"THREADKEEP_API_KEY can be guessed. Use {_SHORTEST_ROOT_KEY} random characters.")


def _check_addresses(for_lambda: bool) -> Iterator[Verdict]:
    models = {name: settings.setting(name) for name in ("OPENAI_BASE_URL", "THREADKEEP_EMBEDDING_URL")}
    stores = {name: settings.secret(name) for name in ("THREADKEEP_DATABASE_URL", "THREADKEEP_REDIS_URL")}
    for name, url in models.items():
        if not url:
            continue
        if not url.startswith(("http://", "https://")):
            yield Verdict("fault", f"{name} must start with https:// or http://.")
        elif url.rstrip("/").endswith(("/chat/completions", "/embeddings")):
            yield Verdict("fault", f"{name} must be the base URL. Cut it after /v1.")
    for name, url in (models | stores).items():
        if for_lambda and _THIS_COMPUTER.search(url or ""):
            yield Verdict("fault", f"{name} names this computer, which Lambda cannot reach. Use a public address.")


def _check_choices() -> Iterator[Verdict]:
    if settings.ModelSettings.load().max_tokens_field not in ("max_completion_tokens", "max_tokens"):
        yield Verdict("fault", "THREADKEEP_MAX_TOKENS_FIELD must be max_completion_tokens or max_tokens.")
    if any(re.search(r"[\s;]", writer) for writer in settings.names("THREADKEEP_NOTE_WRITERS")):
        yield Verdict("warning", "THREADKEEP_NOTE_WRITERS holds a space or a semicolon. Separate authors with commas.")
