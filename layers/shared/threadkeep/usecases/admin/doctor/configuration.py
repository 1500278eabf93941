"""Check that the settings are well formed. No service that they name is contacted."""

import re
from collections.abc import Iterator

from threadkeep.api.findings import Verdict
from threadkeep.errors import Misconfigured
from threadkeep.runtime import settings, variables
from threadkeep.runtime.settings import LOCAL_EMBEDDING_MODELS
from threadkeep.services import Services

_SHORTEST_ROOT_KEY = 24
_THIS_COMPUTER = re.compile(r"(//|@)(localhost|127\.[\d.]+|\[::1\])(:\d+)?(/|$)")


def check_settings(services: Services, *, for_lambda: bool) -> Iterator[Verdict]:
    problems = [*_check_types(), *_check_root_key(for_lambda), *_check_addresses(for_lambda), *_check_choices()]
    if for_lambda and variables.EMBEDDING_MODEL.value() in LOCAL_EMBEDDING_MODELS:
        problems.append(Verdict("fault", "The embedding model `local` exists only in dev. Name another, or `none`."))
    if problems:
        yield from problems
    else:
        days = settings.retention_days()
        kept = f"Text is deleted after {days:g} days." if days else "Text is kept until it is deleted."
        yield Verdict("ok", f"All are well formed. {kept}")


def _check_types() -> Iterator[Verdict]:
    for variable in variables.ALL:
        if variable in variables.SECRETS:  # Any text is of their type.
            continue
        try:
            variable.value()
        except Misconfigured as error:
            yield Verdict("fault", error.message)


def _check_root_key(for_lambda: bool) -> Iterator[Verdict]:
    key = variables.ROOT_KEY.value()
    if not key and for_lambda:
        yield Verdict("fault", "THREADKEEP_API_KEY is not set. `threadkeep secrets set` makes one.")
    elif key and len(key) < _SHORTEST_ROOT_KEY:
        yield Verdict("warning", f"THREADKEEP_API_KEY can be guessed. Use {_SHORTEST_ROOT_KEY} random characters.")


def _check_addresses(for_lambda: bool) -> Iterator[Verdict]:
    models = {url.name: url.value() for url in (variables.MODEL_URL, variables.EMBEDDING_URL)}
    stores = {url.name: url.value() for url in (variables.DATABASE_URL, variables.REDIS_URL)}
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
    if variables.MAX_TOKENS_FIELD.value() not in (None, "max_completion_tokens", "max_tokens"):
        yield Verdict("fault", "THREADKEEP_MAX_TOKENS_FIELD must be max_completion_tokens or max_tokens.")
    if any(re.search(r"[\s;]", writer) for writer in variables.NOTE_WRITERS.value()):
        yield Verdict("warning", "THREADKEEP_NOTE_WRITERS holds a space or a semicolon. Separate authors with commas.")
