"""A private Postgres server with pgvector."""

import os
import pwd
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg

from threadkeep_local.daemon import STOP_SECONDS, run_daemon
from threadkeep_local.errors import StackError
from threadkeep_local.loopback import HOST, free_port
from threadkeep_local.private_files import kept_secret

_SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "max_connections": "200",
    "shared_buffers": "256MB",
    "dynamic_shared_memory_type": "sysv",  # Containers give /dev/shm only 64 MB.
    "jit": "off",
    "timezone": "UTC",
    # Failed statements and their details can hold chat text.
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
}
_THROWAWAY = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}
# Text sorts as it does on Supabase, whatever this computer's locale.
SUPABASE_LOCALE = ("--locale-provider=icu", "--icu-locale=en-US")


@contextmanager
def run_postgres(
    programs: Path, folder: Path, durable: bool = True, locale: tuple[str, ...] = SUPABASE_LOCALE
) -> Iterator[str]:
    """Serves the cluster in `folder`, creating it on first use, and yields its URL. The caller owns the folder."""
    folder.mkdir(exist_ok=True)
    folder.chmod(0o711)
    password = kept_secret(folder / "password")
    with ExitStack() as stack:
        seen_as, popen = stack.enter_context(_unprivileged(folder))
        if not (folder / "data").exists():
            _create_cluster(programs, folder, seen_as, popen, [*locale, *([] if durable else ["--no-sync"])])
        _clear_leftovers(folder / "data")
        port = free_port()
        url = f"postgresql://postgres:{password}@{HOST}:{port}/postgres"
        settings = _SETTINGS | ({} if durable else _THROWAWAY) | {"port": str(port)}
        options = [f"--{name}={value}" for name, value in settings.items()]
        command = [str(programs / "postgres"), "-D", str(seen_as / "data"), *options]
        stack.enter_context(run_daemon(command, folder / "server.log", lambda: _accepts(url), **popen))
        yield url


@contextmanager
def _unprivileged(folder: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yields the path by which Postgres reaches `folder`, and the process options to start it with.

    Postgres refuses to run as root, and `nobody` may be unable to traverse the folders above ours. An inherited
    descriptor leads straight in, so the permissions of the user's folders stay as they are.
    """
    popen: dict[str, Any] = {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}}
    if os.geteuid() != 0:
        yield folder.absolute(), popen
        return
    cluster = folder / "data"
    owner = cluster.stat().st_uid if cluster.exists() else 0
    account = pwd.getpwuid(owner) if owner else pwd.getpwnam("nobody")
    if cluster.exists() and not owner:  # A copy or a restore made by root.
        for path in (cluster, *cluster.rglob("*")):
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        popen |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": [], "pass_fds": [descriptor]}
        yield Path(f"/proc/self/fd/{descriptor}") if sys.platform == "linux" else folder.absolute(), popen
    finally:
        os.close(descriptor)


def _create_cluster(programs: Path, folder: Path, seen_as: Path, popen: dict[str, Any], options: list[str]) -> None:
    draft = folder / "draft"  # Renamed when whole, so an interrupted first start leaves no half cluster.
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    for path in (draft, folder / "password"):
        os.chown(path, popen.get("user", -1), popen.get("group", -1))
    command = [
        str(programs / "initdb"),
        f"--pgdata={seen_as / draft.name}",
        f"--pwfile={seen_as / 'password'}",
        "--username=postgres",
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        *options,
    ]
    try:
        subprocess.run(command, check=True, capture_output=True, text=True, **popen)
    except subprocess.CalledProcessError as error:
        raise StackError(f"Could not create a database in {folder}:\n{error.stderr}") from error
    except PermissionError as error:
        raise StackError(
            f"Postgres's user may not run {programs}. Set THREADKEEP_CACHE_DIR to a folder that every user can read."
        ) from error
    draft.rename(folder / "data")


def _clear_leftovers(cluster: Path) -> None:
    """Waits for the server of a killed run to finish stopping, then drops its lock file.

    Postgres would trust that file whenever its process id belongs to a zombie or has been reused.
    """
    lock = cluster / "postmaster.pid"
    with suppress(FileNotFoundError, ValueError, psutil.Error):
        server = psutil.Process(int(lock.read_text().partition("\n")[0]))
        if server.name() == "postgres" and Path(server.cwd()) == cluster.resolve():
            for _ in range(STOP_SECONDS * 10):
                if server.status() == psutil.STATUS_ZOMBIE:
                    break
                with suppress(psutil.TimeoutExpired):
                    server.wait(0.1)
            else:
                raise StackError(f"Postgres (process {server.pid}) is still using {cluster}. Stop it and try again.")
    lock.unlink(missing_ok=True)


def _accepts(url: str) -> bool:
    try:
        psycopg.connect(url, connect_timeout=2).close()
    except psycopg.OperationalError:
        return False
    return True
