"""Turn a function of one message into a Lambda handler that reports its failures one by one."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from threadkeep.api.fields import Json
from threadkeep.edge.reporting import reported
from threadkeep.errors import QueueUnavailable, ThreadkeepError
from threadkeep.runtime.telemetry import log_failure

if TYPE_CHECKING:
    from threadkeep.adapters.queue import Queue

LONGEST_DELAY_SECONDS = 900


def sqs_handler(
    route: str, handle: Callable[[str], None], queue: Callable[[], "Queue"]
) -> Callable[[Json, LambdaContext], PartialItemFailureResponse]:
    """A failed message comes back after the error's `retry_after`, or else after a delay that doubles."""
    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)

    def handle_record(record: SQSRecord, lambda_context: LambdaContext) -> None:
        try:
            with reported(route, lambda_context, message_id=record.message_id):
                handle(record.body)
        except Exception as error:
            log_failure("job", error, message_id=record.message_id)
            wanted = error.retry_after if isinstance(error, ThreadkeepError) else None
            backoff = 2 ** min(10, int(record.attributes.approximate_receive_count))
            try:
                queue().retry_in(
                    record.receipt_handle, min(LONGEST_DELAY_SECONDS, backoff if wanted is None else wanted + 1)
                )
            except QueueUnavailable as queue_error:
                log_failure("set retry delay", queue_error)
            # Powertools logs what is raised, and a library's error may quote the message.
            raise RuntimeError(type(error).__name__) from None

    def handler(event: Json, context: LambdaContext) -> PartialItemFailureResponse:
        return process_partial_response(event, handle_record, processor, context)

    return handler
