"""Threadkeep's side: the real handlers, from API Gateway's event to the parsed answer."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from threadkeep_local.gateway import Gateway
from threadkeep_local.loopback import Request
from threadkeep_local.runtime import invoke_here
from threadkeep_local.template import load_application


class ThreadkeepSide:
    def __init__(self, environment: dict[str, str]) -> None:
        os.environ |= environment
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115  The metrics are written, as on Lambda, but not shown.
        self._application = load_application()
        self._gateway = Gateway(self._application, invoke_here)
        self._headers = {"authorization": f"Bearer {environment['THREADKEEP_API_KEY']}"}

    def invoke(self, function: str, event: dict[str, Any]) -> Any:
        return invoke_here(self._application.functions[function], event)

    def post(self, path: str, body: dict[str, Any]) -> Any:
        headers = self._headers | {"content-type": "application/json"}
        answer = self._gateway(Request("POST", path, headers, json.dumps(body).encode()))
        parsed = json.loads(answer.body)
        if answer.status >= 300 or parsed.get("degraded"):
            raise RuntimeError(f"{path} answered {answer.status}: {answer.body[:300]!r}")
        return parsed

    def load(self, scope: str, threads: list[list[dict[str, Any]]]) -> None:
        for number, messages in enumerate(threads):
            self.post("/v1/turns", {"scope": scope, "thread": str(number), "messages": messages})

    def recall(self, scope: str, query: str) -> int:
        return len(self.post("/v1/recall", {"scope": scope, "query": query})["items"])

    def append(self, scope: str, messages: list[dict[str, str]]) -> int:
        return int(self.post("/v1/turns", {"scope": scope, "messages": messages})["stored"])
