"""Structured logs and metrics. They hold ids and counts, never chat text, keys or URLs."""

import traceback
from functools import cache

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import MetricUnit, single_metric

from threadkeep.errors import ThreadkeepError
from threadkeep.runtime.settings import setting


def _service() -> str:
    return setting("POWERTOOLS_SERVICE_NAME") or "threadkeep"


@cache
def logger() -> Logger:
    return Logger(service=_service())


def log_failure(step: str, error: BaseException, **ids: object) -> None:
    """A library's message may quote its input, so only our own messages are logged; others leave a type and a stack."""
    if isinstance(error, ThreadkeepError):
        logger().warning(step, extra={"error": error.code, "reason": error.message, **ids})
    else:
        stack = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
        logger().error(step, extra={"error": type(error).__name__, "stack": stack, **ids})


def metric(name: str, value: float = 1, unit: MetricUnit = MetricUnit.Count) -> None:
    with single_metric(name, unit, value, namespace="Threadkeep", default_dimensions={"service": _service()}):
        pass
