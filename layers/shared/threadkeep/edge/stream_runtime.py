"""Serve an HTTP handler through Lambda's Runtime API, and send each chunk of an answer as it is made.

Lambda's own Python runtime can only return whole answers, so `functions/reply/start-streaming` runs this in its place.
"""

import json
import sys
import time
from base64 import b64encode
from collections.abc import Iterable
from http.client import HTTPConnection, HTTPException, HTTPMessage
from importlib import import_module
from typing import Any

from threadkeep.api.fields import Json
from threadkeep.edge.streaming import Stream
from threadkeep.runtime.telemetry import log_failure

_API = "/2018-06-01/runtime"
_END_OF_HEAD = bytes(8)  # API Gateway reads the status and headers as JSON, up to these.
_STREAM_HEADERS = {
    "Lambda-Runtime-Function-Response-Mode": "streaming",
    "Content-Type": "application/vnd.awslambda.http-integration-response",
    "Transfer-Encoding": "chunked",
    "Trailer": "Lambda-Runtime-Function-Error-Type, Lambda-Runtime-Function-Error-Body",
}


class _Context:
    """The part of Lambda's context that the handlers use."""

    def __init__(self, headers: HTTPMessage) -> None:
        self.aws_request_id = headers["Lambda-Runtime-Aws-Request-Id"]
        self._deadline_ms = int(headers["Lambda-Runtime-Deadline-Ms"])

    def get_remaining_time_in_millis(self) -> int:
        return max(0, self._deadline_ms - int(time.time() * 1000))


def main(handler_name: str, address: str) -> None:
    """Serves invocations until Lambda ends the process. If this crashes, Lambda reports it and starts another."""
    module, _, name = handler_name.rpartition(".")
    handler = getattr(import_module(module), name)
    lambda_api = HTTPConnection(address)
    while True:
        serve_next(lambda_api, handler)


def serve_next(lambda_api: HTTPConnection, handler: Any) -> None:
    lambda_api.request("GET", f"{_API}/invocation/next")
    invocation = lambda_api.getresponse()
    event, context = json.load(invocation), _Context(invocation.headers)
    answer = handler.stream(event, context)
    try:
        target = f"{_API}/invocation/{context.aws_request_id}/response"
        lambda_api.request("POST", target, _framed(answer), _STREAM_HEADERS)
        lambda_api.getresponse().read()
    except (OSError, HTTPException):  # Lambda takes no more of this answer.
        lambda_api.close()
    finally:
        if isinstance(answer["body"], Stream):
            answer["body"].close()


def _framed(answer: Json) -> Iterable[bytes]:
    """The answer in HTTP's chunks, written by hand because `http.client` cannot add trailers."""
    head, body = {"statusCode": answer["statusCode"], "headers": answer["headers"]}, answer["body"]
    yield _chunk(json.dumps(head).encode() + _END_OF_HEAD)
    trailers = b""
    try:
        # A stream with no body at all is reported to hang.
        yield from map(_chunk, body if isinstance(body, Stream) else [(body or "\n").encode(errors="replace")])
    except Exception as error:  # The status has left, so only the trailers can tell Lambda.
        log_failure("stream", error)
        report = b64encode(json.dumps({"errorType": type(error).__name__, "errorMessage": "See the logs."}).encode())
        trailers = b"Lambda-Runtime-Function-Error-Type: Runtime.StreamFailed\r\n"
        trailers += b"Lambda-Runtime-Function-Error-Body: %s\r\n" % report
    yield b"0\r\n%s\r\n" % trailers


def _chunk(content: bytes) -> bytes:
    return b"%x\r\n%s\r\n" % (len(content), content)


if __name__ == "__main__":
    main(*sys.argv[1:])
