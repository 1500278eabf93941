"""The calls that tests make, whether the service is in this process or behind a socket."""

import json as jsonlib
from dataclasses import dataclass
from urllib.parse import urlencode

import urllib3

from threadkeep_local.loopback import Request

ROOT_KEY = object()


@dataclass
class Answer:
    status: int
    headers: urllib3.HTTPHeaderDict
    content: bytes

    @classmethod
    def through(cls, gateway, method, target, headers, body):
        response = gateway(Request(method, target, {"host": "127.0.0.1"} | headers, body))
        return cls(response.status, urllib3.HTTPHeaderDict(response.headers), response.body)

    @property
    def text(self):
        return self.content.decode()

    @property
    def json(self):
        return jsonlib.loads(self.content)


class Api:
    key: str

    def send(self, method, target, headers, body) -> Answer:
        raise NotImplementedError

    def request(self, method, path, json=None, body=None, query=None, headers=None, key=ROOT_KEY):
        """`body` is sent as it is, as JSON unless `headers` says otherwise. `key=None` sends no key."""
        if json is not None:
            body = jsonlib.dumps(json)
        content = body.encode() if isinstance(body, str) else body or b""
        sent = {"content-type": "application/json"} if content else {}
        if key is not None:
            sent["authorization"] = f"Bearer {self.key if key is ROOT_KEY else key}"
        sent |= {name.lower(): value for name, value in (headers or {}).items()}
        given = {name: value for name, value in (query or {}).items() if value is not None}
        return self.send(method, f"{path}?{urlencode(given, doseq=True)}" if given else path, sent, content)

    def get(self, path, /, **query):
        return self.request("GET", path, query=query)

    def delete(self, path, /, **query):
        return self.request("DELETE", path, query=query)

    def post(self, path, /, **body):
        return self.request("POST", path, json=body)

    def patch(self, path, /, **body):
        return self.request("PATCH", path, json=body)


class HttpApi(Api):
    def __init__(self, url, key):
        self.url = url
        self.key = key
        self._http = urllib3.PoolManager(maxsize=64, retries=False, timeout=60)

    def send(self, method, target, headers, body):
        response = self._http.request(method, self.url + target, headers=headers, body=body or None)
        return Answer(response.status, response.headers, response.data)
