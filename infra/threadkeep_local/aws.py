"""moto's SQS and SSM behind a password. No other AWS service is served."""

import hmac
import importlib
import json
import re
import threading
from collections.abc import Callable
from typing import Any

from moto.core.model_instances import reset_model_data
from moto.core.request import Request as MotoRequest

from threadkeep_local.loopback import Request, Response, json_response
from threadkeep_local.private_files import new_secret
from threadkeep_local.runtime import ACCOUNT, REGION

_SERVICES = {"AmazonSQS": ("sqs", "SQSResponse"), "AmazonSSM": ("ssm", "SimpleSystemManagerResponse")}


class LocalAws:
    def __init__(self) -> None:
        self.access_key = new_secret()
        self.lock = threading.RLock()  # moto's backends are not thread-safe.
        self.listeners: list[Callable[[str], None]] = []  # Told each call's action, before it is answered.

    def environment(self, url: str) -> dict[str, str]:
        """Points AWS clients at this server, and away from the developer's own credentials and profiles."""
        return {
            "AWS_ENDPOINT_URL": url,
            "AWS_ACCESS_KEY_ID": self.access_key,
            "AWS_SECRET_ACCESS_KEY": "local",
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_CONFIG_FILE": "/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def __call__(self, request: Request) -> Response:
        signer = re.search(r"Credential=(\w+)/", request.headers.get("authorization", ""), re.ASCII)
        if not (signer and hmac.compare_digest(signer[1], self.access_key)):
            return json_response(403, {"__type": "InvalidClientTokenId", "message": "The access key is not valid."})
        target = request.headers.get("x-amz-target", "")
        if target.partition(".")[0] not in _SERVICES:
            return json_response(400, {"__type": "InvalidAction", "message": "Only SQS and SSM are served here."})
        # A long poll would wait while it holds the lock, so every poll is a short one.
        parameters = json.loads(request.body or "{}")
        parameters.pop("WaitTimeSeconds", None)
        return self._dispatch(target, parameters, request.headers["host"])

    def call(self, target: str, **parameters: Any) -> Any:
        """Makes an API call such as `AmazonSQS.SendMessage` without the cost of a client."""
        response = self._dispatch(target, parameters, "localhost")
        if response.status != 200:
            raise RuntimeError(f"{target} failed: {response.body.decode()}")
        return json.loads(response.body or "{}")

    def _dispatch(self, target: str, parameters: dict[str, Any], host: str) -> Response:
        prefix, _, action = target.partition(".")
        service, responder = _SERVICES[prefix]
        headers = {
            "Authorization": f"AWS4-HMAC-SHA256 Credential=local/0/{REGION}/{service}/aws4_request",
            "Content-Type": "application/x-amz-json-1.0",
            "X-Amz-Target": target,
            "x-moto-account-id": ACCOUNT,
        }
        request = MotoRequest.from_primitives("POST", f"http://{host}/", headers, json.dumps(parameters).encode())
        with self.lock:
            responses = importlib.import_module(f"moto.{service}.responses")
            status, sent_headers, text = getattr(responses, responder).dispatch(request, request.url, request.headers)
            reset_model_data()  # Or moto would keep every message that it has ever seen.
            for listener in self.listeners:
                listener(action)
        content = text.encode() if isinstance(text, str) else text or b""
        return Response(int(status), content, {name: str(value) for name, value in sent_headers.items()})
