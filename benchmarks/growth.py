"""Shows how each job's cost grows with a scope, through the real handlers. Takes about ten minutes and 2 GB of disk.

    uv run python benchmarks/growth.py [--sizes 1000 10000 100000] [--cpu]

Each run gets a new database, whose statistics nobody gathers until the history is in. The texts are made up and the
models instant. Sizes up to 10,000 take turns for five runs, and the medians count. Exits with 1 if a bulk job's cost
for each message grows by more than a fifth with ten times the size, if an answer is degraded, or if a function outlasts
its time limit.
"""

import argparse
import gc
import json
import math
import os
import statistics
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.rig.chat_text import ChatText
from benchmarks.rig.instant_models import InstantModels, statements, vector_json
from benchmarks.rig.stage import Stage, postgres_clock
from tests.harness.service import Service, deliver_all
from tests.harness.talk import ok
from threadkeep import wiring
from threadkeep.api.fields import DEFAULT_TENANT, MAX_BATCH
from threadkeep.domain.conversation import Scope, now
from threadkeep.search.found import Found
from threadkeep.search.query import parse_query
from threadkeep.search.ranking import rank
from threadkeep.store.recall import Wanted
from threadkeep_local.runtime import invoke_here

SCOPE, SHARED = "user:main", "channel:main"
AUTHORS = 200
RUNS = 9  # Of each short call.
ROUNDS = 5  # A bulk job of one second varies by a third from run to run.
LARGEST_REPEATED = 10_000
IMPORT, EXTRACT = "Import and embed", "Extract"
MOST_GROWTH = 12  # Of those two, for ten times the messages.
REQUEST_SECONDS, JOB_SECONDS = 29, 120  # The functions' time limits.
QUESTIONS = {
    "a lookup": "What did I say about {}?",
    "a month": "What happened with {} in January 2025?",
    "a count": "How many times did I mention {}?",
    "a history": "How has my {} changed over time?",
}


class LearningModels(InstantModels):
    """Of six messages of a user, one gives a fact and three give an event. Every fifth fact replaces another.

    Asked what to forget, it picks the first line, so that the search goes on from there.
    """

    def _answer(self, asked: dict) -> str:
        prompt = asked["messages"][-1]["content"]
        if prompt.startswith("To forget"):
            return json.dumps({"numbers": [] if "Already found" in prompt else [1]})
        facts = []
        for said in statements(prompt):
            lot = zlib.crc32(said.encode()) % 30
            if lot < 20:
                kind, replaces = "fact" if lot < 5 else "event", [1] if lot == 0 and "[1]" in prompt else []
                facts.append({"text": f"User: {said}", "quote": said, "kind": kind, "replaces": replaces})
        return json.dumps({"facts": facts})


