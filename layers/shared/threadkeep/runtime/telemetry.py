"""Structured logs and metrics. They hold ids and counts, never chat text, keys or URLs."""

import threading
import traceback
from functools import cache
from typing import Literal

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit, single_metric

from threadkeep.errors import ThreadkeepError
from threadkeep.runtime import variables
from threadkeep.runtime.activity import activity

_NAMESPACE = "Threadkeep"
_metrics_lock = threading.Lock()


def _service() -> str:
    return variables.SERVICE_NAME.value()


@cache
def logger() -> Logger:
    return Logger(service=_service())


def log_failure(step: str, error: BaseException, **ids: object) -> None:
    """Log that a step failed. Another library's error may quote its input, so it leaves only its type and stack."""
    activity().errors.add(error.code if isinstance(error, ThreadkeepError) else type(error).__name__)
    if isinstance(error, ThreadkeepError):
        said = {"provider_said": error.provider_reason.for_logs} if error.provider_reason else {}
        logger().warning(step, extra={"error": error.code, "reason": error.message, **said, **ids})
    else:
        stack = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
        logger().error(step, extra={"error": type(error).__name__, "stack": stack, **ids})


def metric(name: str, value: float = 1, unit: Literal["Count", "Seconds"] = "Count") -> None:
    with single_metric(name, MetricUnit(unit), value, namespace=_NAMESPACE, default_dimensions={"service": _service()}):
        pass


def count_metrics(values: dict[str, float]) -> None:
    """Several metrics in one line of the log."""
    with _metrics_lock:
        metrics = _metrics_of(_service())
        for name, value in values.items():
            metrics.add_metric(name, MetricUnit.Count, value)
        metrics.flush_metrics()


@cache
def _metrics_of(service: str) -> EphemeralMetrics:
    """Kept, because making one takes as long as writing its line."""
    return EphemeralMetrics(namespace=_NAMESPACE, service=service)
