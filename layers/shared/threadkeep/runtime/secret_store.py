"""A function's secrets, read from SSM in one call and kept in memory only."""

import time
from contextlib import suppress
from typing import Any

from aws_lambda_powertools.utilities.parameters import SSMProvider
from botocore.config import Config

from threadkeep.errors import Misconfigured, Unavailable
from threadkeep.runtime.deadline import Pending

REFRESH_SECONDS = 300
_REFRESH_WAIT_SECONDS = 0.2


class SecretStore:
    def __init__(self, path: str, required: list[str], optional: list[str]) -> None:
        self._paths = {name: f"{path.rstrip('/')}/{name}" for name in [*required, *optional]}
        self._required = required
        self._provider = SSMProvider(
            boto_config=Config(connect_timeout=1, read_timeout=1, retries={"total_max_attempts": 2})
        )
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
        # Powertools reports an outage as "all missing"; what was read before then stays good.
        values = self._read() or self._values
        if missing := [self._paths[name] for name in self._required if name not in values]:
            self._values, self._fresh_until = {}, 0.0
            raise Misconfigured(
                f"Could not read {', '.join(missing)} from SSM. Write it with `threadkeep secrets set`."
            )
        self._values = values
        self._fresh_until = time.monotonic() + (REFRESH_SECONDS if values else 1)

    def _read(self) -> dict[str, str]:
        wanted: dict[str, Any] = {path: {} for path in self._paths.values()}
        found = self._provider.get_parameters_by_name(wanted, decrypt=True, max_age=0, raise_on_error=False)
        return {name: str(found[path]) for name, path in self._paths.items() if path in found}
