"""The result of each API key's last check, in Redis, for a function that starts while Postgres is down."""

import hmac

from threadkeep.adapters.cache import Cache

# A check that read Postgres before a revocation must not land after it.
_PUT = """
if tonumber(redis.call('HGET', KEYS[1], 'at') or 0) <= tonumber(ARGV[1]) then
  redis.call('HSET', KEYS[1], 'at', ARGV[1], 'verdict', ARGV[2], 'signature', ARGV[3])
  redis.call('EXPIRE', KEYS[1], ARGV[4])
end
return 1
"""


class KeyCache(Cache):
    """Entries are signed, so that whoever can write to the cache cannot give a key rights or time."""

    def __init__(self, url: str, token: str, namespace: str, secret: str) -> None:
        super().__init__(url, token, f"{namespace}:key")
        self._secret = secret.encode()

    def put(self, digest: bytes, at: float, verdict: str, lifetime: int, seconds: float) -> None:
        """Keep the result of a check made at time `at` for `lifetime` seconds, unless a later one is there."""
        arguments = [repr(at), verdict, self._sign(digest, repr(at), verdict), str(lifetime)]
        self._run_script(_PUT, [self._key(digest)], arguments, seconds).result()

    def get(self, digest: bytes, seconds: float) -> tuple[float, str] | None:
        """The time and result of the last check, or None if there is none with our signature."""

        def read() -> tuple[float, str] | None:
            at, verdict, signature = self._redis.run("HMGET", self._key(digest), "at", "verdict", "signature")
            if at and verdict and hmac.compare_digest(signature or "", self._sign(digest, at, verdict)):
                return float(at), verdict
            return None

        return self._start(read, seconds).result()

    def _sign(self, digest: bytes, at: str, verdict: str) -> str:
        return hmac.digest(self._secret, f"{digest.hex()} {at} {verdict}".encode(), "sha256").hex()
