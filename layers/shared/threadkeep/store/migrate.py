"""Bring a database up to date.

A numbered migration is a folder of SQL files, applied once. The routines in `sql/` are replaced on every run, and those
that no file defines any more are dropped:

- `entry/` is what the store calls, and `internal/` what only other routines call.
- `released/` is what only an earlier release calls, which still runs during a deploy and after a rollback. So an entry
  point whose arguments or answer must change becomes a new routine, and the old one moves there.
- `vectors/`, in each of them, needs pgvector.
"""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psycopg
from psycopg.errors import DeadlockDetected, LockNotAvailable

from threadkeep.domain import limits
from threadkeep.errors import DatabaseUnavailable
from threadkeep.search import traits, weights
from threadkeep.store.connection_problems import open_connection
from threadkeep.store.postgres import Connection
from threadkeep.store.upgrades import UPGRADES

_SQL = Path(__file__).parent
# SQL writes `{{limits.WINDOW_MESSAGES}}` for a number that Python owns.
_CONSTANT = re.compile(r"{{(\w+)\.(\w+)}}")
_CONSTANTS = {"limits": limits, "traits": traits, "weights": weights}
_LOCK_TRIES = 20
_LOCK_PAUSE_SECONDS = 2
_RUNNING_CALLS_SECONDS = 30
_POLL_SECONDS = 0.1


class _Applied(NamedTuple):
    migrations: list[int]
    superseded_routines: list[str]


def migrate(database_url: str, embedding_label: str | None) -> list[int]:
    """Applies the pending migrations and the routines in one transaction, and returns the migrations' numbers."""
    with open_connection(database_url) as connection:
        try:
            applied = _apply_with_retries(connection, embedding_label)
        except psycopg.Error as error:
            reason = error.diag.message_primary or type(error).__name__
            if 'extension "vector"' in reason:
                reason += ". Install and enable pgvector, or set THREADKEEP_EMBEDDING_MODEL=none"
            # The cause is left out, as its detail may quote a stored row.
            raise DatabaseUnavailable(f"The migration failed, and changed nothing: {reason}.") from None
        if applied.superseded_routines:
            with suppress(psycopg.Error):  # They do no harm, and the next deploy tries again.
                _drop_superseded_routines(connection, embedding_label)
        return applied.migrations


def known_migrations() -> dict[int, Path]:
    return {int(folder.name[:4]): folder for folder in sorted((_SQL / "migrations").glob("[0-9]*"))}


def _apply_with_retries(connection: Connection, embedding_label: str | None) -> _Applied:
    for _ in range(_LOCK_TRIES - 1):
        with suppress(LockNotAvailable, DeadlockDetected), connection.transaction():
            return _apply(connection, embedding_label)
        time.sleep(_LOCK_PAUSE_SECONDS)  # Lets through the requests that queued up behind us.
    with connection.transaction():
        return _apply(connection, embedding_label)


def _apply(connection: Connection, embedding_label: str | None) -> _Applied:
    available = known_migrations()
    applied = {number for (number,) in connection.execute(_read("setup/begin.sql")).set_result(-1)}
    if applied - available.keys():
        return _Applied([], [])  # A rollback to older code: the newer schema and its routines serve it as they are.
    pending = [number for number in available if number not in applied]
    for number in pending:
        _run(connection, available[number].glob("*.sql"))
        if upgrade := UPGRADES.get(number):
            upgrade(connection)
        connection.execute(_read("setup/record.sql"), [number])
    _run(connection, (_SQL / "sql").glob("*/*.sql"))
    # Once installed, this part is kept up to date: the code from before embeddings were turned off may still run.
    if embedding_label is not None or connection.execute(_read("setup/has_vectors.sql")).rowcount:
        connection.execute(_read("setup/pgvector.sql"))
        _run(connection, (_SQL / "sql").glob("*/vectors/*.sql"))
    superseded = [signature for (signature,) in connection.execute(_read("setup/superseded.sql"))]
    connection.execute(_read("setup/finish.sql"))
    if pending:
        connection.execute(_read("setup/weigh.sql"))
    return _Applied(pending, superseded)


def _drop_superseded_routines(connection: Connection, embedding_label: str | None) -> None:
    """Drops them once the calls now under way have ended: those began in the old routines, which may call these."""
    running = set(connection.execute(_read("setup/running_calls.sql")))
    give_up_at = time.monotonic() + _RUNNING_CALLS_SECONDS
    while running:
        if time.monotonic() > give_up_at:
            return
        time.sleep(_POLL_SECONDS)
        running &= set(connection.execute(_read("setup/running_calls.sql")))
    with connection.transaction():
        # Listed anew under the lock, as another deploy may have run meanwhile.
        for signature in _apply(connection, embedding_label).superseded_routines:
            connection.execute(f"drop routine {signature}".encode())


def _read(name: str) -> bytes:
    return (_SQL / name).read_bytes()


def _run(connection: Connection, files: Iterable[Path]) -> None:
    for path in sorted(files):
        connection.execute(_CONSTANT.sub(_value_of, path.read_text(encoding="utf-8")).encode())


def _value_of(constant: re.Match[str]) -> str:
    value = getattr(_CONSTANTS[constant[1]], constant[2])
    return str(value() if callable(value) else value)
