"""Call the routines in `sql/entry/`: one statement and one round trip each, safe through a transaction pooler."""

import contextlib
import hashlib
import ipaddress
import re
import select
import socket
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import Jsonb, set_json_dumps, set_json_loads
from pydantic import BaseModel
from pydantic_core import from_json, to_json

from threadkeep.errors import (
    Conflict,
    DatabaseUnavailable,
    Erased,
    Forbidden,
    InvalidInput,
    Misconfigured,
    NotFound,
    ThreadkeepError,
)
from threadkeep.runtime.deadline import Pending
from threadkeep.runtime.usage import tally

Connection = psycopg.Connection[tuple[Any, ...]]

DEFAULT_SECONDS = 10.0
# A frozen function sends no keepalives, and NAT drops a quiet connection silently after about 350 s.
MAX_IDLE_SECONDS = 240
# Supabase's pooler blocks every client after 10 failed logins in 150 s.
BAD_PASSWORD_PAUSE_SECONDS = 150

# The layer ships what the owner puts here, so one URL names a certificate on their computer and on Lambda.
CERTIFICATES = Path(__file__).with_name("certificates")
# Supabase's dashboard and its integrations add these for other drivers. libpq refuses them.
_FOREIGN_OPTIONS = ("pgbouncer", "connection_limit", "pool_timeout", "supa", "workaround")

_REFUSALS: dict[str | None, type[ThreadkeepError]] = {
    "TK403": Forbidden,
    "TK404": NotFound,
    "TK409": Conflict,
    "TK410": Erased,
    "TK422": InvalidInput,
}


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("", "localhost") or host.startswith("/")


def _without_foreign_options(url: str) -> str:
    if not (parts := re.fullmatch(r"(postgres(?:ql)?://(?:[^@/]*@)?[^?]*)\?(.*)", url)):
        return url
    kept = [option for option in parts[2].split("&") if option.partition("=")[0] not in _FOREIGN_OPTIONS]
    return f"{parts[1]}?{'&'.join(kept)}"


def connection_options(url: str) -> dict[str, Any]:
    """The URL as psycopg's options, with TLS required for any host but this computer."""
    try:
        options: dict[str, Any] = conninfo_to_dict(_without_foreign_options(url))
    except psycopg.ProgrammingError as error:
        if "URI query parameter" in str(error):
            raise Misconfigured(
                "THREADKEEP_DATABASE_URL has an option after its ? that Postgres does not take. Remove it, or "
                "percent-encode the password if the ? is part of it."
            ) from None
        raise Misconfigured(
            "THREADKEEP_DATABASE_URL is not a Postgres URL. Percent-encode special characters in its password."
        ) from None
    hosts = f"{options.get('host', '')},{options.get('hostaddr', '')}".split(",")
    if not all(map(_is_local, hosts)) and options.get("sslmode") not in ("verify-ca", "verify-full"):
        options["sslmode"] = "require"
    if (root := options.get("sslrootcert")) and (CERTIFICATES / root).is_file():
        options["sslrootcert"] = str(CERTIFICATES / root)
    return {"connect_timeout": 5, "tcp_user_timeout": 10_000, "application_name": "threadkeep"} | options


def connect(url: str) -> Connection:
    # Prepared statements do not survive the pooler, and an open transaction would pin a backend while we are frozen.
    connection = psycopg.connect(
        **connection_options(url), autocommit=True, prepare_threshold=None, client_encoding="utf8"
    )
    set_json_dumps(to_json, connection)
    set_json_loads(from_json, connection)
    return connection


@cache
def _statement(routine: str, names: tuple[str, ...], with_usage: bool) -> bytes:
    # These come from our own code, never from a request.
    call = f"threadkeep.{routine}({', '.join(f'p_{name} => %s' for name in names)})"
    return f"select {call}{', threadkeep.save_usage(%s, %s)' if with_usage else ''}".encode()


