"""Private Postgres, Redis and queues, an instant model, and the real handlers in this process."""

import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

from benchmarks.rig.instant_models import DIMENSIONS, InstantModels
from tests.harness.servers import Servers
from tests.harness.service import Service
from threadkeep_local.loopback import LoopbackServer

EMBEDDINGS = {
    "THREADKEEP_EMBEDDING_MODEL": "text-embedding-3-small",
    "THREADKEEP_EMBEDDING_DIMENSIONS": str(DIMENSIONS),
}
_OWN_SETTINGS = ("AWS_", "THREADKEEP_", "OPENAI_", "SLACK_", "TELEGRAM_", "DISCORD_", "WHATSAPP_")


class Stage(ExitStack):
    def start(self, models=None) -> None:
        for name in list(os.environ):
            if name.startswith(_OWN_SETTINGS) and name != "THREADKEEP_CACHE_DIR":
                del os.environ[name]
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="threadkeep-bench-")))
        os.environ |= {"THREADKEEP_STATE_DIR": str(self.folder / "state"), "HF_HUB_DISABLE_TELEMETRY": "1"}
        self.servers = self.enter_context(Servers())
        self.servers.start(self.folder)
        self.model_url = self.enter_context(LoopbackServer(models or InstantModels())).url + "/v1"

    def service(self) -> Service:
        """On a new, empty database. Only one may be open at a time."""
        service = Service(self.servers, SimpleNamespace(url=self.model_url, key="none", embedding_requests=[]))
        service.start()
        service.configure(**EMBEDDINGS)
        return service


def postgres_clock(service: Service) -> Callable[[], float]:
    """The CPU seconds of the backends that serve the handlers now. Needs Linux."""
    backends = service.sql("select pid from pg_stat_activity where application_name = 'threadkeep'")
    counters = [Path(f"/proc/{backend['pid']}/schedstat") for backend in backends]
    return lambda: sum(int(path.read_text().split()[0]) for path in counters if path.exists()) / 1e9
