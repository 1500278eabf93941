"""The ways in which an owner might set mem0 up on pgvector."""

import importlib.util
from typing import NamedTuple

import psycopg

# The second is used only with spaCy, and is searched by user id like the first.
_TABLES = ("mem0", "mem0_entities")


class Setup(NamedTuple):
    indexed: bool = False  # An index on the user id in place of HNSW, so that a search is exact.
    tuned: bool = False  # Vectors stay in their rows, and a search sends no BEGIN and COMMIT.
    spacy: bool = False


TUNED = "mem0 tuned"
SETUPS = {"mem0 as shipped": Setup(), "mem0 indexed": Setup(indexed=True), TUNED: Setup(indexed=True, tuned=True)}
if importlib.util.find_spec("en_core_web_sm"):
    SETUPS["mem0 with spaCy"] = SETUPS[TUNED]._replace(spacy=True)


def set_up(url: str, setup: Setup) -> None:
    """Gives a loaded database, which has neither index yet, the set-up's own."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("set maintenance_work_mem = '256MB'")
        connection.execute("set max_parallel_maintenance_workers = 0")  # A container has little shared memory.
        for table in _TABLES:
            if setup.tuned:  # Past 2 KB, Postgres would move each vector to a side table, and look it up there.
                connection.execute(f"alter table {table} set (toast_tuple_target = 8160)")
                connection.execute(f"update {table} set vector = vector::real[]::vector, payload = payload || '{{}}'")
                connection.execute(f"vacuum full {table}")
            if setup.indexed:
                connection.execute(f"create index on {table} ((payload->>'user_id'))")
            else:  # mem0's own statement. After the load, it takes a fraction of the time.
                connection.execute(f"create index on {table} using hnsw (vector vector_cosine_ops)")
