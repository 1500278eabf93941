"""Counts all that the providers bill for, while the real handlers run."""

import json
import time
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from pydantic_core import to_json

from benchmarks.rig.chat_text import ChatText
from benchmarks.rig.instant_models import InstantModels
from benchmarks.rig.stage import postgres_clock
from tests.harness.api import Answer, Api
from tests.harness.service import deliver_all
from threadkeep.store.postgres import Database
from threadkeep_local.gateway import Gateway
from threadkeep_local.runtime import invoke_here

BYTES_PER_TOKEN = 4
FULL_CPU_MB = 1769  # Lambda gives a function with less memory that share of a CPU.
# Assumed, since nothing here is far away or thinks: the seconds that a function waits for each call.
WAITS = {
    "reply calls": 2.0,
    "extraction calls": 3.0,
    "embedding calls": 0.25,
    "database calls": 0.005,
    "sqs sends": 0.02,
    "redis requests": 0.005,
}
PROTOCOL_BYTES = 150  # Around each answer of Postgres.
LAMBDA_LOG_BYTES = 350  # START, END and REPORT.


class CountedModels(InstantModels):
    """Answers in about 450 characters, and finds a fact in every third message."""

    def __init__(self):
        super().__init__()
        self.counts = Counter()
        self._text = ChatText(-1)

    def __call__(self, request):
        self.counts["bytes out of aws"] += len(request.body)
        if request.target.endswith("/embeddings"):
            self._count("embedding", "".join(json.loads(request.body)["input"]))
        return super().__call__(request)

    def _answer(self, asked):
        prompt = "".join(message["content"] for message in asked["messages"])
        if shape := asked.get("response_format"):
            facts = json.loads(super()._answer(asked))["facts"][::3]
            answer = json.dumps({"facts": [fact | {"pinned": False, "replaces": []} for fact in facts]})
            return self._count("extraction", prompt + json.dumps(shape, separators=(",", ":")), answer)
        return self._count("reply", prompt, " ".join(self._text.message() for _ in range(3)))

    def _count(self, kind, given, answer=""):
        self.counts[f"{kind} calls"] += 1
        self.counts[f"{kind} tokens in"] += len(given.encode()) / BYTES_PER_TOKEN
        self.counts[f"{kind} tokens out"] += len(answer.encode()) / BYTES_PER_TOKEN
        return answer


class Meter(Api):
    def __init__(self, service, counts, log):
        self.key, self._service, self._counts, self._log = service.key, service, counts, log
        self._gateway = Gateway(service.queues.application, self._invoke)
        self._postgres_clock = postgres_clock(service)

    def send(self, method, target, headers, body):
        answer = Answer.through(self._gateway, method, target, headers, body)
        self._counts.update({"gateway requests": 1, "bytes out of aws": len(answer.content)})
        return answer

    def drain(self):
        self._counts["sqs deliveries"] += deliver_all(self._service.queues, self._invoke)

    def sweep(self):
        self._invoke(self._service.queues.application.functions["sweeper"], {})

    @contextmanager
    def counting(self):
        """Yields the counts, which are whole once the block ends."""
        counts, call = self._counts, Database.call

        def counted_call(database, routine, /, **arguments):
            result = call(database, routine, **arguments)
            counts["database calls"] += 1
            counts["database egress bytes"] += len(to_json(result)) + PROTOCOL_BYTES
            counts["bytes out of aws"] += len(to_json(arguments, bytes_mode="hex"))
            return result

        def count_send(action):
            counts["sqs sends"] += action == "SendMessage"

        stored, redis, listeners = self._stored_bytes(), self._service.redis, self._service.queues.aws.listeners
        counts.clear()
        redis.config_resetstat()
        listeners.append(count_send)
        with patch.object(Database, "call", counted_call):
            yield (total := Counter())
        listeners.remove(count_send)
        total.update(counts)
        total["redis commands, with those in scripts"] = self._redis_calls(
            "hmget", "eval", "hget", "hlen", "hset", "expire", "del"
        )
        total["bytes out of aws"] += redis.info("stats")["total_net_input_bytes"]
        total["stored bytes"] = self._stored_bytes() - stored

    def _invoke(self, function, event):
        counts = self._counts
        waited, own, postgres = self._waited(), time.process_time(), self._postgres_clock()
        logged = self._log.tell()
        result = invoke_here(function, event)
        own, postgres = time.process_time() - own, self._postgres_clock() - postgres
        counts["redis requests"] = self._redis_calls("hmget", "eval")
        seconds = own * max(1, FULL_CPU_MB / function.memory) + postgres + self._waited() - waited
        counts["lambda requests"] += 1
        counts["gb-seconds"] += seconds * function.memory / 1024
        counts[f"{function.name} seconds"] += seconds
        counts["postgres cpu seconds"] += postgres
        counts["log bytes"] += self._log.tell() - logged + LAMBDA_LOG_BYTES
        return result

    def _waited(self):
        return sum(self._counts[name] * seconds for name, seconds in WAITS.items())

    def _redis_calls(self, *commands):
        stats = self._service.redis.info("commandstats")
        return sum(stats.get(f"cmdstat_{command}", {}).get("calls", 0) for command in commands)

    def _stored_bytes(self):
        self._service.sql("vacuum full analyze")
        tables = "pg_class where relnamespace = 'threadkeep'::regnamespace and relkind = 'r'"
        return self._service.sql(f"select sum(pg_total_relation_size(oid))::bigint as n from {tables}")[0]["n"]
