"""Fixtures for watching the service, and for running commands against it."""

import os
import uuid
from unittest import mock

import pytest
from typer.testing import CliRunner

from tests.fakes.cloudformation import CloudFormation
from tests.faults.proxy import Proxy
from threadkeep.edge.auth import keyring, rate_limit
from threadkeep.store.postgres import Database
from threadkeep_cli.main import app
from threadkeep_local.loopback import LoopbackServer


@pytest.fixture
def clock(monkeypatch):
    """The time by which keys are rechecked and requests are counted. It moves only when a test adds to `now`."""

    class Clock:
        now = 1e9

    monkeypatch.setattr(keyring, "time", lambda: Clock.now)
    monkeypatch.setattr(rate_limit, "monotonic", lambda: Clock.now)
    return Clock


@pytest.fixture
def routines(monkeypatch):
    """The names of the routines that are called, one for each round trip."""
    called, call = [], Database.call

    def counted(self, routine, /, **arguments):
        called.append(routine)
        return call(self, routine, **arguments)

    monkeypatch.setattr(Database, "call", counted)
    return called


@pytest.fixture
def database(service):
    """A proxy that the service reaches its database through."""
    with Proxy(service.database_url) as proxy:
        service.configure(THREADKEEP_DATABASE_URL=proxy.url)
        yield proxy


@pytest.fixture
def run():
    """Runs a command in this process. Whatever it does to the environment is undone."""

    def run(*arguments, **variables):
        with mock.patch.dict(os.environ):
            return CliRunner().invoke(app, arguments, env=variables, catch_exceptions=False)

    return run


@pytest.fixture
def stack(service):
    """A stack whose outputs are the service and its queues."""
    stack = CloudFormation(f"stack-{uuid.uuid4().hex}")
    stack.status = "CREATE_COMPLETE"
    stack.outputs["Url"] = service.url
    for queue in service.queues.application.queues:
        stack.outputs[f"{queue.removesuffix('.fifo')}Url"] = service.queues.url(queue)
    with LoopbackServer(stack) as server:
        service.configure(AWS_ENDPOINT_URL_CLOUDFORMATION=server.url)
        yield stack
