"""pgbouncer in transaction mode, standing where Supabase's pooler does."""

import os
import pwd
import shutil
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from threadkeep_local.daemon import run_daemon
from threadkeep_local.loopback import HOST, free_port

POOL_SIZE = 15


def find_pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


@contextmanager
def run_pgbouncer(url):
    """Yields the same database's URL through the pooler, which never resets a session."""
    server, port = urlsplit(url), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "users").write_text(f'"{server.username}" "{server.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={server.hostname} port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = {HOST}\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {folder / 'users'}\n"
            f"pool_mode = transaction\ndefault_pool_size = {POOL_SIZE}\nmax_client_conn = 200\n"
        )
        account = {}
        if os.geteuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, *folder.iterdir()):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        with run_daemon(
            [find_pgbouncer(), folder / "pgbouncer.ini"], folder / "log", lambda: _listens(port), **account
        ):
            yield url.replace(f":{server.port}/", f":{port}/")


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
