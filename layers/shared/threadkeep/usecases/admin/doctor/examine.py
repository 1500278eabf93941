"""Run every check at once, with this process's settings. A finding never holds a secret, a URL or chat text."""

from collections.abc import Callable, Iterator
from functools import partial

from threadkeep.api.findings import Finding, Verdict
from threadkeep.domain.time_budgets import DOCTOR_SECONDS
from threadkeep.errors import ThreadkeepError, Unavailable
from threadkeep.runtime.deadline import Pending
from threadkeep.services import Services
from threadkeep.usecases.admin.doctor import configuration, database, models, side_services, sign_in

Check = Callable[[Services], Iterator[Verdict]]


def examine(services: Services, *, for_lambda: bool) -> list[Finding]:
    """Check the settings and every service. `for_lambda` also asks whether they would work in AWS."""
    checks: dict[str, Check] = {
        "settings": partial(configuration.check_settings, for_lambda=for_lambda),
        "database": partial(database.check_database, for_lambda=for_lambda),
        "cache": side_services.check_cache,
        "chat model": models.check_chat_model,
        "extraction": models.check_extraction_model,
        "embeddings": models.check_embeddings,
        "queue": side_services.check_queue,
        "sign-in": sign_in.check_sign_in,
    }
    running = {
        name: Pending(partial(_run, name, check, services), DOCTOR_SECONDS, Unavailable, "It")
        for name, check in checks.items()
    }
    return [finding for name, pending in running.items() for finding in _wait(name, pending)]


def _run(name: str, check: Check, services: Services) -> list[Finding]:
    findings = []
    try:
        for verdict in check(services):
            findings.append(Finding(check=verdict.check or name, level=verdict.level, message=verdict.message))
        return findings
    except ThreadkeepError as error:
        message = error.with_providers_words()
    except Exception as error:  # A client that chokes on a setting may quote it.
        message = f"The check broke off ({type(error).__name__}). Look over its settings."
    return [*findings, Finding(check=name, level="fault", message=message)]


def _wait(name: str, pending: Pending[list[Finding]]) -> list[Finding]:
    try:
        return pending.result()
    except Unavailable as error:
        return [Finding(check=name, level="fault", message=f"{error.message} Check that it is running.")]
