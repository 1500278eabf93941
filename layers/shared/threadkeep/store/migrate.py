"""Bring a database up to date.

A numbered migration is a folder of SQL files, applied once. Routines are replaced on every run. Older code keeps
working meanwhile because migrations only add, and a routine whose arguments change is a new one beside the old.
"""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psycopg
from psycopg.errors import DeadlockDetected, LockNotAvailable

from threadkeep.domain import limits
from threadkeep.errors import DatabaseUnavailable
from threadkeep.search import traits
from threadkeep.store.connection_faults import open_connection
from threadkeep.store.postgres import Connection
from threadkeep.store.upgrades import UPGRADES

_SQL = Path(__file__).parent
# SQL writes `{{limits.WINDOW_MESSAGES}}` for a number that Python owns.
_CONSTANT = re.compile(r"{{(\w+)\.(\w+)}}")
_CONSTANTS = {"limits": limits, "traits": traits}
_LOCK_TRIES = 20
_LOCK_PAUSE_SECONDS = 2


def migrate(database_url: str, embedding_label: str | None) -> list[int]:
    """Returns the numbers of the migrations that were applied. All of it is one transaction, under a lock."""
    with open_connection(database_url) as connection:
        try:
            for _ in range(_LOCK_TRIES - 1):
                with suppress(LockNotAvailable, DeadlockDetected), connection.transaction():
                    return _apply(connection, embedding_label)
                time.sleep(_LOCK_PAUSE_SECONDS)  # Lets through the requests that queued up behind us.
            with connection.transaction():
                return _apply(connection, embedding_label)
        except psycopg.Error as error:
            reason = error.diag.message_primary or type(error).__name__
            if 'extension "vector"' in reason:
                reason += ". Install and enable pgvector, or set THREADKEEP_EMBEDDING_MODEL=none"
            # The cause is left out, as its detail may quote a stored row.
            raise DatabaseUnavailable(f"The migration failed, and changed nothing: {reason}.") from None


def known_migrations() -> dict[int, Path]:
    return {int(folder.name[:4]): folder for folder in sorted((_SQL / "migrations").glob("[0-9]*"))}


def _apply(connection: Connection, embedding_label: str | None) -> list[int]:
    available = known_migrations()
    applied = {number for (number,) in connection.execute(_read("setup/begin.sql")).set_result(-1)}
    if applied - available.keys():
        return []  # A rollback to older code: the newer schema and its routines serve it as they are.
    pending = [number for number in available if number not in applied]
    for number in pending:
        _run(connection, available[number].glob("*.sql"))
        if upgrade := UPGRADES.get(number):
            upgrade(connection)
        connection.execute(_read("setup/record.sql"), [number])
    _run(connection, (_SQL / "sql").glob("*/*.sql"))
    if embedding_label is not None:
        connection.execute(_read("setup/pgvector.sql"))
        _run(connection, (_SQL / "sql").glob("*/vectors/*.sql"))
    connection.execute(_read("setup/finish.sql"))
    return pending


def _read(name: str) -> bytes:
    return (_SQL / name).read_bytes()


def _run(connection: Connection, files: Iterable[Path]) -> None:
    for path in sorted(files):
        connection.execute(_CONSTANT.sub(_value_of, path.read_text(encoding="utf-8")).encode())


def _value_of(constant: re.Match[str]) -> str:
    return str(getattr(_CONSTANTS[constant[1]], constant[2]))
