"""Schedule: start what time has made due, and requeue what was missed."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from threadkeep.edge.reporting import reported
from threadkeep.errors import ThreadkeepError
from threadkeep.usecases.learning.sweep import sweep
from threadkeep.wiring import services


def handler(event: object, context: LambdaContext) -> None:
    try:
        with reported("sweep", context):
            sweep(services())
    except ThreadkeepError as error:
        raise error from None  # Lambda logs the cause, and the database's message may quote stored text.
