"""Call Amazon Bedrock."""

import re
import threading
from typing import Any

from botocore.exceptions import ClientError, ConnectionClosedError

from threadkeep.runtime.aws import aws_client

PARALLEL_CALLS = 8

_ARN = re.compile(r"arn:[^\s\"']+")


class BedrockClient:
    """`longest_seconds` only ends a call that nobody waits for any more. Each caller keeps its own time limit."""

    def __init__(self, longest_seconds: int) -> None:
        self._longest_seconds = longest_seconds
        self._client: Any = None
        self._lock = threading.Lock()

    def call(self, operation: str, **arguments: Any) -> Any:
        with self._lock:
            self._client = self._client or aws_client(
                "bedrock-runtime",
                connect_seconds=5,
                read_seconds=self._longest_seconds,
                attempts=1,  # botocore's own retries would outlast the caller.
                connections=PARALLEL_CALLS,
            )
        send = getattr(self._client, operation)
        try:
            return send(**arguments)
        except ConnectionClosedError:  # A kept connection may have died while the function was frozen.
            return send(**arguments)


def status_of(error: ClientError) -> int:
    """An error inside a stream has no status of its own."""
    return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode") or 502


def words_of(error: ClientError) -> str:
    """Bedrock's reason, without the names of the owner's account and role."""
    return _ARN.sub("[ARN]", error.response.get("Error", {}).get("Message") or "")
