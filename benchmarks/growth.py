"""Measures how recall's statement and its storage grow. Takes some minutes and 3 GB of disk.

    uv run python benchmarks/growth.py [--table 1000000] [--large 100000]

The texts and their 512-d vectors are synthetic, since a million real ones would take hours to embed.
"""

import argparse
import json
import time
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from math import ceil
from statistics import mean, median
from typing import Any
from zlib import crc32
from zoneinfo import ZoneInfo

import numpy as np
from scratch_store import scratch_services, search, store, vector_of

from threadkeep.api.fields import Json
from threadkeep.api.ids import new_id
from threadkeep.domain.conversation import now
from threadkeep.search.found import Found
from threadkeep.search.query import Query, parse_query
from threadkeep.search.ranking import rank
from threadkeep.services import Services
from threadkeep.store.postgres import Connection
from threadkeep.store.recall import Wanted
from threadkeep_local.embedder import LocalEmbedder

SMALL = 700
QUERIES = 60
VOCABULARY = 30_000
TOPICS = 500


@cache
def word_vector(word: str) -> Any:
    return np.random.default_rng(crc32(word.encode())).standard_normal(512, dtype=np.float32)


class BagOfWords(LocalEmbedder):
    """Texts are near if they share words or a topic, which a word's first three letters stand for."""

    def embed(self, texts: list[str]) -> list[Any]:
        sums = (sum(word_vector(word) + 0.6 * word_vector(word[:3]) for word in text.split()) for text in texts)
        return [vector / np.linalg.norm(vector) for vector in sums]


class Talk:
    """Messages of about 130 characters: half from a topic that lasts ten messages, half from a Zipf vocabulary."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(1)
        letters = list("bcdfghjklmnpqrtvwxz")
        self._words = ["".join(word) for word in self._random.choice(letters, (VOCABULARY, 6))]
        # Flattened at the top, where a real language has its stop words.
        self._frequency = np.cumsum(1 / np.arange(20, VOCABULARY + 20))

    def text(self, topic: int, length: int) -> str:
        common = np.searchsorted(self._frequency, self._random.random(length // 2) * self._frequency[-1])
        own = self._random.geometric(0.03, length // 2)
        return " ".join([self._words[n] for n in common] + [self._words[topic][:3] + self._words[n][3:] for n in own])

    def messages(self, count: int, per_thread: int) -> Iterator[Json]:
        start, topic = now() - timedelta(hours=count), 0
        for n in range(count):
            if n % 10 == 0:
                topic = int(self._random.integers(TOPICS))
            yield {
                "id": new_id(),
                "thread": f"thread {n // per_thread}",
                "role": "assistant" if n % 2 else "user",
                "content": self.text(topic, 14) + " and so it is with all of them too",
                "created_at": start + timedelta(hours=n),
            }

    def queries(self, services: Services) -> list[tuple[Query, str | None]]:
        texts = [self.text(int(topic), 6) for topic in self._random.integers(TOPICS, size=QUERIES)]
        queries = [parse_query(text, ZoneInfo("UTC"), now(), services.embedding) for text in texts]
        return [(query, vector_of(services, query)) for query in queries]


def timed(
    services: Services, scope: str, query: Query, vector: str | None, *, exact: bool = False
) -> tuple[float, set[str]]:
    """The statement's milliseconds, and the top 50 after ranking."""
    started = time.perf_counter()
    answer = search(services, scope, Wanted(query, vector, exact=exact))
    took = (time.perf_counter() - started) * 1000
    return took, {scored.candidate.id for scored in rank(Found(query, answer))[:50]}


def bytes_per_message(services: Services, sql: Connection, talk: Talk) -> tuple[float, float]:
    """Twelve scopes take turns at storing two messages, as live conversations do. Before and after extraction."""
    size = """select sum(pg_total_relation_size(oid)) from pg_class
              where relnamespace = 'threadkeep'::regnamespace and relkind = 'r'"""
    before = sql.execute(size).fetchall()[0][0]
    scopes = [list(talk.messages(SMALL, 50)) for _ in range(12)]
    for start in range(0, SMALL, 2):
        for n, messages in enumerate(scopes):
            store(services, f"small {n}", messages[start : start + 2])
    sql.execute("vacuum analyze")
    waiting = sql.execute(size).fetchall()[0][0]
    sql.execute("truncate backlog")
    extracted = sql.execute(size).fetchall()[0][0]
    return float(waiting - before) / (len(scopes) * SMALL), float(extracted - before) / (len(scopes) * SMALL)


