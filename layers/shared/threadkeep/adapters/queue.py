"""Send messages to an SQS queue."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from threadkeep.errors import QueueUnavailable, TooLarge
from threadkeep.runtime.aws import aws_client
from threadkeep.runtime.deadline import Deadline, Pending

LARGEST_SQS_MESSAGE_BYTES = 1024 * 1024


class Queue:
    def __init__(self, url: str) -> None:
        self._url = url
        self._sqs = aws_client("sqs", connect_seconds=2, read_seconds=3, attempts=1)

    def send(self, message: Mapping[str, Any], seconds: float, **options: Any) -> Pending[None]:
        """Start sending a message as JSON. `options` are SendMessage's own, such as MessageGroupId."""
        # ASCII escapes keep out the characters that SQS refuses.
        body = json.dumps(message, separators=(",", ":"))
        if len(body) > LARGEST_SQS_MESSAGE_BYTES:
            raise TooLarge("This is too large for the queue. Send less at a time.")

        def send() -> None:
            # botocore takes any 200 for success, whatever its body.
            receipt = self._sqs.send_message(QueueUrl=self._url, MessageBody=body, **options)
            if not receipt.get("MessageId"):
                raise ValueError("The queue did not confirm the message.")

        return self._start(send, seconds)

    def retry_in(self, receipt: str, delay: float) -> None:
        """Set when a message that is being handled comes back."""
        self._start(
            lambda: self._sqs.change_message_visibility(
                QueueUrl=self._url, ReceiptHandle=receipt, VisibilityTimeout=round(delay)
            ),
            seconds=2,
        ).result()

    def _start(self, request: Callable[[], object], seconds: float) -> Pending[None]:
        deadline = Deadline(seconds)

        # botocore's own retry would go on after the caller has been told that nothing was stored.
        def call() -> None:
            for is_last in (False, True):
                try:
                    request()
                    return
                except Exception as error:  # A garbled answer surfaces as a parser's error, not as botocore's.
                    if is_last or not deadline.left():
                        raise QueueUnavailable(f"The queue failed ({type(error).__name__}).") from error

        return Pending(call, seconds, QueueUnavailable, "The queue")
