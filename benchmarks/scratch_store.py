"""A throwaway Postgres and the local embedder, with the layer's own code to fill and search them."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from threadkeep.api.fields import DEFAULT_TENANT, Json
from threadkeep.domain.conversation import Scope, now
from threadkeep.domain.turns import Turn, TurnMessage
from threadkeep.runtime.deadline import Deadline
from threadkeep.search.candidates import SearchAnswer
from threadkeep.search.query import Query
from threadkeep.services import Services
from threadkeep.store.migrate import migrate
from threadkeep.store.postgres import Connection, Database, connect
from threadkeep.store.recall import Wanted
from threadkeep.store.store import Store
from threadkeep.usecases.learning.embed import embed_batch
from threadkeep_local.binaries import install_servers
from threadkeep_local.embedder import LocalEmbedder
from threadkeep_local.loopback import LoopbackServer
from threadkeep_local.postgres import run_postgres

PATIENCE = 600


@contextmanager
def scratch_services(embedder: LocalEmbedder) -> Iterator[tuple[Services, Connection]]:
    embedder.start_loading().result()
    with (
        tempfile.TemporaryDirectory() as folder,
        run_postgres(install_servers(), Path(folder) / "postgres", durable=False) as url,
        LoopbackServer(embedder) as server,
    ):
        for name in [name for name in os.environ if name.startswith("THREADKEEP_") and not name.endswith("_DIR")]:
            del os.environ[name]
        os.environ.update(
            THREADKEEP_EMBEDDING_MODEL="local",
            THREADKEEP_EMBEDDING_URL=f"{server.url}/v1",
            THREADKEEP_EMBEDDING_KEY=embedder.key,
        )
        services = Services()
        services.store = Store(Database(lambda: url))
        assert services.embedder  # Built now, while the settings are this store's.
        migrate(url, services.embedding_label)
        with connect(url) as connection:
            connection.execute("set search_path = threadkeep, public")
            yield services, connection
        services.close()


def store(services: Services, scope: str, messages: Iterable[Json]) -> None:
    """Stores and embeds messages, each with `id`, `thread`, `role`, `author`, `content` and `created_at`."""
    for thread, group in groupby(messages, key=lambda message: message["thread"]):
        rows = [TurnMessage(**{key: value for key, value in m.items() if key != "thread"}) for m in group]
        turn = Turn(thread=thread, messages=rows, accepted_at=now())
        scope_id = services.store.turns.append_turn(Scope(DEFAULT_TENANT, scope), turn, seconds=PATIENCE).work.scope_id
        while embed_batch(services, scope_id, Deadline(PATIENCE)):
            pass


def vector_of(services: Services, query: Query) -> str | None:
    text = query.text_to_embed
    return services.embedder.embed([text], PATIENCE).result()[0] if text and services.embedder else None


def search(services: Services, scope: str, wanted: Wanted) -> SearchAnswer:
    """The one statement of a recall."""
    return services.store.recall.recall(Scope(DEFAULT_TENANT, scope), wanted, seconds=PATIENCE).search
