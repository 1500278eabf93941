"""Sends many clients through `threadkeep dev` and pgbouncer, and counts what is refused, lost or repeated."""

import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import psycopg

from tests.fakes.model import ScriptedModel
from tests.faults.pooler import POOL_SIZE, run_pgbouncer
from tests.faults.rig import learn_what_is_kept
from tests.harness.dev import Dev, eventually
from tests.harness.talk import ok

CROWDED = "crowded"
SETTLE_SECONDS = 1800
_SESSION_STATE = """
    select pg_backend_pid(),
           (select count(*) from pg_prepared_statements) + (select count(*) from pg_cursors where name <> '')
           + (select count(*) from pg_listening_channels())
           + (select count(*) from pg_class where relnamespace = pg_my_temp_schema())
           + (select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid())
           + (select count(*) from pg_settings
              where source = 'session' and name not in ('application_name', 'client_encoding'))
"""  # The pooler itself sets those two for each client.


@dataclass(frozen=True)
class Sent:
    client: int
    scope: str
    word: str
    status: int
    seconds: float
    degraded: bool


def converse(dev, client, turns):
    """Every fourth turn goes to the one thread that all clients share, and every fifth is a reply."""
    sent = []
    for number in range(turns):
        scope, word = CROWDED if number % 4 == 0 else f"user:{client}", f"c{client}n{number}"
        started = time.monotonic()
        if number % 5 == 1:
            answer = dev.post("/v1/reply", scope=scope, id=word, message=f"I keep {word}")
        else:
            asked = {"role": "user", "id": word, "content": f"I keep {word}"}
            answer = dev.post("/v1/turns", scope=scope, messages=[asked, {"role": "assistant", "content": "Good"}])
        degraded = answer.status == 200 and bool(answer.json["degraded"])
        sent.append(Sent(client, scope, word, answer.status, time.monotonic() - started, degraded))
    return sent


def listed(dev, what, scope):
    """Oldest first."""
    rows, cursor = [], None
    while True:
        page = ok(dev.get(f"/v1/{what}", scope=scope, limit=500, cursor=cursor))
        rows += page[what]
        if (cursor := page["cursor"]) is None:
            return rows[::-1]


def wait_until_learned(dev, scopes, messages):
    def is_done():
        for scope in scopes:
            if ok(dev.get("/v1/status", scope=scope))["unextracted"]:
                ok(dev.post("/v1/flush", scope=scope), 202)
        time.sleep(1)
        counts = ok(dev.get("/v1/status"))
        return counts["messages"] >= messages and counts["unextracted"] == counts["unembedded"] == 0

    eventually(is_done, SETTLE_SECONDS)


def count_faults(dev, sent):
    faults = Counter(errors=sum(turn.status != 200 for turn in sent))
    for scope in {turn.scope for turn in sent}:
        acknowledged = [turn for turn in sent if turn.scope == scope and turn.status == 200]
        messages = listed(dev, "messages", scope)
        stored = [message["id"] for message in messages if message["role"] == "user"]
        learned = [source for memory in listed(dev, "memories", scope) for source in memory["sources"]]
        expected = Counter(turn.word for turn in acknowledged)
        faults["lost"] += (expected - Counter(stored)).total()
        faults["duplicated"] += (Counter(stored) - expected).total()
        faults["not_learned_once"] += (expected - Counter(learned)).total() + (Counter(learned) - expected).total()
        faults["split_turns"] += sum((n % 2 == 0) != (m["role"] == "user") for n, m in enumerate(messages))
        faults["clients_out_of_order"] += sum(
            [word for word in stored if word.startswith(f"c{client}n")]
            != [turn.word for turn in acknowledged if turn.client == client]
            for client in {turn.client for turn in acknowledged}
        )
    return faults


def count_session_state(pooled_url):
    """Holds every connection of the pool at once, and so sees each of its sessions."""
    with ExitStack() as held:
        connections = [held.enter_context(psycopg.connect(pooled_url)) for _ in range(POOL_SIZE)]
        state = dict(connection.execute(_SESSION_STATE).fetchone() for connection in connections)
    assert len(state) == POOL_SIZE
    return sum(state.values())


def run_load(database_url, folder, clients, turns):
    settings = {"THREADKEEP_RATE_LIMIT": "1000000", "THREADKEEP_EMBEDDING_MODEL": "local"}
    with run_pgbouncer(database_url) as pooled_url, ScriptedModel(embedder=None) as model:
        model.extract.always(learn_what_is_kept)
        with Dev(folder, model, environment=settings | {"THREADKEEP_DATABASE_URL": pooled_url}) as dev:
            shares = [len(range(client, turns, clients)) for client in range(clients)]
            started = time.monotonic()
            with ThreadPoolExecutor(clients) as threads:
                sent = [turn for own in threads.map(converse, [dev] * clients, range(clients), shares) for turn in own]
            seconds = time.monotonic() - started
            wait_until_learned(dev, {turn.scope for turn in sent}, 2 * sum(turn.status == 200 for turn in sent))
            faults = count_faults(dev, sent)
        faults["session_state"] = count_session_state(pooled_url)
    with psycopg.connect(database_url) as direct:
        deadlocks = "select deadlocks from pg_stat_database where datname = current_database()"
        (faults["deadlocks"],) = direct.execute(deadlocks).fetchone()
    percentiles = statistics.quantiles([turn.seconds * 1000 for turn in sent], n=100)
    return {
        "clients": clients,
        "turns": len(sent),
        "turns_per_second": round(len(sent) / seconds),
        "p50_ms": round(percentiles[49]),
        "p95_ms": round(percentiles[94]),
        "degraded": sum(turn.degraded for turn in sent),
        "faults": dict(faults),
    }
