"""Threadkeep beside mem0 in one run: the same Postgres, the same texts, the same instant models.

    uv run --group bench python benchmarks/compare.py [--json] [--chart FILE] [--dimensions N] [--only STEP ...]

mem0 runs in each set-up of rig/mem0_setups.py. For each measure, the best of those that return all their results
counts. The contest is held at 384 and at 512 dimensions, and the lower ratio counts.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.rig import mem0_side
from benchmarks.rig.apart import Apart
from benchmarks.rig.chat_text import ChatText
from benchmarks.rig.instant_models import InstantModels, vector_json
from benchmarks.rig.mem0_setups import SETUPS, TUNED, Setup, set_up
from benchmarks.rig.scores import OURS, Pair, Scores, least_favourable
from benchmarks.rig.threadkeep_side import ThreadkeepSide


class Size(NamedTuple):
    messages: int
    queries: int
    turns: int
    cold_starts: int


FULL = Size(messages=30_000, queries=600, turns=300, cold_starts=9)
SMALL = Size(messages=1_400, queries=60, turns=20, cold_starts=1)
DIMENSIONS = (384, 512)  # Postgres plans mem0's search differently for each.
STEPS = ("recall", "distant_recall", "cold_start", "append", "extraction")
SCOPE = "user:0"
SCOPE_MESSAGES = 700
ROUND = 20  # Calls made by one side before the next has its go, so that the machine's moods touch all alike.
ADDED_ROUND_TRIP = 0.002
KEY = "benchmark-key-0123456789abcdef0123"
MODEL = "text-embedding-3-small"
LABELS = {
    "recall_p50": "recall, median (ms)",
    "recall_p95": "recall, 95th percentile (ms)",
    "recall_rtt_p50": "recall, database 2 ms away (ms)",
    "append_p50": "store a turn, median (ms)",
    "cold_start": "cold start to first recall (ms)",
    "extraction_bytes": "extraction prompt a turn (bytes)",
}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Contest(ExitStack):
    def start(self, dimensions: int, size: Size) -> None:
        # Imported here, because each contestant's process imports this file too.
        from tests.harness.servers import Servers
        from threadkeep_local.loopback import LoopbackServer

        self.dimensions, self.size, self.scores = dimensions, size, Scores()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="threadkeep-compare-")))
        self.servers = self.enter_context(Servers())
        self.servers.start(self.folder, durable=True)
        self.models = InstantModels()
        self.model_url = self.enter_context(LoopbackServer(self.models)).url + "/v1"
        self.urls = {OURS: self.enter_context(self.servers.database())}
        self.sides = {OURS: self._side(OURS, self.urls[OURS])}
        self.sides[OURS].call("invoke", "migrate", {})

    def _side(self, name: str, url: str, *, chat_model: bool = False) -> Apart:
        if name != OURS:
            return self.enter_context(Apart(mem0_side.Mem0Side, *self._mem0_arguments(SETUPS[name], url)))
        environment = self.servers.environment() | self._variables() | {"THREADKEEP_DATABASE_URL": url}
        # Without a chat model nothing is extracted, so both systems search the same messages.
        chat = {"OPENAI_BASE_URL": self.model_url if chat_model else "", "OPENAI_API_KEY": ""}
        return self.enter_context(Apart(ThreadkeepSide, environment | chat | {"THREADKEEP_API_KEY": KEY}))

    def _variables(self) -> dict[str, str]:
        return {
            "THREADKEEP_EMBEDDING_MODEL": MODEL,
            "THREADKEEP_EMBEDDING_URL": self.model_url,
            "THREADKEEP_EMBEDDING_DIMENSIONS": str(self.dimensions),
            "POWERTOOLS_LOG_LEVEL": "WARNING",
        }

    def _mem0_arguments(self, setup: Setup, url: str) -> list[Any]:
        return [url, self.model_url, self.dimensions, str(self.folder / "mem0"), setup.spacy, setup.tuned]

    def _work(self, side: Apart) -> None:
        from tests.harness.service import deliver_all

        deliver_all(self.servers.queues, lambda function, event: side.call("invoke", function.name, event))

    def load(self) -> None:
        import psycopg

        scopes = {
            f"user:{number}": ChatText(number).threads(min(SCOPE_MESSAGES, self.size.messages - first))
            for number, first in enumerate(range(0, self.size.messages, SCOPE_MESSAGES))
        }
        with ThreadPoolExecutor(1) as meanwhile:
            mem0_urls = meanwhile.submit(self._load_mem0, scopes)
            for scope, threads in scopes.items():
                self.sides[OURS].call("load", scope, threads)
                self._work(self.sides[OURS])
        self.urls |= mem0_urls.result()
        self.sides |= {name: self._side(name, self.urls[name]) for name in SETUPS}
        for url in self.urls.values():
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("vacuum analyze")
                connection.execute("checkpoint")
        # Whichever steps follow, this shows which set-ups return all their results.
        self._race(self.sides, "recall", self._questions(-6, ROUND), ROUND)

    def _load_mem0(self, scopes: dict[str, Any]) -> dict[str, str]:
        """Loads the messages once, and returns the URL of each set-up's copy. spaCy changes what is stored."""
        loaded, urls = {}, {}
        for spacy in {setup.spacy for setup in SETUPS.values()}:
            url = self.enter_context(self.servers.database())
            with Apart(mem0_side.Mem0Side, *self._mem0_arguments(Setup(spacy=spacy), url)) as loader:
                loader.call("create_tables")
                for scope, threads in scopes.items():
                    loader.call("load", scope, threads)
            loaded[spacy] = url.rpartition("/")[2]
        for name, setup in SETUPS.items():
            urls[name] = self.enter_context(self.servers.database(template=loaded[setup.spacy]))
            set_up(urls[name], setup)
        return urls

    def _race(self, sides: dict[str, Apart], method: str, inputs: list[Any], at_once: int) -> dict[str, list[float]]:
        """Milliseconds for each call. The first ROUND calls warm up and are not counted."""
        times, results = defaultdict(list), defaultdict(list)
        for first in range(0, len(inputs), at_once):
            for name, side in sides.items():
                timed = side.time(method, [(SCOPE, given) for given in inputs[first : first + at_once]])
                times[name] += [seconds * 1000 for seconds, _ in timed if first >= ROUND]
                results[name] += [result for _, result in timed]
            self._work(self.sides[OURS])
        for name, counts in results.items():
            say(f"  {name}: {statistics.mean(counts):.1f} results a call")
            if method == "recall" and name != OURS:
                self.scores.results[name] += sum(counts)
            if not any(counts) and name in (OURS, TUNED):
                raise RuntimeError(f"{name} did no work, so its time means nothing")
        return times

    def _questions(self, seed: int, count: int) -> list[str]:
        text = ChatText(seed)
        questions = [text.question() for _ in range(count)]
        for question in questions:
            vector_json(question, self.dimensions)  # Or the side that asks first would pay for it.
        return questions

    def recall(self) -> None:
        for name, times in self._race(
            self.sides, "recall", self._questions(-1, self.size.queries + ROUND), ROUND
        ).items():
            self.scores.figures["recall_p50"][name] = statistics.median(times)
            self.scores.figures["recall_p95"][name] = statistics.quantiles(times, n=20)[-1]

    def distant_recall(self) -> None:
        from tests.faults.proxy import Proxy

        sides = {}
        for name, url in self.urls.items():
            proxy = self.enter_context(Proxy(url))
            proxy.delay = ADDED_ROUND_TRIP
            sides[name] = self._side(name, proxy.url)
        for name, times in self._race(sides, "recall", self._questions(-2, self.size.queries // 2), ROUND).items():
            self.scores.figures["recall_rtt_p50"][name] = statistics.median(times)

    def cold_start(self) -> None:
        """mem0's is all but a few milliseconds of imports, so only its fastest set-up is started."""
        from tests.harness.artifact import Artifact
        from tests.harness.deployment import DeployedStack

        artifact = Artifact(self.folder / "project")
        secrets = {
            "THREADKEEP_API_KEY": KEY,
            "THREADKEEP_DATABASE_URL": self.urls[OURS],
            "THREADKEEP_REDIS_URL": self.servers.upstash_url,
            "THREADKEEP_REDIS_TOKEN": self.servers.upstash_token,
            "OPENAI_API_KEY": "none",
        }
        # Like our artifact, mem0 starts with bytecode: its first start writes it, and is not counted.
        compiled = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(self.folder / "bytecode")}
        times = defaultdict(list)
        for question in self._questions(-3, self.size.cold_starts + 1):
            stack = DeployedStack(artifact, self.servers.queues, secrets, self._variables(), logs=subprocess.DEVNULL)
            with stack:
                started = time.perf_counter()
                answer = stack.post("/v1/recall", scope=SCOPE, query=question)
                times[OURS].append(time.perf_counter() - started)
            if answer.status != 200 or answer.json["degraded"]:
                raise RuntimeError(answer.text)
            given = json.dumps([self._mem0_arguments(SETUPS[TUNED], self.urls[TUNED]), SCOPE, question])
            command = [sys.executable, mem0_side.__file__, given]
            started = time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=compiled) as process:
                int(process.stdout.readline())
                times[TUNED].append(time.perf_counter() - started)
        self.scores.figures["cold_start"] = {
            name: statistics.median(seconds[1:]) * 1000 for name, seconds in times.items()
        }

    def append(self) -> None:
        text = ChatText(-4)
        turns = [text.turn() for _ in range(self.size.turns + ROUND)]
        # One at a time, with the worker in between: in a burst, most turns would skip their message to the queue.
        for name, times in self._race(self.sides, "append", turns, 1).items():
            self.scores.figures["append_p50"][name] = statistics.median(times)

    def extraction(self) -> None:
        """Every set-up that finds all its results writes the same prompts, so one stands for them."""
        text = ChatText(-5)
        turns = [text.turn() for _ in range(self.size.turns)]
        for name, side in {OURS: self._side(OURS, self.urls[OURS], chat_model=True), TUNED: self.sides[TUNED]}.items():
            self.models.extraction_calls = self.models.extraction_bytes = 0
            for turn in turns:
                side.call("append", "user:new", turn)
                self._work(side)
            if name == OURS:  # The last window too, as when the thread goes quiet.
                side.call("post", "/v1/flush", {"scope": "user:new"})
                self._work(side)
            say(f"  {name}: {self.models.extraction_calls} model calls for {self.size.turns} turns")
            self.scores.figures["extraction_bytes"][name] = self.models.extraction_bytes / self.size.turns


