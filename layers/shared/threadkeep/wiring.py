"""One set of services for each process, kept between invocations."""

import gc
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from threadkeep.errors import ThreadkeepError
from threadkeep.runtime import variables
from threadkeep.runtime.telemetry import log_failure
from threadkeep.runtime.usage import tally
from threadkeep.services import Services

_services: Services | None = None
_built_with: tuple[str | None, ...] = ()
_check_at = 0.0
# The database is not among these, since it reads its URL for each new connection.
_CLIENT_SECRETS = (
    variables.ROOT_KEY,
    variables.REDIS_URL,
    variables.REDIS_TOKEN,
    variables.MODEL_KEY,
    variables.EMBEDDING_KEY,
)
_ROTATION_CHECK_SECONDS = 60


def services() -> Services:
    """This process's services. They are built anew when one of their secrets has changed."""
    global _services, _built_with, _check_at
    if _services is None or time.monotonic() >= _check_at:
        current = tuple(secret.value() for secret in _CLIENT_SECRETS)
        if _services is None or current != _built_with:
            _services, _built_with = Services(), current
        _check_at = time.monotonic() + _ROTATION_CHECK_SECONDS
    return _services


@contextmanager
def cold_start(*clients: str) -> Iterator[None]:
    """Wraps a handler's imports, and then builds these clients, so that no request's deadline is charged for them."""
    if not variables.FUNCTION_NAME.value():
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
    """Drop the services, the secrets and the counts, so that the next use reads the settings again."""
    global _services
    if _services is not None:
        _services.close()
    _services = None
    variables.forget_secrets()
    tally.start_over()
