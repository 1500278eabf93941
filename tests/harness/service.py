"""The real handlers, called in this process and routed from template.yaml."""

import json
import threading
from contextlib import ExitStack
from functools import cached_property

import psycopg
import pytest
from psycopg.rows import dict_row

from tests.harness.api import Answer, Api
from threadkeep_local.gateway import Gateway
from threadkeep_local.loopback import LoopbackServer, Request
from threadkeep_local.runtime import invoke_here

MAX_DELIVERIES = 5000


def deliver_all(queues, invoke):
    for delivered in range(MAX_DELIVERIES):
        for trigger in queues.application.triggers:
            if records := queues.receive(trigger):
                queues.deliver(trigger, records, invoke)
                break
        else:
            return delivered
    raise AssertionError(f"the queues are not empty after {MAX_DELIVERIES} deliveries")


class Service(Api, ExitStack):
    """Starts on a migrated, empty database, with an empty cache and empty queues.

    A handler's crash is raised in the test, where API Gateway would hide it behind a 500.
    """

    key = "root-key-for-tests-0123456789abcdef"

    def __init__(self, servers, model):
        super().__init__()
        self.model = model
        self.redis = servers.redis
        self.queues = servers.queues
        self._servers = servers
        self._application = servers.queues.application
        self._gateway = Gateway(self._application, invoke_here)
        self._stream_gateway = Gateway(self._application, invoke_here, streams=True)

    def start(self):
        self.redis.flushall()
        self.queues.reset()
        self._environment = self.enter_context(pytest.MonkeyPatch.context())
        self.callback(self.configure)
        self.configure(
            **self._servers.environment(),
            THREADKEEP_API_KEY=self.key,
            OPENAI_API_KEY=self.model.key,
            OPENAI_BASE_URL=self.model.url,
            THREADKEEP_EMBEDDING_MODEL="local",
            THREADKEEP_EMBEDDING_URL=self.model.url,
            THREADKEEP_EMBEDDING_KEY=self.model.key,
            POWERTOOLS_SERVICE_NAME="threadkeep-test",
        )
        if not self._servers.migrated_template:
            self.use_empty_database()
            self.migrate()
            self._servers.keep_as_template(self.database_url)
            self.model.embedding_requests.clear()
        self._use_database(self._servers.migrated_template)

    def use_empty_database(self):
        """Switches to a database that has never been migrated."""
        self._use_database("template1")

    def _use_database(self, template):
        self.database_url = self.enter_context(self._servers.database(template))
        self.configure(THREADKEEP_DATABASE_URL=self.database_url)

    def configure(self, **variables):
        """Sets variables, or unsets them with None, and drops the layer's cached settings and clients."""
        from threadkeep import wiring

        for name, value in variables.items():
            if value is None:
                self._environment.delenv(name, raising=False)
            else:
                self._environment.setenv(name, str(value))
        wiring.reset()

    def send(self, method, target, headers, body):
        return Answer.through(self._gateway, method, target, headers, body)

    def open_stream(self, path, /, **body):
        """The chunks of a streamed answer, of which only the first is made yet. Closing them is leaving."""
        headers = {"authorization": f"Bearer {self.key}", "content-type": "application/json"}
        response = self._stream_gateway(Request("POST", path, headers, json.dumps(body | {"stream": True}).encode()))
        assert response.chunks, response.body
        return response.chunks

    @cached_property
    def url(self):
        """Like a stack's `Url`, which sends a stream's events all at once."""
        return self._serve(self._gateway)

    @cached_property
    def stream_url(self):
        """Like `dev`, or a stack's `StreamUrl`."""
        return self._serve(self._stream_gateway)

    def _serve(self, gateway):
        one_at_a_time = threading.Lock()  # Powertools keeps the current event in class state.

        def serve(request):
            with one_at_a_time:
                return gateway(request)

        return self.enter_context(LoopbackServer(serve)).url

    def invoke(self, function, event):
        return invoke_here(self._application.functions[function], event)

    def migrate(self):
        return self.invoke("migrate", {})

    def sweep(self):
        return self.invoke("sweeper", {})

    def drain(self, hidden=False):
        """Delivers messages until none is visible, and returns how many it delivered.

        `hidden=True` first ends the wait of those that are delayed or due for a retry.
        """
        if hidden:
            for trigger in self._application.triggers:
                for message in self.queues.messages(trigger.queue):
                    message.visible_at = message.delayed_until = 0
        return deliver_all(self.queues, invoke_here)

    def queued(self, queue="JobsQueue"):
        """The bodies in a queue, hidden ones included. A queue's name is its logical id, plus ".fifo" if it is FIFO."""
        return [message.body for message in self.queues.messages(queue)]

    def sql(self, query, params=None):
        options = "-c search_path=threadkeep,public,extensions"
        with psycopg.connect(self.database_url, autocommit=True, row_factory=dict_row, options=options) as connection:
            cursor = connection.execute(query, params)
            return cursor.fetchall() if cursor.description is not None else []