def draw(pairs: dict[str, Pair], path: Path) -> None:
    import matplotlib

    matplotlib.use("svg")
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(3, 2, figsize=(9, 4.2), layout="constrained")
    for panel, (key, (ours, theirs)) in zip(panels.flat, pairs.items(), strict=False):
        bars = panel.barh(["mem0 at its best", OURS], [theirs, ours], color=["#b6bcc6", "#0f766e"])
        panel.bar_label(bars, [f"{value:,.{int(value < 100)}f}" for value in (theirs, ours)], padding=3)
        panel.set_title(f"{LABELS[key]}: {theirs / ours:.1f}×", fontsize=10, loc="left")
        panel.set(xticks=[], xlim=(0, max(theirs, ours) * 1.3))
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "threadkeep"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def hold_contest(dimensions: int, size: Size, steps: list[str]) -> Scores:
    with Contest() as contest:
        contest.start(dimensions, size)
        for step in ("load", *(step for step in STEPS if step in steps)):
            say(f"{step.replace('_', ' ')}, {dimensions} dimensions")
            getattr(contest, step)()
    return contest.scores


def print_table(dimensions: int, scores: Scores) -> None:
    names = (OURS, *SETUPS)
    print(f"{f'{dimensions} dimensions':34}" + "".join(f"{name:>17}" for name in (*names, "ratio")))
    for measure, label in LABELS.items():
        if by_side := scores.figures.get(measure):
            cells = [f"{by_side[name]:.1f}" if name in by_side else "" for name in names]
            print(f"{label:34}" + "".join(f"{cell:>17}" for cell in (*cells, scores.pair(measure).ratio)))
    for name in SETUPS:
        if not scores.is_counted(name):
            print(f"Not counted: {name} returned {scores.results[name]:,} of {max(scores.results.values()):,} results.")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--json", action="store_true", help="print the ratios last, as one JSON object")
    parser.add_argument("--chart", type=Path, help="draw the figures in this SVG file")
    parser.add_argument("--dimensions", type=int, help="run with vectors of this size only")
    parser.add_argument("--only", nargs="+", choices=STEPS, default=STEPS, metavar="STEP", help=", ".join(STEPS))
    parser.add_argument("--small", action="store_true", help="little data and few calls, to check this script")
    options = parser.parse_args()
    contests = []
    for dimensions in [options.dimensions] if options.dimensions else DIMENSIONS:
        contests.append(hold_contest(dimensions, SMALL if options.small else FULL, options.only))
        print_table(dimensions, contests[-1])
    pairs = {measure: least_favourable(contests, measure) for measure in LABELS if measure in contests[0].figures}
    if options.chart:
        draw(pairs, options.chart)
    if options.json:
        print(json.dumps({measure: pair.ratio for measure, pair in pairs.items()}))


if __name__ == "__main__":
    main()
