"""End each request or job with one log line, and with the metrics and the saving of what its model calls used."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadkeep.domain.time_budgets import SAVING_USAGE_SECONDS
from threadkeep.runtime.activity import Activity, current
from threadkeep.runtime.telemetry import count_metrics, log_failure, logger
from threadkeep.runtime.usage import Counts, Purpose
from threadkeep.wiring import services


def begin(route: str, context: object) -> Activity:
    """An activity under the id of Lambda's invocation. `route` is our own name for it, never a path as it was sent."""
    return Activity(route, getattr(context, "aws_request_id", None))


@contextmanager
def reported(route: str, context: object, **fields: object) -> Iterator[Activity]:
    """Reports the block as one request or job."""
    token = current.set(done := begin(route, context))
    try:
        yield done
    except Exception:
        done.status = "failed"
        raise
    finally:
        current.reset(token)
        report(done, **fields)


def report(done: Activity, **fields: object) -> None:
    """Never raises: an answer is worth more than its accounts."""
    used: dict[Purpose, Counts] = {}
    for purpose, _, counts in done.model_calls:
        used[purpose] = used.get(purpose, Counts()).plus(counts)
    with _or_logged("charge the user"):
        if done.budget:
            done.budget.settle()
    with _or_logged("save usage"):
        # Most often the totals have gone along with the stored turn. Those that cannot go now go with the next.
        only_searched = done.searched and used.keys() == {"embedding"}
        if used and not only_searched and "database" not in done.degraded:
            services().store.usage.save_usage(seconds=SAVING_USAGE_SECONDS)
    with _or_logged("usage metrics"):
        if used:
            count_metrics(_metrics(done, used))
    line = {
        "route": done.route,
        "status": done.status,
        "duration_ms": done.milliseconds(),
        "request_id": done.request_id,
        "degraded": sorted(done.degraded),
        "errors": sorted(done.errors) or None,
        "recalled": done.recalled,
        "usage": {purpose: counts._asdict() for purpose, counts in used.items()} or None,
    }
    logger().info("handled", extra=line | fields)


def _metrics(done: Activity, used: dict[Purpose, Counts]) -> dict[str, float]:
    """Only those above 0, as CloudWatch charges for each metric that has data."""
    values: dict[str, float] = {}
    for purpose, counts in used.items():
        values[f"{purpose.title()}Calls"] = counts.calls
        values[f"{purpose.title()}InputTokens"] = counts.input_tokens
        values[f"{purpose.title()}CachedTokens"] = counts.cached_tokens
        values[f"{purpose.title()}OutputTokens"] = counts.output_tokens
    dollars = sum(counts.dollars(model) or 0 for _, model, counts in done.model_calls)
    return {name: value for name, value in {**values, "ModelDollars": dollars}.items() if value}


@contextmanager
def _or_logged(step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log_failure(step, error)