def copy_first_scope(sql: Connection, times: int) -> None:
    """Fills the table with other people's scopes."""
    statement = """
        with added as (insert into scopes (passage_count) select %s from generate_series(1, %s) returning id),
        said as (
            insert into messages (scope_id, seq, thread_id, place, created_at, learn, id, role, content)
            select added.id, seq, -added.id, place, created_at, learn, m.id, role, content
            from added, messages m where scope_id = 1)
        insert into passages (spot, scope_id, seq, said_at, start, length, traits, model, indexed, terms, embedding)
        select (added.id << 44) + seq, added.id, seq, said_at, start, length, traits, model, indexed, terms, embedding
        from added, passages where scope_id = 1"""
    sql.execute(statement, [SMALL, times])


def fill(services: Services, sql: Connection, talk: Talk, small: list[Json], table: int, large: int) -> None:
    """The small scope's rows end up spread over the table. The vector index is built last, which is quicker."""
    index = sql.execute("select pg_get_indexdef('passages_by_vector'::regclass)").fetchall()[0][0]
    outlier_check = sql.execute("select pg_get_functiondef('stands_alone'::regproc)").fetchall()[0][0]
    sql.execute("drop index passages_by_vector")
    # The check needs that index, and these texts have no outliers.
    sql.execute("create or replace function stands_alone(p_model smallint, p_vector halfvec) returns bool return false")
    store(services, "template", talk.messages(SMALL, 50))
    for start in range(0, SMALL, 10):
        store(services, "small", small[start : start + 10])
        copy_first_scope(sql, ceil((table - large) / SMALL / (SMALL / 10)))
    store(services, "large", talk.messages(large, 500))
    sql.execute("set maintenance_work_mem = '1GB'; set max_parallel_maintenance_workers = 0")
    sql.execute(index)
    sql.execute(outlier_check)
    sql.execute("vacuum analyze")


def measure(table: int, large: int) -> Json:
    talk = Talk()
    small = list(talk.messages(SMALL, 50))
    with scratch_services(BagOfWords()) as (few, few_sql), scratch_services(BagOfWords()) as (many, many_sql):
        storage = bytes_per_message(few, few_sql, talk)
        store(few, "small", small)
        fill(many, many_sql, talk, small, table, large)
        rounds = [
            (
                timed(few, "small", *asked),
                timed(many, "small", *asked),
                timed(many, "large", *asked, exact=True),
                timed(many, "large", *asked),
            )
            for asked in talk.queries(many) * 4
        ][QUERIES:]  # The first round warms the caches.
        passages = many_sql.execute("select count(*) from passages").fetchall()[0][0]
    alone, crowded, exact, indexed = (median(took for took, _ in column) for column in zip(*rounds, strict=True))
    kept = [mean(len(r[n][1] & r[n + 1][1]) / len(r[n][1]) for r in rounds) for n in (0, 2)]
    return {
        "bytes_per_message_awaiting_extraction": storage[0],
        "bytes_per_message": storage[1],
        "passages_in_table": passages,
        "small_scope_alone_ms": alone,
        "small_scope_in_full_table_ms": crowded,
        "small_scope_slowdown": crowded / alone,
        "small_scope_top_50_kept": kept[0],
        "large_scope_exact_ms": exact,
        "large_scope_indexed_ms": indexed,
        "large_scope_speedup": exact / indexed,
        "large_scope_top_50_kept": kept[1],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=int, default=1_000_000, help="passages in the table")
    parser.add_argument("--large", type=int, default=100_000, help="passages in the large scope")
    figures = measure(**vars(parser.parse_args()))
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2))
