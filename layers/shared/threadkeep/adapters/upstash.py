"""Send Redis commands through Upstash's REST API. Its own Python client is not used, since it has no time-out."""

import time
from typing import Any

import urllib3
from pydantic_core import from_json, to_json

_SOCKET_SECONDS = 3
# NAT drops a quiet connection without a word, and the next command on it would wait out its time.
_MAX_IDLE_SECONDS = 60
_SYNC_TOKEN = "Upstash-Sync-Token"  # Sent back, it makes a replica show this client's own writes.


class CommandRefused(Exception):
    """Upstash answered with an error, and this is its text."""


class Upstash:
    def __init__(self, url: str, token: str) -> None:
        self._url = url
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._http = urllib3.PoolManager(retries=False, timeout=_SOCKET_SECONDS, maxsize=16)
        self._used_at = time.time()

    def run(self, *command: str) -> Any:
        """Return the command's result. It may be sent twice, so it must be safe to repeat."""
        if not self._url.lower().startswith(("https://", "http://")):  # urllib3 would send the token without TLS.
            raise ValueError("The cache's URL is not an HTTP URL.")
        if time.time() - self._used_at > _MAX_IDLE_SECONDS:
            self._http.clear()
        self._used_at = time.time()
        body = to_json(command)
        try:
            answer = self._post(body)
        except (urllib3.exceptions.HTTPError, ValueError):  # The connection may have died while it was idle.
            answer = self._post(body)
        if answer.get("error"):
            raise CommandRefused(answer["error"])
        return answer["result"]

    def _post(self, body: bytes) -> Any:
        response = self._http.request("POST", self._url, body=body, headers=dict(self._headers), redirect=False)
        if sync_token := response.headers.get(_SYNC_TOKEN):
            self._headers[_SYNC_TOKEN] = sync_token
        return from_json(response.data)
