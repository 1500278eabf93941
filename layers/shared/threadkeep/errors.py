"""The error family. Messages are shown to callers and logged, so they never hold chat text or secrets."""

from typing import NamedTuple


class ProviderReason(NamedTuple):
    """Why a model provider refused, in its own words and without the key. It is for the owner, not for callers."""

    words: str  # May quote the request.
    for_logs: str  # Without the words of the request.


class ThreadkeepError(Exception):
    status = 500
    code = "internal_error"
    provider_reason: ProviderReason | None = None

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.retry_after = retry_after

    def with_providers_words(self) -> str:
        """The message and the provider's reason, for a call that held no chat text."""
        return (
            f'{self.message} The provider said: "{self.provider_reason.words}"'
            if self.provider_reason
            else self.message
        )


class Misconfigured(ThreadkeepError):
    code = "misconfigured"


class InvalidInput(ThreadkeepError):
    status = 422
    code = "invalid_input"


class SecretRefused(InvalidInput):
    code = "secret_refused"


class Unauthorized(ThreadkeepError):
    status = 401
    code = "unauthorized"


class Forbidden(ThreadkeepError):
    status = 403
    code = "forbidden"


class NotFound(ThreadkeepError):
    status = 404
    code = "not_found"


class MethodNotAllowed(ThreadkeepError):
    status = 405
    code = "method_not_allowed"


class Conflict(ThreadkeepError):
    status = 409
    code = "conflict"


class Erased(Conflict):
    """The scope was erased after this write was accepted, so the write is dropped."""

    code = "erased"


class TooLarge(ThreadkeepError):
    status = 413
    code = "too_large"


class RateLimited(ThreadkeepError):
    status = 429
    code = "rate_limited"


class Unavailable(ThreadkeepError):
    """A service that we depend on failed; the same call may work later."""

    status = 503
    code = "unavailable"


class DatabaseUnavailable(Unavailable):
    code = "database_unavailable"


class CacheUnavailable(Unavailable):
    code = "cache_unavailable"


class QueueUnavailable(Unavailable):
    code = "queue_unavailable"


class IssuerUnavailable(Unavailable):
    code = "issuer_unavailable"


class EmbeddingsUnavailable(Unavailable):
    code = "embeddings_unavailable"


class EmbeddingRefused(EmbeddingsUnavailable):
    """The embedder was reached, and answered with this HTTP status."""

    def __init__(self, answered: int) -> None:
        super().__init__(f"The embedder answered with status {answered}.")
        self.answered = answered


class NoModel(Unavailable):
    code = "no_model"


class ModelFailed(Unavailable):
    status = 502
    code = "model_failed"


class PathMissing(ModelFailed):
    """The provider does not have the API that a client asked for."""

    status = 404  # Not a 5xx, which clients try again.
    code = "not_supported_by_provider"


class BadModelAnswer(ModelFailed):
    """The model was reached but could not handle this input; a smaller one may work."""


class AnswerCutOff(BadModelAnswer):
    """The answer is longer than the model may write."""


class ToolsRefused(BadModelAnswer):
    """A request with tools was refused, and may work without them. `is_lasting`: the next would be refused too."""

    def __init__(self, message: str, *, is_lasting: bool) -> None:
        super().__init__(message)
        self.is_lasting = is_lasting


class ContextOverflow(BadModelAnswer):
    """The prompt is longer than the model's context."""
