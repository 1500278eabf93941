"""Call Amazon Bedrock with the credentials and the region that boto3 finds: on Lambda, the function's own."""

import re
import threading
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError, ConnectionClosedError

PARALLEL_CALLS = 8

_ARN = re.compile(r"arn:[^\s\"']+")


class BedrockClient:
    """`longest_seconds` only ends a call that nobody waits for any more. Each caller keeps its own time limit."""

    def __init__(self, longest_seconds: int) -> None:
        self._config = Config(
            connect_timeout=5,
            read_timeout=longest_seconds,
            max_pool_connections=PARALLEL_CALLS,
            retries={"mode": "standard", "total_max_attempts": 1},  # Its own retries would outlast the caller.
        )
        self._client: Any = None
        self._lock = threading.Lock()

    def call(self, operation: str, **arguments: Any) -> Any:
        with self._lock:
            self._client = self._client or boto3.Session().client("bedrock-runtime", config=self._config)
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
