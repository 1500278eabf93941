"""Installs Postgres, pgvector and Redis from conda-forge, once, into a cache that all data folders share."""

import asyncio
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from threadkeep_local.errors import StackError

# Postgres stays on one major version because it cannot open the data folder of another.
PACKAGES = ("postgresql 18.*", "pgvector >=0.8", "redis-server >=7")


def cache_folder() -> Path:
    if chosen := os.environ.get("THREADKEEP_CACHE_DIR"):
        return Path(chosen).absolute()
    # Root runs Postgres as another user, who cannot reach into root's home.
    if os.geteuid() == 0:
        return platformdirs.site_cache_path("threadkeep")
    return platformdirs.user_cache_path("threadkeep")


def install_servers(progress: Callable[[str], None] = lambda step: None, packages: tuple[str, ...] = PACKAGES) -> Path:
    """Returns the folder that holds the servers' programs."""
    cache = cache_folder()
    prefix = cache / f"servers-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    complete = prefix / ".complete"
    if not complete.exists():
        umask = os.umask(0o022)  # The user who runs Postgres must be able to read it.
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "install.lock"):
                if not complete.exists():
                    shutil.rmtree(prefix, ignore_errors=True)
                    asyncio.run(_install(prefix, packages, progress))
                    complete.touch()
        except Exception as error:  # rattler's errors share no base class.
            raise StackError(
                f"Could not install Postgres and Redis from conda-forge into {cache}: {error}\n"
                "Check the network, choose another folder with THREADKEEP_CACHE_DIR, or bring your own servers with "
                "THREADKEEP_DATABASE_URL and THREADKEEP_REDIS_URL."
            ) from error
        finally:
            os.umask(umask)
    return prefix.resolve() / "bin"  # A link may lie where Postgres's user cannot follow it.


async def _install(prefix: Path, packages: tuple[str, ...], progress: Callable[[str], None]) -> None:
    import rattler
    from rattler.install.installer import InstallerReporter

    title = "Installing Postgres, pgvector and Redis from conda-forge (first use only)"
    finished: list[int] = []

    class Counter(InstallerReporter):
        def on_transaction_operation_complete(self, operation: int) -> None:
            finished.append(operation)
            progress(f"{title}: {len(finished)} of {len(records)} packages")

    progress(title)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=Path(downloads)),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        counter = Counter()  # type: ignore[abstract]  # The other callbacks do nothing.
        await rattler.install(records, prefix, cache_dir=Path(downloads), show_progress=False, reporter=counter)
