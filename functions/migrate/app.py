"""Deploy step: check the secrets and bring the database up to date."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from threadkeep import settings
from threadkeep.edge.custom_resource import run_on_deploy
from threadkeep.store.migrate import migrate
from threadkeep.wiring import services


def _migrate() -> dict[str, Any]:
    settings.check_secrets()
    return {"applied": migrate(settings.required_secret("THREADKEEP_DATABASE_URL"), services().embedding_label)}


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    if "RequestType" not in event:
        return _migrate()
    run_on_deploy(event, _migrate, seconds=context.get_remaining_time_in_millis() / 1000 - 15)
    return {}
