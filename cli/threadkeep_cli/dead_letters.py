"""Count a dead-letter queue's messages, and put them back on the queue that they came from."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

import boto3
from botocore.config import Config

if TYPE_CHECKING:
    from mypy_boto3_sqs import SQSClient

# An erasure is remembered for 30 days, and a job can wait 7 more on its queue. An older one could undo an erasure.
OLDEST = timedelta(days=21)
# The stack's outputs that name each dead-letter queue and its source.
QUEUES = {"jobs": ("JobsDeadLettersUrl", "JobsQueueUrl"), "chat": ("ChatDeadLettersUrl", "ChatQueueUrl")}


@dataclass
class Replayed:
    moved: int = 0
    too_old: int = 0


def count(sqs: "SQSClient", url: str) -> int:
    """SQS's own estimate."""
    counts = sqs.get_queue_attributes(
        QueueUrl=url, AttributeNames=["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    )
    return sum(map(int, counts["Attributes"].values()))


def client_for_dev(session: boto3.Session, queue_url: str, access_key: str) -> "SQSClient":
    return session.client(
        "sqs",
        region_name="local",
        endpoint_url=urljoin(queue_url, "/"),
        aws_access_key_id=access_key,
        aws_secret_access_key="local",
        config=Config(proxies={}),
    )


def replay(sqs: "SQSClient", dead_letters: str, source: str) -> Replayed:
    """A message is deleted only once its copy is queued, so a break may repeat one, which does no harm."""
    replayed, seen = Replayed(), set[str]()
    while True:
        received = sqs.receive_message(
            QueueUrl=dead_letters,
            MaxNumberOfMessages=10,
            WaitTimeSeconds=2,  # A short poll asks only some of SQS's servers.
            VisibilityTimeout=60,
            MessageSystemAttributeNames=["MessageGroupId"],
        ).get("Messages", [])
        if not (fresh := [message for message in received if message["MessageId"] not in seen]):
            return replayed
        for message in fresh:
            seen.add(message["MessageId"])
            if _is_too_old(message["Body"]):
                replayed.too_old += 1
                continue
            ordering: dict[str, Any] = {}
            if source.endswith(".fifo"):
                # Under its first id, SQS could take the copy for a duplicate and drop it.
                group = message["Attributes"]["MessageGroupId"]
                ordering = {"MessageGroupId": group, "MessageDeduplicationId": f"redrive-{message['MessageId']}"}
            sqs.send_message(QueueUrl=source, MessageBody=message["Body"], **ordering)
            sqs.delete_message(QueueUrl=dead_letters, ReceiptHandle=message["ReceiptHandle"])
            replayed.moved += 1


def _is_too_old(body: str) -> bool:
    try:
        match json.loads(body):
            case {"turn": {"accepted_at": str(moment)}}:
                return datetime.fromisoformat(moment) < datetime.now(UTC) - OLDEST
            case {"accepted_at": float(seconds) | int(seconds)}:
                return datetime.fromtimestamp(seconds, UTC) < datetime.now(UTC) - OLDEST
    except ValueError:
        pass  # What we cannot read, the worker cannot store.
    return False