class _Call:
    """The connection that a call is using, so that the caller who gives up can cut it."""

    connection: Connection | None = None
    abandoned = False

    def abandon(self) -> None:
        self.abandoned = True
        if (connection := self.connection) is not None:
            with (
                contextlib.suppress(OSError, psycopg.Error),
                socket.socket(fileno=socket.dup(connection.fileno())) as s,
            ):
                s.shutdown(socket.SHUT_RDWR)


class Database:
    """Keeps connections open between calls, and gives up on a call when its time is over."""

    def __init__(self, url: Callable[[], str]) -> None:
        self._url = url
        self._idle: list[tuple[Connection, float]] = []
        self._lock = threading.Lock()
        self._refused: tuple[str, float] = ("", 0.0)

    def identity(self) -> str:
        """A short hash of the user, the host and the database's name."""
        options = connection_options(self._url())
        return hashlib.sha256(repr([options.get(part) for part in ("user", "host", "dbname")]).encode()).hexdigest()[:8]

    def call(
        self, routine: str, /, *, seconds: float = DEFAULT_SECONDS, with_usage: bool = False, **arguments: Any
    ) -> Any:
        """Runs a routine and returns its answer. Only the store's subjects call this.

        Each argument `x` is the routine's `p_x`. Lists, dicts and models travel as jsonb. With `with_usage`, the same
        statement also saves this process's counts of calls and tokens, so that they cost no round trip.
        """
        if seconds <= 0:
            raise DatabaseUnavailable("No time was left to ask the database.")
        totals = tally.unsaved() if with_usage else []
        statement = _statement(routine, tuple(arguments), bool(totals))
        values = [Jsonb(v) if isinstance(v, dict | list | BaseModel) else v for v in arguments.values()]
        if totals:
            values += [tally.id, Jsonb([total.row() for total in totals])]
        call = _Call()
        pending = Pending(lambda: self._run(call, statement, values), seconds, DatabaseUnavailable, "The database")
        try:
            answer, *saved = pending.result()
        except DatabaseUnavailable:
            call.abandon()
            raise
        if any(saved):
            tally.mark_saved(totals)
        return answer

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[0].close()

    def _run(self, call: _Call, statement: bytes, values: list[Any]) -> Any:
        try:
            if (connection := self._reuse()) is not None:
                try:
                    return self._execute(call, connection, statement, values)
                except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction):
                    # It may have died or gone stale while the function was frozen. Repeating a routine does no harm.
                    if not connection.closed or call.abandoned:
                        raise
            return self._execute(call, self._connect(), statement, values)
        except psycopg.Error as error:
            if refusal := _REFUSALS.get(error.sqlstate):
                raise refusal(error.diag.message_primary or "") from None
            # The server's own message may quote stored text.
            raise DatabaseUnavailable(
                f"The database failed ({type(error).__name__}). If this lasts, run `threadkeep doctor`."
            ) from error

    def _execute(self, call: _Call, connection: Connection, statement: bytes, values: list[Any]) -> Any:
        call.connection = connection
        try:
            if call.abandoned:
                raise DatabaseUnavailable("The database did not answer in time.")
            return connection.execute(statement, values).fetchall()[0]
        except psycopg.errors.ReadOnlySqlTransaction:
            connection.close()  # A session can stay read-only after its database has recovered.
            raise
        finally:
            call.connection = None
            if connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE:
                with self._lock:
                    self._idle.append((connection, time.time()))
            else:
                connection.close()

    def _reuse(self) -> Connection | None:
        with self._lock:
            while self._idle:
                connection, since = self._idle.pop()
                # The server writes to an idle connection only to close it.
                if time.time() - since < MAX_IDLE_SECONDS and not _is_readable(connection):
                    return connection
                connection.close()
        return None

    def _connect(self) -> Connection:
        url = self._url()
        if self._refused[0] != url or time.monotonic() >= self._refused[1]:
            try:
                return connect(url)
            except psycopg.OperationalError as error:
                if "authentication failed" not in str(error).lower():
                    raise
                self._refused = (url, time.monotonic() + BAD_PASSWORD_PAUSE_SECONDS)
        raise DatabaseUnavailable("The database refused the password in THREADKEEP_DATABASE_URL.")


def _is_readable(connection: Connection) -> bool:
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
