"""The service with a proxy in front of everything that it calls, and the ways in which those can fail."""

import json
import os
import re
from collections import Counter
from contextlib import ExitStack, contextmanager

import psycopg

from tests.faults.proxy import Proxy
from tests.harness.talk import SCOPE, fact, history, memories, ok, status
from threadkeep_local.runtime import invoke_here

VARIABLES = {
    "database": "THREADKEEP_DATABASE_URL",
    "cache": "THREADKEEP_REDIS_URL",
    "queue": "AWS_ENDPOINT_URL",
    "embedder": "THREADKEEP_EMBEDDING_URL",
    "model": "OPENAI_BASE_URL",
}
FAULTS = ("refuse", "hang", "garbage", "wrong shape", "quota")

_NO_CREDIT = (429, {"error": {"message": "No credit.", "type": "insufficient_quota", "code": "insufficient_quota"}})
_OVER_QUOTA = {
    "cache": (400, {"error": "ERR max requests limit exceeded"}),
    "queue": (400, {"__type": "com.amazonaws.sqs#RequestThrottled", "message": "Rate exceeded"}),
    "embedder": _NO_CREDIT,
    "model": _NO_CREDIT,
}
# For each kind of memory, what a user says and what the model learns from it.
KINDS = {
    "fact": ("I keep {}", "User keeps {}"),
    "event": ("I saw {}", "Saw {}"),
    "plan": ("I agree to {}", "Agreed on {}"),
}
_KEPT = re.compile(r"I keep (\w+)")


def _http(status, body):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return b"HTTP/1.1 %d X\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s" % (status, len(content), content)


def kept_in(request):
    """The x of each "I keep x" that an extraction request shows."""
    return _KEPT.findall(request["messages"][-1]["content"])


def learn_what_is_kept(request):
    shown = request["messages"][-1]["content"]
    return {
        "facts": [
            fact(text.format(word), said.format(word), kind=kind)
            for kind, (said, text) in KINDS.items()
            for word in re.findall(said.format(r"(\w+)"), shown)
        ]
    }


class Rig(ExitStack):
    """The model learns "User keeps x" from each "I keep x", and events and plans as `KINDS` says."""

    def __init__(self, service, admin_url):
        super().__init__()
        self.service = service
        self.proxies = {name: self.enter_context(Proxy(os.environ[url])) for name, url in VARIABLES.items()}
        self.database, self.cache, self.queue, self.embedder, self.model = self.proxies.values()
        self._admin_url = admin_url
        self._read_only = False
        self._jobs = next(trigger for trigger in service.queues.application.triggers if trigger.queue == "JobsQueue")
        urls = {VARIABLES[name]: proxy.url for name, proxy in self.proxies.items()}
        service.configure(**urls, THREADKEEP_RATE_LIMIT=1_000_000)
        service.model.extract.always(learn_what_is_kept)

    def fail(self, name, fault="refuse"):
        proxy = self.proxies[name]
        match fault:
            case "refuse":
                proxy.refuse()
            case "hang":
                proxy.stall()
            case "garbage":
                proxy.answer(_http(200, b"<html>\xff\x00 Welcome to our network</html>"))
            case "wrong shape" if name == "database":
                proxy.answer(b"Z\0\0\0\5I")  # "Ready for the next query", and no result.
            case "wrong shape":
                proxy.answer(_http(200, {"result": "OK", "data": [{"index": 0, "embedding": "none"}], "choices": [7]}))
            case "quota" if name == "database":  # Supabase makes a full database read-only.
                self._set_read_only(True)
                proxy.cut()
            case "quota":
                proxy.answer(_http(*_OVER_QUOTA[name]))

    def heal(self, *names):
        for name in names or VARIABLES:
            self.proxies[name].heal()
            if name == "database" and self._read_only:
                self._set_read_only(False)

    @contextmanager
    def down(self, *names, fault="refuse"):
        for name in names:
            self.fail(name, fault)
        yield
        self.heal(*names)

    def run_job(self, body):
        """Delivers a copy of a job, which the queue itself knows nothing of. Says whether the worker took it."""
        record = {"messageId": "copy", "receiptHandle": "none", "body": body, "eventSource": "aws:sqs"}
        event = {"Records": [record | {"attributes": {"ApproximateReceiveCount": "1"}}]}
        return not invoke_here(self._jobs.function, event)["batchItemFailures"]

    def take_jobs(self):
        bodies = self.service.queued()
        self.service.queues.reset()
        return bodies

    def let_time_pass(self):
        """Ends every lease, back-off and wait for a thread to fall quiet."""
        self.service.sql(
            """
            update scopes set extracting_until = extracting_until - interval '1 hour',
                              embedding_until = embedding_until - interval '1 hour'
            where extracting_until > now() or embedding_until > now();
            update threads set retry_at = null, last_stored_at = last_stored_at - interval '1 hour'
            where last_stored_at > now() - interval '1 hour' or retry_at is not null
            """
        )

    def settle(self):
        """Lets the queue and the sweeper, and nothing else, finish what is left."""
        self.heal()
        self.service.drain(hidden=True)
        self.let_time_pass()
        self.service.sweep()
        self.service.drain(hidden=True)
        assert self.service.queued() == self.service.queued("JobsDeadLetters") == []

    def times_extracted(self):
        return Counter(word for request in self.service.model.extract_requests for word in kept_in(request))

    def assert_learned_once(self, words, scope=SCOPE):
        facts = [(m["text"], len(m["sources"])) for m in memories(self.service, scope) if m["kind"] == "fact"]
        assert sorted(facts) == sorted((f"User keeps {word}", 1) for word in words)
        counts = status(self.service, scope)
        assert (counts["unextracted"], counts["unembedded"]) == (0, 0)

    def _set_read_only(self, on):
        self._read_only = on
        name = self.service.database_url.rpartition("/")[2]
        with psycopg.connect(self._admin_url, autocommit=True) as admin:
            admin.execute(f"alter database {name} set default_transaction_read_only = {on}")


def contents(service, scope=SCOPE):
    return [message["content"] for message in history(service, scope)]


def forget_memory(service, word, scope=SCOPE):
    (memory,) = [memory for memory in memories(service, scope) if word in memory["text"]]
    ok(service.delete(f"/v1/memories/{memory['id']}"), 204)


def erase(service, scope=SCOPE):
    return ok(service.post("/v1/erase", scope=scope))
