"""Threadkeep beside mem0 in one run: the same Postgres, the same texts, the same instant models.

    uv run --group bench python benchmarks/compare.py [--json] [--chart FILE] [--dimensions N]

mem0 runs without spaCy and, where spaCy's model en_core_web_sm is installed, with it too; its better figure counts.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.rig import mem0_side
from benchmarks.rig.apart import Apart
from benchmarks.rig.chat_text import ChatText
from benchmarks.rig.instant_models import DIMENSIONS, InstantModels, vector_json
from benchmarks.rig.threadkeep_side import ThreadkeepSide

OURS = "Threadkeep"
SCOPE = "user:0"
SCOPE_MESSAGES = 700
ALL_MESSAGES = 30_000
QUERIES = 600
TURNS = 300
COLD_STARTS = 9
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
    def start(self, dimensions: int) -> None:
        # Imported here, because each contestant's process imports this file too.
        from tests.faults.proxy import Proxy
        from tests.harness.servers import Servers
        from threadkeep_local.loopback import LoopbackServer

        self.dimensions = dimensions
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="threadkeep-compare-")))
        self.servers = self.enter_context(Servers())
        self.servers.start(self.folder, durable=True)
        self.models = InstantModels()
        self.model_url = self.enter_context(LoopbackServer(self.models)).url + "/v1"
        self.setups = {"mem0": False} | (
            {"mem0 with spaCy": True} if importlib.util.find_spec("en_core_web_sm") else {}
        )
        self.urls = {name: self.enter_context(self.servers.database()) for name in (OURS, *self.setups)}
        self.sides = {name: self._side(name, url) for name, url in self.urls.items()}
        self.sides[OURS].call("invoke", "migrate", {})
        self.proxies = {name: self.enter_context(Proxy(url)) for name, url in self.urls.items()}
        self.figures: dict[str, dict[str, float]] = defaultdict(dict)

    def _side(self, name: str, url: str, *, chat_model: bool = False) -> Apart:
        if name != OURS:
            return self.enter_context(Apart(mem0_side.Mem0Side, *self._mem0_arguments(name, url)))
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

    def _mem0_arguments(self, name: str, url: str) -> list[Any]:
        return [url, self.model_url, self.dimensions, str(self.folder / "mem0"), self.setups[name]]

    def _work(self, side: Apart) -> None:
        from tests.harness.service import deliver_all

        deliver_all(self.servers.queues, lambda function, event: side.call("invoke", function.name, event))

    def load(self) -> None:
        import psycopg

        for number, first in enumerate(range(0, ALL_MESSAGES, SCOPE_MESSAGES)):
            threads = ChatText(number).threads(min(SCOPE_MESSAGES, ALL_MESSAGES - first))
            for side in self.sides.values():
                side.call("load", f"user:{number}", threads)
            self._work(self.sides[OURS])
        for url in self.urls.values():
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("vacuum analyze")
                connection.execute("checkpoint")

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
            if not any(counts):
                raise RuntimeError(f"{name} did no work, so its time means nothing")
        return times

    def _questions(self, seed: int, count: int) -> list[str]:
        text = ChatText(seed)
        questions = [text.question() for _ in range(count)]
        for question in questions:
            vector_json(question, self.dimensions)  # Or the side that asks first would pay for it.
        return questions

    def recall(self) -> None:
        for name, times in self._race(self.sides, "recall", self._questions(-1, QUERIES + ROUND), ROUND).items():
            self.figures["recall_p50"][name] = statistics.median(times)
            self.figures["recall_p95"][name] = statistics.quantiles(times, n=20)[-1]

    def distant_recall(self) -> None:
        for proxy in self.proxies.values():
            proxy.delay = ADDED_ROUND_TRIP
        sides = {name: self._side(name, proxy.url) for name, proxy in self.proxies.items()}
        for name, times in self._race(sides, "recall", self._questions(-2, QUERIES // 2), ROUND).items():
            self.figures["recall_rtt_p50"][name] = statistics.median(times)

    def cold_start(self) -> None:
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
        for question in self._questions(-3, COLD_STARTS + 1):
            with DeployedStack(artifact, self.servers.queues, secrets, self._variables()) as stack:
                started = time.perf_counter()
                answer = stack.post("/v1/recall", scope=SCOPE, query=question)
                times[OURS].append(time.perf_counter() - started)
            if answer.status != 200 or answer.json["degraded"]:
                raise RuntimeError(answer.text)
            for name in self.setups:
                given = json.dumps([self._mem0_arguments(name, self.urls[name]), SCOPE, question])
                command = [sys.executable, mem0_side.__file__, given]
                started = time.perf_counter()
                with subprocess.Popen(command, stdout=subprocess.PIPE, env=compiled) as process:
                    int(process.stdout.readline())
                    times[name].append(time.perf_counter() - started)
        self.figures["cold_start"] = {name: statistics.median(seconds[1:]) * 1000 for name, seconds in times.items()}

    def append(self) -> None:
        text = ChatText(-4)
        turns = [text.turn() for _ in range(TURNS + ROUND)]
        # One at a time, with the worker in between: in a burst, most turns would skip their message to the queue.
        for name, times in self._race(self.sides, "append", turns, 1).items():
            self.figures["append_p50"][name] = statistics.median(times)

    def extraction(self) -> None:
        text = ChatText(-5)
        turns = [text.turn() for _ in range(TURNS)]
        for name, side in (self.sides | {OURS: self._side(OURS, self.urls[OURS], chat_model=True)}).items():
            self.models.extraction_calls = self.models.extraction_bytes = 0
            for turn in turns:
                side.call("append", "user:new", turn)
                self._work(side)
            if name == OURS:  # The last window too, as when the thread goes quiet.
                side.call("post", "/v1/flush", {"scope": "user:new"})
                self._work(side)
            say(f"  {name}: {self.models.extraction_calls} model calls for {TURNS} turns")
            self.figures["extraction_bytes"][name] = self.models.extraction_bytes / TURNS


def draw(pairs: dict[str, tuple[float, float]], path: Path) -> None:
    import matplotlib

    matplotlib.use("svg")
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(3, 2, figsize=(9, 4.2), layout="constrained")
    for panel, (key, (ours, theirs)) in zip(panels.flat, pairs.items(), strict=True):
        bars = panel.barh(["mem0", OURS], [theirs, ours], color=["#b6bcc6", "#0f766e"])
        panel.bar_label(bars, [f"{value:,.{int(value < 100)}f}" for value in (theirs, ours)], padding=3)
        panel.set_title(f"{LABELS[key]}: {theirs / ours:.1f}×", fontsize=10, loc="left")
        panel.set(xticks=[], xlim=(0, max(theirs, ours) * 1.3))
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "threadkeep"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--json", action="store_true", help="print the ratios last, as one JSON object")
    parser.add_argument("--chart", type=Path, help="draw the figures in this SVG file")
    parser.add_argument("--dimensions", type=int, default=DIMENSIONS, help="of the vectors; it changes mem0's plan")
    options = parser.parse_args()
    with Contest() as contest:
        contest.start(options.dimensions)
        for step in ("load", "recall", "distant_recall", "cold_start", "append", "extraction"):
            say(step.replace("_", " "))
            getattr(contest, step)()
    pairs = {
        key: (by_side[OURS], min(by_side[name] for name in contest.setups)) for key, by_side in contest.figures.items()
    }
    pairs = {key: pairs[key] for key in LABELS}
    ratios = {key: round(theirs / ours, 2) for key, (ours, theirs) in pairs.items()}
    print(f"{'':34}" + "".join(f"{name:>17}" for name in (*contest.urls, "ratio")))
    for key, label in LABELS.items():
        print(
            f"{label:34}"
            + "".join(f"{contest.figures[key][name]:17.1f}" for name in contest.urls)
            + f"{ratios[key]:17}"
        )
    if options.chart:
        draw(pairs, options.chart)
    if options.json:
        print(json.dumps(ratios))


if __name__ == "__main__":
    main()
