"""One set of services for each process, kept between invocations."""

import gc
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from threadkeep.errors import ThreadkeepError
from threadkeep.runtime import settings
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services

_services: Services | None = None
_built_with: tuple[str | None, ...] = ()
_check_at = 0.0
_CLIENT_SECRETS = (
    "THREADKEEP_API_KEY",
    "THREADKEEP_REDIS_URL",
    "THREADKEEP_REDIS_TOKEN",
    "OPENAI_API_KEY",
    "THREADKEEP_EMBEDDING_KEY",
)


def services() -> Services:
    """Clients are built anew when one of their secrets has been rotated."""
    global _services, _built_with, _check_at
    if _services is None or time.monotonic() >= _check_at:
        current = tuple(settings.secret(name) for name in _CLIENT_SECRETS)
        if _services is None or current != _built_with:
            _services, _built_with = Services(), current
        _check_at = time.monotonic() + 60
    return _services


@contextmanager
def cold_start(*clients: str) -> Iterator[None]:
    """Wraps a handler's imports, and then builds these clients, so that no request's deadline is charged for them."""
    if not settings.setting("AWS_LAMBDA_FUNCTION_NAME"):
        yield
        return
    gc.disable()  # Nearly all that is made now lives for good, and searching it for garbage takes a tenth of the start.
    try:
        yield
        _build(clients)
    finally:
        gc.freeze()
        gc.enable()


def _build(clients: Sequence[str]) -> None:
    try:
        for name in clients:
            getattr(services(), name)
    except ThreadkeepError as error:  # The first request meets it again, and can tell its caller.
        log_failure("cold start", error)


def reset() -> None:
    global _services
    if _services is not None:
        _services.close()
    _services = None
    settings.forget_secrets()
