"""Times every interface on a store and inputs of the usual size, and on ones ten times as large.

    uv run python benchmarks/interfaces.py [--cpu] [--only WORD ...]

The usual store has a scope of 700 messages in 30 threads with 200 facts and 50 events, and 100 small scopes. Sizes in
the labels are the usual ones too. Exits with 1 if anything grows faster than its case allows.
"""

import argparse
import gc
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.rig.instant_models import ANSWER, SEARCH_FOR, SEARCHED
from benchmarks.rig.stage import EMBEDDINGS, Stage, postgres_clock
from benchmarks.rig.world import SCOPE, USER, World
from tests.cli.chat_exports import chatgpt, claude
from tests.harness.dev import Dev
from threadkeep import Client
from threadkeep.chat import parts
from threadkeep.usecases.commands.answers import FORGOTTEN

FLAT, LINEAR = 1, 10
TOLERANCE = 1.5
NOISE_SECONDS = 0.005


class Case(NamedTuple):
    label: str
    growth: int  # What the job itself needs.
    timed: Callable[..., Any]
    given: Callable[[World], Any] | None = None  # Not timed. Its result is the second argument of `timed`.
    runs: int = 9


def recall(w, query, scope=SCOPE):
    return w.post("/v1/recall", scope=scope, query=query)


def recall_of(wording):
    return lambda w: recall(w, wording.format(w.text.subject()))


def reply(w, text, **fields):
    return w.post("/v1/reply", **{"scope": SCOPE, "message": text} | fields)["reply"]


def reply_after_search(w):
    if reply(w, SEARCH_FOR + w.text.subject()) != SEARCHED:
        raise RuntimeError("the model did not search")


def full_thread(w):
    w.post("/v1/turns", scope=SCOPE, thread=(thread := w.name()), messages=w.turns(20))
    w.service.drain()
    return thread


def complete(w, messages, scope=None):
    return w.post("/v1/chat/completions", user=scope or w.name(), messages=messages)


def talked(w):
    """The last request of a conversation of three turns, which has been answered."""
    messages = []
    for _ in range(3):
        messages.append({"role": "user", "content": question(w)})
        complete(w, messages, SCOPE)
        messages.append({"role": "assistant", "content": ANSWER})
    return messages[:-1]


def edit(w, messages):
    complete(w, [*messages[:-1], {"role": "user", "content": question(w)}], SCOPE)


def respond(w, previous=None):
    return w.post("/v1/responses", user=SCOPE, input=question(w), previous_response_id=previous)["id"]


def token(w):
    return w.issuer.token(USER)


def forget_and_pick(w):
    reply(w, f"Forget: {w.text.subject()}")
    if reply(w, "1") != FORGOTTEN:
        raise RuntimeError("the pick forgot nothing")


def answer_album(w, payloads):
    with patch.object(parts, "CHAT_PARTS_PAUSE_SECONDS", 0):  # The wait for more parts is no work.
        w.chat("Telegram", payloads)


def first_token(w, path, **body):
    """The model takes no time, so all of this is what we add. The rest of the stream is not timed."""
    w.streams.append(w.service.open_stream(path, **body))


def stream_reply(w, text):
    first_token(w, "/v1/reply", scope=SCOPE, message=text)


def stream_completion(w, text):
    first_token(w, "/v1/chat/completions", user=SCOPE, messages=[{"role": "user", "content": text}])


def store(w, messages):
    return w.post("/v1/turns", scope=w.name(), messages=messages)


def question(w):
    return w.text.question()


def long_text(w):
    return w.prose(20_000 * w.k)


def newest_memory(w):
    return "/v1/memories/" + w.get("/v1/memories", limit=1)["memories"][0]["id"]


def corrected_memory(w):
    note = w.post("/v1/memories", scope=SCOPE, text=w.text.message())
    for _ in range(5):
        note = w.call("PATCH", f"/v1/memories/{note['id']}", text=w.text.message())
    return f"/v1/memories/{note['id']}"


def newest_message(w):
    return w.get("/v1/messages", limit=1)["messages"][0]["id"]


