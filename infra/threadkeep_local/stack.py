"""Starts the whole product on this computer, and stops it again."""

import fcntl
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadkeep_local.aws import LocalAws
from threadkeep_local.background import run_background
from threadkeep_local.binaries import install_servers
from threadkeep_local.embedder import LOCAL_MODELS, LocalEmbedder
from threadkeep_local.errors import StackError
from threadkeep_local.gateway import Gateway
from threadkeep_local.loopback import HOST, LoopbackServer
from threadkeep_local.postgres import run_postgres
from threadkeep_local.private_files import kept_secret
from threadkeep_local.queue_journal import keep_queues
from threadkeep_local.queues import Queues
from threadkeep_local.running import DevQueues
from threadkeep_local.runtime import FunctionError
from threadkeep_local.template import Function, load_application
from threadkeep_local.upstash import UpstashFront, run_redis
from threadkeep_local.workers import WorkerPool

EMBEDDER_WAIT_SECONDS = 30

Report = Callable[[str], None]


@dataclass(frozen=True)
class Stack:
    url: str
    settings: dict[str, str]  # The functions' environment.
    log: Path
    queues: DevQueues

    @property
    def key(self) -> str:
        return self.settings["THREADKEEP_API_KEY"]

    @property
    def has_chat_model(self) -> bool:
        return "OPENAI_API_KEY" in self.settings or "OPENAI_BASE_URL" in self.settings


@contextmanager
def run_stack(data: Path, port: int, given: dict[str, str], progress: Report, warn: Report) -> Iterator[Stack]:
    """`given` is the user's environment; a server that it names is used in place of a local one."""
    if "bedrock" in (given.get("OPENAI_BASE_URL"), given.get("THREADKEEP_EMBEDDING_URL")):
        raise StackError("Bedrock needs a deployed stack, since `dev` never uses your AWS credentials.")
    application = load_application()
    log = data / "functions.log"

    def invoke(function: Function, event: dict[str, Any]) -> Any:
        try:
            return workers.invoke(function, event)
        except (FunctionError, TimeoutError):
            if not stopping:
                warn(f"The {function.name} function failed. See {log}")
            raise

    stopping = False
    with ExitStack() as running:
        running.enter_context(_claim(data))
        try:
            gateway = LoopbackServer(Gateway(application, invoke, streams=True), port)
        except OSError as error:
            raise StackError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
        running.callback(gateway.server_close)

        aws = LocalAws()
        aws_url = running.enter_context(LoopbackServer(aws)).url
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]
        os.environ.update(aws.environment(aws_url))  # moto opens a boto3 session, which would read the user's profile.
        queues = Queues(application, aws, aws_url)
        settings = _own_settings(given) | queues.environment()
        settings["THREADKEEP_API_KEY"] = settings.get("THREADKEEP_API_KEY") or kept_secret(data / "root-key")
        embedder_loaded = _start_embedder(running, settings)
        _start_stores(running, settings, data, progress)
        workers = running.enter_context(closing(WorkerPool(settings, log)))
        keep_queues(queues, data / "queues")

        if embedder_loaded:
            megabytes = LOCAL_MODELS[settings["THREADKEEP_EMBEDDING_MODEL"]].megabytes
            progress(f"Loading the embedding model ({megabytes} MB to download, the first time)")
            try:
                embedder_loaded.result(EMBEDDER_WAIT_SECONDS)
            except Exception as error:  # fastembed passes on whatever its downloader raised.
                warn(f"Recall goes by words alone until the embedding model is downloaded. {error}")
        progress("Migrating the database")
        try:
            workers.invoke(application.functions["migrate"], {})
        except (FunctionError, TimeoutError) as error:
            raise StackError(f"Could not prepare the database: {error}\nThe details are in {log}") from error

        running.enter_context(run_background(queues, invoke))
        running.enter_context(gateway)
        urls = {f"{name.removesuffix('.fifo')}Url": queues.url(name) for name in application.queues}
        try:
            yield Stack(gateway.url, settings, log, DevQueues(aws.access_key, urls))
        finally:
            stopping = True


@contextmanager
def _claim(data: Path) -> Iterator[None]:
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (data / "lock").open("w")
    except OSError as error:
        raise StackError(f"Cannot keep data in {data}: {error.strerror}. Choose another folder with --data.") from error
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StackError(f"Another `threadkeep dev` is using {data}. Stop it, or choose another --data.") from None
        yield


def _own_settings(given: dict[str, str]) -> dict[str, str]:
    """The user's environment, without anything that leads to a real AWS account."""
    settings = {
        name: value
        for name, value in given.items()
        if value and not name.startswith("AWS_") and name != "THREADKEEP_SECRETS_PATH"
    }
    settings.setdefault("THREADKEEP_EMBEDDING_MODEL", "local")
    no_proxy = ",".join(filter(None, [settings.get("no_proxy") or settings.get("NO_PROXY"), HOST]))
    return settings | {
        "BOTO_CONFIG": os.devnull,
        "NO_PROXY": no_proxy,
        "no_proxy": no_proxy,
        "POWERTOOLS_SERVICE_NAME": "threadkeep",
        "POWERTOOLS_METRICS_DISABLED": "true",
    }


def _start_embedder(running: ExitStack, settings: dict[str, str]) -> Future[Any] | None:
    if settings["THREADKEEP_EMBEDDING_MODEL"] not in LOCAL_MODELS or "THREADKEEP_EMBEDDING_URL" in settings:
        return None
    embedder = LocalEmbedder(settings["THREADKEEP_EMBEDDING_MODEL"])
    settings["THREADKEEP_EMBEDDING_URL"] = f"{running.enter_context(LoopbackServer(embedder)).url}/v1"
    settings["THREADKEEP_EMBEDDING_KEY"] = embedder.key
    return embedder.start_loading()


def _start_stores(running: ExitStack, settings: dict[str, str], data: Path, progress: Report) -> None:
    if {"THREADKEEP_DATABASE_URL", "THREADKEEP_REDIS_URL"} <= settings.keys():
        return
    programs = install_servers(progress)
    if "THREADKEEP_DATABASE_URL" not in settings:
        progress("Starting Postgres")
        settings["THREADKEEP_DATABASE_URL"] = running.enter_context(run_postgres(programs, data / "postgres"))
    if "THREADKEEP_REDIS_URL" not in settings:
        progress("Starting Redis")
        upstash = UpstashFront(running.enter_context(run_redis(programs, data / "redis")))
        settings["THREADKEEP_REDIS_URL"] = running.enter_context(LoopbackServer(upstash)).url
        settings["THREADKEEP_REDIS_TOKEN"] = upstash.token
