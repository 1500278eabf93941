"""Many clients at once, through `threadkeep dev` and pgbouncer: is anything refused, lost, repeated or left behind?

    uv run python -m benchmarks.load [--clients 32] [--turns 10000]

Needs pgbouncer. The chat model is scripted; Postgres, Redis, the embedder and the handlers are real. Prints one JSON
object, and exits with 1 if its `faults` are not all 0.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from tests.faults.load import run_load
from tests.faults.pooler import find_pgbouncer
from threadkeep_local.binaries import install_servers
from threadkeep_local.postgres import run_postgres


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--turns", type=int, default=10_000)
    arguments = parser.parse_args()
    if not find_pgbouncer():
        parser.error("pgbouncer is not installed; on Debian: apt-get install pgbouncer")
    with tempfile.TemporaryDirectory() as name, run_postgres(install_servers(), Path(name) / "postgres") as url:
        result = run_load(url, Path(name) / "dev", arguments.clients, arguments.turns)
    print(json.dumps(result))
    return int(any(result["faults"].values()))


if __name__ == "__main__":
    sys.exit(main())