def old_message(w):
    """One from the middle of the history, as it is stored."""
    return w.get("/v1/messages", before=w.messages[len(w.messages) // 2]["created_at"], limit=1)["messages"][0]


def word(w):
    return w.text.subject().split()[0]


def preview(w, message):
    w.get("/v1/deletion-preview", thread=message["thread"])


def exported(w):
    return list(w.client.export(SCOPE))


def with_deletions(w):
    """A scope, and a later export of it in which a tenth of its messages are deleted."""
    records = w.load(w.history(source := w.name()))
    w.restore(w.client.export(source), copy := w.name())
    for record in records[::10]:
        w.call("DELETE", "/v1/messages", scope=source, id=record["id"])
    return list(w.client.export(source)), copy


def import_chats(w, path):
    w.cli("import", path, "--scope", w.name())


def extract(w, scope):
    w.post("/v1/flush", scope=scope, imported=True)
    w.service.drain()
    if w.get("/v1/status", scope=scope)["unextracted"]:
        raise RuntimeError("extraction did not finish")


def read_for_facts_alone(w):
    """A scope as the first release left it."""
    extract(w, w.twin)
    w.service.sql("update messages set read_for_events = false where read_for_events")
    return w.twin


def reread(w, scope):
    w.cli("reread", "-s", scope, "--yes")


def erase(w, scope):
    w.post("/v1/erase", scope=scope)
    w.service.drain()


def one_thread(w):
    """A new scope, and the thread that holds all its history."""
    scope = w.name()
    w.load([record | {"thread": "long"} for record in w.history(scope)] + w.facts(scope))
    (thread,) = w.client.threads(scope)  # An import sets its threads' names apart.
    return scope, thread.thread


def delete_thread(w, scope_and_thread):
    w.client.delete_thread(*scope_and_thread)
    w.service.drain()


def recall_async(w, query):
    w.loop.run(w.async_client.recall(SCOPE, query))


def recall_over_stdio(w, query):
    params = {"name": "recall", "arguments": {"query": query}}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    if b'"isError": false' not in w.cli("mcp", "-s", SCOPE, given=line.encode()):
        raise RuntimeError("the relayed recall failed")


def keep_main_scope(w):
    for scope in list(w.client.scopes(prefix="new:")):
        erase(w, scope.scope)
    w.service.sql("vacuum full analyze")  # Or clearing up after them would be timed.
    w.service.configure(THREADKEEP_EMBEDDING_MODEL=EMBEDDINGS["THREADKEEP_EMBEDDING_MODEL"].replace("small", "large"))


def keep_one_day(w):
    w.service.configure(THREADKEEP_RETENTION_DAYS=1)


def expire(w):
    w.service.sweep()
    if w.service.sql("select from messages where created_at < now() - interval '1 day'"):
        raise RuntimeError("one sweep was not enough")


def stopped_dev(w):
    """The data folder of a `dev` that holds the scope's history."""
    with Dev(data := w.stage.folder / f"dev-{w.k}") as dev, Client(dev.url, dev.key) as client:
        w.load(w.history(SCOPE), client)
    return data


def start_dev(w, data):
    w.service.enter_context(Dev(data))


# Those that change the store's size come last.
CASES = [
    Case("recall", LINEAR, recall, question),
    Case("recall in a small scope", FLAT, lambda w, query: recall(w, query, "new:0"), question),
    Case("recall for a count", LINEAR, recall_of("How many times did I go to {}?")),
    Case("recall for a history", LINEAR, recall_of("How has my {} changed over time?")),
    Case("recall in Spanish, with a named time", LINEAR, recall_of("¿Qué dije de {} en enero de 2025?")),
    Case("reply", LINEAR, reply, question),
    Case("reply with a full window", LINEAR, lambda w, thread: reply(w, question(w), thread=thread), full_thread, 5),
    Case("reply that calls `search_memory`", LINEAR, reply_after_search),
    Case("reply to a signed-in user", LINEAR, lambda w, key: reply(w, question(w), key=key), token),
    Case("reply, to the first token", LINEAR, stream_reply, question),
    Case("chat completion, to the first token", LINEAR, stream_completion, question),
    Case("chat completion, edited", LINEAR, edit, talked, 3),
    Case("chat completion, regenerated", LINEAR, lambda w, messages: complete(w, messages, SCOPE), talked, 3),
    Case("Responses API, in a chain", LINEAR, respond, respond, 5),
    Case("store a turn", FLAT, lambda w: w.post("/v1/turns", scope=SCOPE, messages=w.text.turn())),
    Case("save a note", FLAT, lambda w: w.post("/v1/memories", scope=SCOPE, text=w.text.message())),
    Case("correct a memory", FLAT, lambda w, path: w.call("PATCH", path, text=w.text.message()), newest_memory),
    Case("forget a memory", FLAT, lambda w, path: w.call("DELETE", path), newest_memory),
    Case("delete a message", FLAT, lambda w, id: w.call("DELETE", "/v1/messages", scope=SCOPE, id=id), newest_message),
    Case("find what to forget", LINEAR, lambda w, query: w.post("/v1/forget", scope=SCOPE, query=query), question),
    Case("typed forget, with its pick", LINEAR, forget_and_pick, runs=5),
    Case("preview of a thread's deletion", FLAT, preview, old_message),
    Case('"what do you remember?"', FLAT, lambda w: w.client.command(SCOPE, "what do you remember?")),
    Case("a page of memories", FLAT, lambda w: w.get("/v1/memories")),
    Case("a page of messages", FLAT, lambda w: w.get("/v1/messages")),
    Case("a page of messages, signed in", FLAT, lambda w, key: w.get("/v1/messages", key=key), token),
    Case("a page of changes", FLAT, lambda w: w.get("/v1/changes")),
    Case("a memory's history", FLAT, lambda w, path: w.get(f"{path}/history"), corrected_memory, 3),
    Case("search history", LINEAR, lambda w, query: w.get("/v1/messages", query=query), word),
    Case("jump to a date", FLAT, lambda w, message: w.get("/v1/messages", before=message["created_at"]), old_message),
    Case("jump to a message", FLAT, lambda w, message: w.get("/v1/messages", around=message["id"]), old_message),
    Case("a page of threads", FLAT, lambda w: w.get("/v1/threads", limit=25)),
    Case("a page of scopes", FLAT, lambda w: w.get("/v1/scopes", scope=None)),
    Case("status of a scope", LINEAR, lambda w: w.get("/v1/status")),
    Case("status of all scopes", LINEAR, lambda w: w.get("/v1/status", scope=None)),
    Case("extraction estimate", LINEAR, lambda w: w.get("/v1/import/estimate")),
    Case("sweeper with nothing to do", FLAT, lambda w: w.service.sweep()),
    Case("MCP recall", LINEAR, lambda w, query: w.tool("recall", query=query), question),
    Case("MCP remember", FLAT, lambda w: w.tool("remember", text=w.text.message())),
    Case("Python client, recall", LINEAR, lambda w, query: w.client.recall(SCOPE, query), question),
    Case("async Python client, recall", LINEAR, recall_async, question),
    Case("CLI `mcp`, start and recall", FLAT, recall_over_stdio, question, 3),
    Case("CLI `--help`", FLAT, lambda w: w.cli("--help"), runs=3),
    Case("CLI `recall`", FLAT, lambda w: w.cli("recall", "-s", SCOPE, question(w)), runs=3),
    Case("console, open memories", FLAT, lambda w: w.console("Memories"), runs=3),
    Case("console, open the timeline", LINEAR, lambda w: w.console("Timeline"), runs=3),
    Case("console, open and search history", FLAT, lambda w, query: w.console("History", query), word, 3),
    *(  # From 3,000 characters on, a message waits for the rest of a split paste.
        Case(f"{name}, 250 characters to the answer", LINEAR, lambda w, name=name: w.chat(name), runs=5)
        for name in ("Slack", "Telegram", "Discord", "WhatsApp")
    ),
    Case("Slack, a mention below 50 messages", LINEAR, lambda w, sent: w.chat("Slack", sent), World.mention, 3),
    Case("Telegram, an album of ten", FLAT, answer_album, World.album, 3),
    Case("recall for 20 KB of text", LINEAR, recall, long_text, 3),
    Case("reply to 20 KB", LINEAR, lambda w, text: reply(w, text, scope=w.name()), long_text, 3),
    Case("store 50 messages at once", LINEAR, store, lambda w: w.turns(25 * w.k), 3),
    Case("chat completion, 100 messages resent", LINEAR, complete, lambda w: w.turns(50 * w.k)[:-1], 3),
    Case("export the scope", LINEAR, exported, runs=3),
    Case("import that export", LINEAR, lambda w, pages: w.restore(pages, "new:copy"), exported, 1),
    Case("import it again", LINEAR, lambda w, pages: w.restore(pages, "new:copy"), exported, 1),
    Case("import over it, with deletions", LINEAR, lambda w, given: w.restore(*given), with_deletions, 1),
    Case("import 100 scopes", LINEAR, World.load, World.crowd, 1),
    Case("CLI `import` of a CSV, 700 rows", LINEAR, lambda w, path: w.cli("import", path), World.csv_file, 1),
    Case("CLI `import` of ChatGPT's zip, 700 messages", LINEAR, import_chats, lambda w: w.chats_zip(chatgpt), 1),
    Case("CLI `import` of Claude's zip, 700 messages", LINEAR, import_chats, lambda w: w.chats_zip(claude), 1),
    Case("extract a scope's history", LINEAR, extract, lambda w: w.twin, 1),
    Case("CLI `reread`, until it is queued", LINEAR, reread, read_for_facts_alone, 1),
    Case("delete a thread of 700 messages", LINEAR, delete_thread, one_thread, 1),
    Case("erase a scope", LINEAR, erase, lambda w: w.twin, 1),
    Case("re-embed the scope", LINEAR, lambda w, _: w.work(), keep_main_scope, 1),
    Case("expire the scope's messages", LINEAR, lambda w, _: expire(w), keep_one_day, 1),
    Case("`dev` start-up, with the scope's history", FLAT, start_dev, stopped_dev, 1),
]


def cpu_clock(w: World) -> Callable[[], float]:
    """This process, its finished children and the handlers' Postgres backends."""
    postgres = postgres_clock(w.service)
    return lambda: time.process_time() + sum(os.times()[2:4]) + postgres()


def measure(w: World, case: Case, cpu: bool) -> float:
    """The median. Where there are several runs, one more goes first to warm up."""
    times = []
    for _ in range(case.runs + (case.runs > 1)):
        arguments = [case.given(w)] if case.given else []
        w.client.status(SCOPE)  # Waits out a browser's last request, and connects if the settings have changed.
        gc.freeze()  # Or the handlers would pay to search this process's test data for garbage.
        clock = cpu_clock(w) if cpu else time.perf_counter
        started = clock()
        case.timed(w, *arguments)
        times.append(clock() - started)
        w.finish_streams()
    w.service.queues.reset()
    if w.degraded:
        print(f"Too low: {w.degraded} answers of the next case were degraded. Is the machine busy?", file=sys.stderr)
        w.degraded = 0
    return statistics.median(times[-case.runs :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    parser.add_argument("--only", nargs="+", default=[""], help="the cases whose label has one of these")
    options = parser.parse_args()
    cases = [case for case in CASES if any(word in case.label for word in options.only)]
    times = {case: [] for case in cases}
    with Stage() as stage, Path(os.devnull).open("w") as logs, redirect_stdout(logs):
        stage.start()
        for k in (1, 10):
            with stage.service() as service:
                world = World(stage, service, k)
                for case in cases:
                    times[case].append(measure(world, case, options.cpu))
                    print(f"{k:2}× {times[case][-1] * 1000:9.1f}  {case.label}", file=sys.stderr)
    print("| Milliseconds | Usual | Ten times | Growth |\n|---|--:|--:|--:|")
    for case, pair in times.items():
        figures = " | ".join(f"{seconds * 1000:,.{int(seconds < 0.01)}f}" for seconds in pair)
        print(f"| {case.label} | {figures} | {pair[1] / pair[0]:.1f} |")
    if steep := [
        c.label for c, (usual, large) in times.items() if large > usual * c.growth * TOLERANCE + NOISE_SECONDS
    ]:
        sys.exit(f"Grew faster than the job: {'; '.join(steep)}")


if __name__ == "__main__":
    main()
