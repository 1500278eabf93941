"""The window and the profile in Upstash Redis: one hash for each scope, so that one command purges it."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import TypeVar

from threadkeep.adapters.upstash import Upstash
from threadkeep.domain.snapshot import Snapshot
from threadkeep.errors import CacheUnavailable
from threadkeep.runtime.deadline import Pending

T = TypeVar("T")

EXPIRY_SECONDS = 2 * 24 * 3600
MAX_THREADS = 50

# `floor` is the version of the last purge. A fill that read Postgres before that purge must not land after it.
_FILL = f"""
local floor = redis.call('HGET', KEYS[1], 'floor')
if floor and tonumber(ARGV[1]) < tonumber(floor) then return 1 end
if redis.call('HLEN', KEYS[1]) > {MAX_THREADS} then
  redis.call('DEL', KEYS[1])
  if floor then redis.call('HSET', KEYS[1], 'floor', floor) end
end
redis.call('HSET', KEYS[1], 'profile', ARGV[2], ARGV[3], ARGV[4])
return redis.call('EXPIRE', KEYS[1], {EXPIRY_SECONDS})
"""
_PURGE = f"""
for i, key in ipairs(KEYS) do
  local floor = redis.call('HGET', key, 'floor')
  if not floor or tonumber(floor) < tonumber(ARGV[i]) then
    redis.call('DEL', key)
    redis.call('HSET', key, 'floor', ARGV[i])
    redis.call('EXPIRE', key, {EXPIRY_SECONDS})
  end
end
return 1
"""


class Cache:
    def __init__(self, url: str, token: str, namespace: str) -> None:
        self._namespace = namespace
        self._redis = Upstash(url, token)

    def read(self, scope: bytes, thread: str | None, seconds: float) -> Pending[Snapshot]:
        """Start reading a thread's window and its scope's profile. Version 0 means a miss of either."""

        def read() -> Snapshot:
            profile, window, floor = self._redis.run(
                "HMGET", self._key(scope), "profile", _window_field(thread), "floor"
            )
            purged_at = int(floor or 0)
            try:
                profile_part, window_part = json.loads(profile or "{}"), json.loads(window or "{}")
                parts = profile_part | window_part | {"purged_at": purged_at}
                whole = profile_part.get("version") == window_part.get("version")
                return Snapshot.model_validate(parts if whole else parts | {"version": 0})
            except (ValueError, TypeError):  # A miss, so that the next fill replaces the entry.
                return Snapshot(purged_at=purged_at)

        return self._start(read, seconds)

    def fill(self, scope: bytes, thread: str | None, snapshot: Snapshot, seconds: float) -> Pending[None]:
        """Start storing a snapshot. One that is older than the scope's last purge is ignored."""
        arguments = [
            str(max(snapshot.version, snapshot.purged_at)),
            snapshot.model_dump_json(exclude={"window"}),
            _window_field(thread),
            snapshot.model_dump_json(include={"version", "window"}),
        ]
        return self._run_script(_FILL, [self._key(scope)], arguments, seconds)

    def purge(self, scopes: Sequence[tuple[bytes, int]], seconds: float) -> None:
        """Delete what is cached of these scopes. Each comes with the first version that may be cached again."""
        keys, floors = [self._key(scope) for scope, _ in scopes], [str(floor) for _, floor in scopes]
        self._run_script(_PURGE, keys, floors, seconds).result()

    def _run_script(self, script: str, keys: list[str], arguments: list[str], seconds: float) -> Pending[None]:
        def run() -> None:
            if self._redis.run("EVAL", script, str(len(keys)), *keys, *arguments) != 1:
                raise ValueError("The cache did not confirm the script.")

        return self._start(run, seconds)

    def _key(self, scope: bytes) -> str:
        return f"threadkeep:{self._namespace}:{scope.hex()}"

    def _start(self, command: Callable[[], T], seconds: float) -> Pending[T]:
        def call() -> T:
            try:
                return command()
            except Exception as error:  # A garbled answer may raise anything.
                raise CacheUnavailable(f"The cache failed ({type(error).__name__}).") from error

        return Pending(call, seconds, CacheUnavailable, "The cache")


def _window_field(thread: str | None) -> str:
    return "window:" + hashlib.sha256((thread or "").encode()).hexdigest()[:32]
