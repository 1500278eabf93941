"""The servers that one test run shares."""

import itertools
from contextlib import ExitStack, contextmanager

import psycopg
import redis

from threadkeep_local.aws import LocalAws
from threadkeep_local.binaries import install_servers
from threadkeep_local.loopback import LoopbackServer
from threadkeep_local.postgres import SUPABASE_LOCALE, run_postgres
from threadkeep_local.queues import Queues
from threadkeep_local.template import load_application
from threadkeep_local.upstash import UpstashFront, run_redis


class Servers(ExitStack):
    def __init__(self):
        super().__init__()
        self.migrated_template = None
        self._numbers = itertools.count()

    def start(self, folder, durable=False, postgres=None, locale=SUPABASE_LOCALE):
        """`postgres` is a folder with the programs of another version."""
        programs = install_servers()
        self.postgres_url = self.enter_context(run_postgres(postgres or programs, folder / "postgres", durable, locale))
        self._admin = self.enter_context(psycopg.connect(self.postgres_url, autocommit=True))
        redis_url = self.enter_context(run_redis(programs, folder / "redis"))
        self.redis = self.enter_context(redis.Redis.from_url(redis_url, decode_responses=True))
        upstash = UpstashFront(redis_url)
        self.upstash_url = self.enter_context(LoopbackServer(upstash)).url
        self.upstash_token = upstash.token
        self.aws = LocalAws()
        self.queues = Queues(load_application(), self.aws, self.enter_context(LoopbackServer(self.aws)).url)

    def environment(self):
        cache = {"THREADKEEP_REDIS_URL": self.upstash_url, "THREADKEEP_REDIS_TOKEN": self.upstash_token}
        return self.queues.environment() | cache

    @contextmanager
    def database(self, template="template1"):
        """Yields the URL of a new database, and drops it afterwards."""
        name = f"test_{next(self._numbers)}"
        self._admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        try:
            yield f"{self.postgres_url.rpartition('/')[0]}/{name}"
        finally:
            self._admin.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def keep_as_template(self, url):
        name = url.rpartition("/")[2]
        self._admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
        self._admin.execute(f"CREATE DATABASE migrated TEMPLATE {name}")
        self.migrated_template = "migrated"
