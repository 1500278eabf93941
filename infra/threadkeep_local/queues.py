"""The template's queues in moto's SQS, and their delivery to functions as Lambda's event source mapping does it."""

import json
import time
from typing import Any

from moto.sqs import models
from moto.sqs.models import Message, sqs_backends

from threadkeep_local.aws import LocalAws
from threadkeep_local.runtime import ACCOUNT, REGION, Invoke
from threadkeep_local.template import Application, Trigger


def _arn(queue: str) -> str:
    return f"arn:aws:sqs:{REGION}:{ACCOUNT}:{queue}"


class Queues:
    def __init__(self, application: Application, aws: LocalAws, aws_url: str) -> None:
        self.application = application
        self.aws = aws
        self._aws_url = aws_url
        self._backend = sqs_backends[ACCOUNT][REGION]
        # moto reads its clock about ten times for each queued message in each call, and its own goes through datetime.
        vars(models)["unix_time_millis"] = lambda: time.time() * 1000
        self.reset()

    def reset(self) -> None:
        """Creates every queue anew, empty."""
        with self.aws.lock:
            self._backend.queues.clear()
            for queue in sorted(self.application.queues.values(), key=lambda queue: queue.dead_letters is not None):
                attributes = {
                    "VisibilityTimeout": str(queue.visibility_timeout),
                    "MessageRetentionPeriod": str(queue.retention),
                }
                if queue.fifo:
                    attributes["FifoQueue"] = "true"
                if queue.dead_letters:
                    policy = {"deadLetterTargetArn": _arn(queue.dead_letters), "maxReceiveCount": queue.max_receives}
                    attributes["RedrivePolicy"] = json.dumps(policy)
                self._backend.create_queue(queue.name, tags={}, **attributes)

    def url(self, queue: str) -> str:
        return f"{self._aws_url}/{ACCOUNT}/{queue}"

    def environment(self) -> dict[str, str]:
        urls = {variable: self.url(queue) for variable, queue in self.application.queue_variables.items()}
        return self.aws.environment(self._aws_url) | urls

    def messages(self, queue: str) -> list[Message]:
        """Everything in the queue, delayed and in flight included."""
        with self.aws.lock:
            return list(self._backend.get_queue(queue)._messages)

    def receive(self, trigger: Trigger) -> list[dict[str, Any]]:
        """Takes the next batch of visible messages, as the records of an SQS event."""
        with self.aws.lock:
            if not any(message.visible and not message.delayed for message in self.messages(trigger.queue)):
                return []
            received = self.aws.call(
                "AmazonSQS.ReceiveMessage",
                QueueUrl=self.url(trigger.queue),
                MaxNumberOfMessages=trigger.batch_size,
                MessageSystemAttributeNames=["All"],
                MessageAttributeNames=["All"],
            )
        return [_record(trigger.queue, message) for message in received.get("Messages", [])]

    def deliver(self, trigger: Trigger, records: list[dict[str, Any]], invoke: Invoke) -> None:
        """Invokes the function, and deletes the messages that it did not report as failed."""
        result = invoke(trigger.function, {"Records": records}) or {}
        failed = {failure.get("itemIdentifier") for failure in result.get("batchItemFailures") or []}
        if not failed <= {record["messageId"] for record in records}:
            return  # An unknown id fails the whole batch.
        for record in records:
            if record["messageId"] not in failed:
                handle = record["receiptHandle"]
                self.aws.call("AmazonSQS.DeleteMessage", QueueUrl=self.url(trigger.queue), ReceiptHandle=handle)


def _record(queue: str, message: dict[str, Any]) -> dict[str, Any]:
    return {
        "messageId": message["MessageId"],
        "receiptHandle": message["ReceiptHandle"],
        "body": message["Body"],
        "attributes": message["Attributes"],
        "messageAttributes": {
            name: {"stringValue": value.get("StringValue"), "dataType": value["DataType"]}
            for name, value in message.get("MessageAttributes", {}).items()
        },
        "md5OfBody": message["MD5OfBody"],
        "eventSource": "aws:sqs",
        "eventSourceARN": _arn(queue),
        "awsRegion": REGION,
    }
