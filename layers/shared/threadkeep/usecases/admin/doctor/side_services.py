"""Check the cache and the queue, each with a write that does no harm."""

import re
from collections.abc import Iterator

from threadkeep.api.findings import Verdict
from threadkeep.domain.jobs import CatchUpJob
from threadkeep.domain.time_budgets import DOCTOR_WRITE_SECONDS
from threadkeep.errors import CacheUnavailable, QueueUnavailable
from threadkeep.runtime import variables
from threadkeep.services import Services

_NO_SCOPE = bytes(32)
_CACHE_FIXES = {
    "requests limit|capacity quota": "Its quota is used up. Upgrade the plan, or unset THREADKEEP_REDIS_URL.",
    "noperm": "Its token is read-only. Put the read-write token in THREADKEEP_REDIS_TOKEN.",
    "wrongpass|unauthorized|token": "It refused the token. Copy THREADKEEP_REDIS_TOKEN again.",
}


def check_cache(services: Services) -> Iterator[Verdict]:
    url, token = variables.REDIS_URL.value(), variables.REDIS_TOKEN.value()
    if not url and not token:
        yield Verdict("ok", "None is set, so every read goes to Postgres.")
    elif not url or not token:
        yield Verdict("fault", "It needs both THREADKEEP_REDIS_URL and THREADKEEP_REDIS_TOKEN. Set the missing one.")
    elif not url.startswith(("https://", "http://")):
        yield Verdict("fault", "THREADKEEP_REDIS_URL must be Upstash's REST URL, which starts with https://.")
    elif cache := services.cache:
        try:
            cache.purge([(_NO_SCOPE, 0)], DOCTOR_WRITE_SECONDS)
            yield Verdict("ok", "It takes writes.")
        except CacheUnavailable as error:
            said = str(error.__cause__)
            fixes = (fix for sign, fix in _CACHE_FIXES.items() if re.search(sign, said, re.IGNORECASE))
            otherwise = "Check THREADKEEP_REDIS_URL. Upstash archives a free database after 30 idle days."
            yield Verdict("fault", f"{error.message} {next(fixes, otherwise)}")


def check_queue(services: Services) -> Iterator[Verdict]:
    if not variables.JOBS_QUEUE_URL.value():
        return  # Only a function is given the queue.
    try:
        services.jobs.send(CatchUpJob().model_dump(), DOCTOR_WRITE_SECONDS).result()
        yield Verdict("ok", "It takes jobs.")
    except QueueUnavailable as error:
        yield Verdict("fault", f"{error.message} Deploy again to restore the queue and the right to use it.")
