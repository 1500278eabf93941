"""Calls a function's handler in this process, the way Lambda's runtime does."""

import importlib.util
import json
import sys
import time
import uuid
from collections.abc import Callable
from functools import cache
from typing import Any

from threadkeep_local.template import Function

REGION = "us-east-1"
ACCOUNT = "123456789012"

Invoke = Callable[[Function, dict[str, Any]], Any]
Handler = Callable[[dict[str, Any], "LambdaContext"], Any]


class FunctionError(Exception):
    """A function crashed or ran out of time."""


class LambdaContext:
    function_version = "$LATEST"

    def __init__(self, function: Function) -> None:
        self.function_name = self.log_group_name = self.log_stream_name = function.name
        self.invoked_function_arn = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{function.name}"
        self.memory_limit_in_mb = function.memory
        self.aws_request_id = str(uuid.uuid4())
        self._deadline = time.monotonic() + function.timeout

    def get_remaining_time_in_millis(self) -> int:
        return max(0, int((self._deadline - time.monotonic()) * 1000))


@cache
def load_handler(function: Function) -> Handler:
    # Every function's module is called `app`, so each gets a name of its own here.
    spec = importlib.util.spec_from_file_location(f"{function.name}_app", function.source)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    handler: Handler = module.handler.stream if function.streams else module.handler
    return handler


def invoke_here(function: Function, event: dict[str, Any]) -> Any:
    """Passes a whole result through JSON, so that what Lambda could not return fails here too."""
    result = load_handler(function)(event, LambdaContext(function))
    return result if is_streamed(result) else json.loads(json.dumps(result))


def is_streamed(result: Any) -> bool:
    """Whether this is an HTTP answer whose body is `Chunks`."""
    return isinstance(result, dict) and hasattr(result.get("body"), "close")
