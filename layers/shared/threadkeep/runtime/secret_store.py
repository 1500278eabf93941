"""A function's secrets, read from SSM together and kept in memory only."""

import time
from contextlib import suppress

from threadkeep.errors import Misconfigured, Unavailable
from threadkeep.runtime.aws import aws_client
from threadkeep.runtime.deadline import Pending

REFRESH_SECONDS = 300
_REFRESH_WAIT_SECONDS = 0.2
_NAMES_PER_CALL = 10  # SSM's limit.


class SecretStore:
    def __init__(self, path: str, required: list[str], optional: list[str]) -> None:
        self._paths = {name: f"{path.rstrip('/')}/{name}" for name in [*required, *optional]}
        self._required = required
        self._ssm = aws_client("ssm", connect_seconds=1, read_seconds=1, attempts=2)
        self._values: dict[str, str] = {}
        self._fresh_until = 0.0

    def values(self) -> dict[str, str]:
        """The secrets by name, read again every few minutes. The old ones stay in use while SSM is down."""
        if time.monotonic() < self._fresh_until:
            return self._values
        if not self._values:
            self._refresh()
        else:
            # A slow SSM must not hold up a reply. Its answer still counts when it comes.
            self._fresh_until = time.monotonic() + REFRESH_SECONDS
            with suppress(Unavailable):
                Pending(self._refresh, _REFRESH_WAIT_SECONDS, Unavailable, "SSM").result()
        return self._values

    def _refresh(self) -> None:
        values = self._read() or self._values  # What was read before an outage stays good.
        if missing := [self._paths[name] for name in self._required if name not in values]:
            self._values, self._fresh_until = {}, 0.0
            raise Misconfigured(
                f"Could not read {', '.join(missing)} from SSM. Write it with `threadkeep secrets set`."
            )
        self._values = values
        self._fresh_until = time.monotonic() + (REFRESH_SECONDS if values else 1)

    def _read(self) -> dict[str, str]:
        """The secrets that exist, or none if SSM fails."""
        paths = list(self._paths.values())
        found: dict[str, str] = {}
        try:
            for first in range(0, len(paths), _NAMES_PER_CALL):
                answer = self._ssm.get_parameters(Names=paths[first : first + _NAMES_PER_CALL], WithDecryption=True)
                found |= {parameter["Name"]: parameter["Value"] for parameter in answer["Parameters"]}
        except Exception:  # A garbled answer surfaces as a parser's error, not as botocore's.
            return {}
        return {name: found[path] for name, path in self._paths.items() if path in found}
