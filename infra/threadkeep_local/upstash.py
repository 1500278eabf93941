"""A private Redis server, and Upstash's REST protocol in front of it."""

import json
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from threadkeep_local.daemon import run_daemon
from threadkeep_local.loopback import HOST, Request, Response, free_port, json_response
from threadkeep_local.private_files import new_secret, write_private


@contextmanager
def run_redis(programs: Path, folder: Path) -> Iterator[str]:
    """Serves an empty Redis that writes nothing to disk, and yields its URL."""
    folder.mkdir(mode=0o700, exist_ok=True)
    port, password = free_port(), new_secret()
    config = folder.absolute() / "redis.conf"
    write_private(config, f'bind {HOST}\nport {port}\nrequirepass {password}\nsave ""\n')
    url = f"redis://:{password}@{HOST}:{port}"
    with run_daemon([programs / "redis-server", config], folder / "server.log", lambda: _answers(url), cwd=folder):
        yield url


def _connect(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, protocol=2, retry=Retry(NoBackoff(), 0))


def _answers(url: str) -> bool:
    try:
        with _connect(url) as client:
            return bool(client.ping())
    except redis.ConnectionError:
        return False


class UpstashFront:
    """Answers `/`, `/pipeline` and `/multi-exec`."""

    def __init__(self, redis_url: str) -> None:
        self.token = new_secret()
        self._pool = _connect(redis_url).connection_pool

    def __call__(self, request: Request) -> Response:
        if not request.has_bearer(self.token):
            return json_response(401, {"error": "WRONGPASS invalid or missing auth token"})
        if request.method != "POST":
            return json_response(405, {"error": "ERR method not allowed"})
        encode = request.headers.get("upstash-encoding") == "base64"
        try:
            sent = json.loads(request.body)
            match request.target.rstrip("/"):
                case "":
                    (replies,) = self._run([sent])
                case "/pipeline":
                    return json_response(200, [_answer(reply, encode) for reply in self._run(sent)])
                case "/multi-exec":
                    replies = self._run([["MULTI"], *sent, ["EXEC"]])[-1]
                    if isinstance(replies, list):
                        return json_response(200, [_answer(reply, encode) for reply in replies])
                case _:
                    return json_response(404, {"error": "ERR unknown path"})
        except (ValueError, TypeError):
            return json_response(400, {"error": "ERR failed to parse command"})
        except redis.ConnectionError:
            return json_response(503, {"error": "ERR Redis is not reachable"})
        return json_response(400 if isinstance(replies, Exception) else 200, _answer(replies, encode))

    def _run(self, commands: list[Any]) -> list[Any]:
        """Returns Redis's replies as they came; the client's usual methods would reshape them."""
        if not all(isinstance(command, list) and command for command in commands):
            raise ValueError("a command is a list that is not empty")
        words = [[word if isinstance(word, str) else json.dumps(word) for word in command] for command in commands]
        connection: Any = self._pool.get_connection()
        try:
            connection.send_packed_command(connection.pack_commands(words))
            replies = []
            for _ in commands:
                try:
                    replies.append(connection.read_response())
                except redis.ResponseError as error:
                    replies.append(error)
            return replies
        finally:
            self._pool.release(connection)


def _answer(reply: Any, encode: bool) -> dict[str, Any]:
    if isinstance(reply, redis.ResponseError):
        # The client library cuts the error's code, such as NOSCRIPT, from its text.
        return {"error": f"{reply.status_code or ''} {reply}".strip()}
    return {"result": _as_json(reply, encode)}


def _as_json(reply: Any, encode: bool) -> Any:
    if isinstance(reply, list):
        return [_as_json(part, encode) for part in reply]
    if isinstance(reply, bytes):
        return b64encode(reply).decode() if encode and reply != b"OK" else reply.decode(errors="replace")
    return reply
