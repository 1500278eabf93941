"""The error family. Messages are shown to callers and logged, so they never hold chat text or secrets."""


class ThreadkeepError(Exception):
    status = 500
    code = "internal_error"

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.retry_after = retry_after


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


class EmbeddingsUnavailable(Unavailable):
    code = "embeddings_unavailable"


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