class Run:
    """One size: a personal scope and a shared one, each with so many messages. `figures` fills as it goes."""

    def __init__(self, service: Service, size: int, cpu: bool) -> None:
        self.service, self.size, self.cpu = service, size, cpu
        self.text = ChatText(size)
        self.figures: dict[str, float] = {}
        self.degraded = 0
        self.slowest_request = self.slowest_job = 0.0

    def measure(self) -> dict[str, float]:
        self._fill(self._history("warming up", 100))
        self._extract("warming up")
        history = self._history(SCOPE, self.size)
        with self._timed(IMPORT, with_postgres=True):
            self._fill(history)
        with self._timed(EXTRACT, with_postgres=True):
            self._extract(SCOPE)
        self.service.sql("vacuum analyze")
        self._count_what_is_stored()
        self._recall()
        self._median("Store a turn", lambda: self._post("/v1/turns", scope=SCOPE, messages=self.text.turn()))
        self._forget(SCOPE, "")
        self._fill_shared()
        self._forget(SHARED, f", among {AUTHORS} authors")
        self._export_and_erase()
        self.figures |= {"Slowest request": 1000 * self.slowest_request, "Slowest job": 1000 * self.slowest_job}
        return self.figures

    def _history(self, scope: str, size: int) -> list[dict]:
        return [
            message | {"type": "message", "scope": scope, "id": f"{number}.{n}", "thread": str(number)}
            for number, thread in enumerate(self.text.threads(size))
            for n, message in enumerate(thread)
        ]

    def _fill(self, records: list[dict]) -> None:
        for first in range(0, len(records), MAX_BATCH):
            self._post("/v1/import", version=1, records=records[first : first + MAX_BATCH])
        self._work()

    def _extract(self, scope: str) -> None:
        self._post("/v1/flush", scope=scope, imported=True)
        self._work()
        status = self._get("/v1/status", scope=scope)
        if status["unextracted"] or status["unembedded"]:
            raise RuntimeError(f"the worker did not finish: {status}")

    def _fill_shared(self) -> None:
        history = [m | {"author": f"Member {n % AUTHORS}"} for n, m in enumerate(self._history(SHARED, self.size))]
        self._fill([{"type": "scope", "scope": SHARED, "shared": True, "created_at": now().isoformat()}, *history])
        for message in history[:: self.size // (2 * RUNS)]:
            self._post("/v1/memories", scope=SHARED, text=message["content"], author=message["author"])
        self._work()
        self.service.sql("vacuum analyze messages")

    def _count_what_is_stored(self) -> None:
        [row] = self.service.sql("""
            select (select count(*) from memories where type = 'fact') as facts,
                   (select count(*) from memories where type = 'event') as events,
                   sum(pg_total_relation_size(oid))::bigint as bytes
            from pg_class where relnamespace = 'threadkeep'::regnamespace and relkind = 'r'""")
        self.figures |= {"Facts": row["facts"], "Events": row["events"], "Stored, KB": row["bytes"] / 1000}

    def _recall(self) -> None:
        def ask(scope: str, question: str) -> None:
            self._post("/v1/recall", scope=scope, query=question.format(self.text.subject()))

        for kind, question in QUESTIONS.items():
            self._median(f"Recall {kind}", lambda question=question: ask(SCOPE, question))
        self._median("Recall in a scope of 100 beside it", lambda: ask("warming up", QUESTIONS["a lookup"]))
        kept = statistics.mean(self._share_kept(self.text.question()) for _ in range(RUNS))
        self.figures["Of a full comparison's top 50, % kept"] = 100 * kept

    def _share_kept(self, question: str) -> float:
        services = wiring.services()
        query = parse_query(question, ZoneInfo("UTC"), now(), services.embedding)

        def best(*, exact: bool) -> set[str]:
            wanted = Wanted(query, vector_json(query.text_to_embed), exact=exact)
            found = services.store.recall.recall(Scope(DEFAULT_TENANT, SCOPE), wanted, seconds=60).search
            return {scored.candidate.id for scored in rank(Found(query, found))[:50]}

        full = best(exact=True)
        return len(full & best(exact=False)) / len(full)

    def _forget(self, scope: str, where: str) -> None:
        self._median(
            f"Find what to forget{where}", lambda: self._post("/v1/forget", scope=scope, query=self.text.subject())
        )
        memories = self._get("/v1/memories", scope=scope, limit=RUNS + 1)["memories"]
        self._median(f"Forget a memory{where}", lambda: self._call("DELETE", f"/v1/memories/{memories.pop()['id']}"))

    def _export_and_erase(self) -> None:
        with self._timed("Export"):
            pages = [self._get("/v1/export", scope=SCOPE)]
            while cursor := pages[-1]["cursor"]:
                pages.append(self._get("/v1/export", scope=SCOPE, cursor=cursor))
        self.service.queues.reset()
        with self._timed("Erase"):
            self._post("/v1/erase", scope=SCOPE)
            self._work()
        with self._timed("Import the export"):
            for page in pages:
                self._post("/v1/import", **page, restore=True)

    def _post(self, path: str, **body: object) -> dict:
        return self._call("POST", path, json=body)

    def _get(self, path: str, **query: object) -> dict:
        return self._call("GET", path, query=query)

    def _call(self, method: str, path: str, **given: dict) -> dict:
        started = time.perf_counter()
        answer = self.service.request(method, path, **given)
        self.slowest_request = max(self.slowest_request, time.perf_counter() - started)
        if answer.status >= 300:
            raise RuntimeError(f"{path} answered {answer.status}: {answer.text[:300]}")
        self.degraded += '"degraded":["' in answer.text
        return ok(answer, answer.status)

    def _work(self) -> None:
        def invoke(*arguments: object) -> object:
            started = time.perf_counter()
            result = invoke_here(*arguments)
            self.slowest_job = max(self.slowest_job, time.perf_counter() - started)
            vector_json.cache_clear()  # Or it would grow to a gigabyte.
            return result

        deliver_all(self.service.queues, invoke)

    @contextmanager
    def _timed(self, label: str, *, with_postgres: bool = False) -> Iterator[None]:
        gc.freeze()  # Or the handlers would pay to search this process's test data for garbage.
        postgres = postgres_clock(self.service)
        clock = (lambda: time.process_time() + postgres()) if self.cpu else time.perf_counter
        before, started = postgres(), clock()
        yield
        self.figures[label] = 1000 * (clock() - started)
        if with_postgres:
            self.figures[f"{label}: Postgres's CPU"] = 1000 * (postgres() - before)

    def _median(self, label: str, call: Callable[[], object]) -> None:
        times = []
        for _ in range(RUNS + 1):
            with self._timed(label):
                call()
            times.append(self.figures[label])
        self.figures[label] = statistics.median(times[1:])  # The first warms up.


def medians_by_size(runs: list[Run]) -> dict[int, dict[str, float]]:
    return {
        size: {
            label: statistics.median(run.figures[label] for run in runs if run.size == size)
            for label in runs[0].figures
        }
        for size in sorted({run.size for run in runs})
    }


def problems_of(runs: list[Run], medians: dict[int, dict[str, float]]) -> Iterator[str]:
    for run in runs:
        if run.degraded:
            yield f"{run.degraded} answers were degraded at {run.size:,} messages."
        if run.slowest_request > REQUEST_SECONDS or run.slowest_job > JOB_SECONDS:
            yield f"A function outlasted its time limit at {run.size:,} messages."
    for small, large in pairwise(medians):
        for job in IMPORT, EXTRACT:
            if medians[large][job] > medians[small][job] * MOST_GROWTH ** math.log10(large / small):
                yield f"{job} grew faster than the history, from {small:,} to {large:,} messages."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 10_000, 100_000], help="messages in a scope")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    options = parser.parse_args()
    runs, sizes = [], sorted(options.sizes)
    repeated = [size for size in sizes if size <= LARGEST_REPEATED]
    with Stage() as stage, Path(os.devnull).open("w") as logs, redirect_stdout(logs):
        stage.start(LearningModels())
        for size in repeated * (ROUNDS - 1) + sizes:
            with stage.service() as service:
                runs.append(Run(service, size, options.cpu))
                print(f"{size:,} messages:", {k: round(v) for k, v in runs[-1].measure().items()}, file=sys.stderr)
    medians = medians_by_size(runs)
    print("| Milliseconds, unless named |", *(f"{size:,} |" for size in medians), "Growth |")
    print("|---|" + "--:|" * (len(medians) + 1))
    for label in runs[0].figures:
        row = [figures[label] for figures in medians.values()]
        growth = ", ".join(f"{large / small:.1f}" for small, large in pairwise(row))
        print(f"| {label} |", *(f"{figure:,.{int(figure < 10)}f} |" for figure in row), f"{growth} |")
    if problems := list(problems_of(runs, medians)):
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
