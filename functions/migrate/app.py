"""Deploy step: check the secrets and the embedding model, and bring the database up to date."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from threadkeep.edge.custom_resource import run_on_deploy
from threadkeep.edge.platform_switches import refuse_lost_platforms
from threadkeep.edge.reporting import reported
from threadkeep.runtime import variables
from threadkeep.runtime.deadline import Deadline
from threadkeep.store.migrate import migrate
from threadkeep.usecases.admin.doctor.models import require_default_embedding_model
from threadkeep.usecases.commands.holders import add_missing_terms
from threadkeep.usecases.outages import Outages
from threadkeep.wiring import services

_INDEXING_SECONDS = 120
_ANSWER_SECONDS = 40  # Kept back to ask CloudFormation about a rollback, and to answer it.


def _migrate(event: dict[str, Any]) -> dict[str, Any]:
    refuse_lost_platforms(event)
    variables.check_secrets()
    require_default_embedding_model(services())
    applied = migrate(variables.DATABASE_URL.required(), services().embedding_label)
    if applied:
        with Outages().tolerated("add missing terms"):  # What is left is done by a scope's next forget.
            add_missing_terms(services(), None, Deadline(_INDEXING_SECONDS))
    return {"applied": applied}


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    def work() -> dict[str, Any]:
        with reported("migrate", context):
            return _migrate(event)

    if "RequestType" not in event:
        return work()
    run_on_deploy(event, work, seconds=context.get_remaining_time_in_millis() / 1000 - _ANSWER_SECONDS)
    return {}
