"""Finish whatever a lost job, a failed purge or the passing of time has left."""

from aws_lambda_powertools.metrics import MetricUnit

from threadkeep.jobs import CatchUpJob
from threadkeep.schemas import Json
from threadkeep.services import Services
from threadkeep.telemetry import metric
from threadkeep.usecases import turns
from threadkeep.usecases.outages import Outages


def sweep(services: Services) -> None:
    left = services.db.call(
        "sweep", quiet_seconds=float(services.bot.quiet_seconds), embedding=services.embedding_label
    )
    metric("BacklogAgeSeconds", left["backlog_age_seconds"], MetricUnit.Seconds)
    # One service being down must not keep the others waiting.
    outages = Outages()
    with outages.tolerated("purge cache"):
        _purge(services, left["purges"])
    with outages.tolerated("requeue"):
        for scope_id in left["erased"]:
            turns.send_learn_job(services, scope_id, 5).result()
        if left["behind"]:
            services.jobs.send(CatchUpJob().model_dump(), 5).result()


def _purge(services: Services, purges: list[Json]) -> None:
    if not purges:
        return
    if services.cache:
        services.cache.purge([(bytes.fromhex(purge["digest"]), purge["version"]) for purge in purges], 5)
    services.db.call("settle_purges", purges=purges)
