"""Shared fixtures. `service` is the usual one; `dev` is a real `threadkeep dev`."""

import gc
import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings

from tests.fakes.model import ScriptedModel
from tests.harness.dev import Dev
from tests.harness.servers import Servers
from tests.harness.service import Service
from tests.harness.shortcuts import RememberingEmbedder, share_client_setup
from tests.harness.startup.stopped_clock import StoppedClock
from threadkeep_local.embedder import LocalEmbedder

pytest_plugins = ["tests.harness.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_OWN_SETTINGS = ("AWS_", "THREADKEEP_", "OPENAI_", "POWERTOOLS_", "SLACK_", "TELEGRAM_", "DISCORD_", "WHATSAPP_")


def pytest_collection_finish():
    # Walking all that the tests import would stop this process, and the servers in it, for half a second at a time.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Keeps the developer's own keys, profiles and running `dev` out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_OWN_SETTINGS) and name != "THREADKEEP_CACHE_DIR":
                patch.delenv(name)
        patch.setenv("THREADKEEP_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("SAM_CLI_TELEMETRY", "0")
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        patch.setenv("PYTHONPATH", str(Path(__file__).parent / "harness" / "startup"))
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each process would compile its libraries again.
        share_client_setup(patch)
        yield


@pytest.fixture(autouse=True)
def stopped_clock(request):
    if request.node.get_closest_marker("real_clock"):
        yield None
        return
    with pytest.MonkeyPatch.context() as patch:
        yield StoppedClock(patch.setattr)


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    with Servers() as started:
        started.start(tmp_path_factory.mktemp("servers"))
        yield started


@pytest.fixture(scope="session")
def embedder():
    loaded = LocalEmbedder()
    loaded.start_loading().result()
    return loaded


@pytest.fixture(scope="session")
def remembering_embedder(embedder):
    return RememberingEmbedder(embedder)


@pytest.fixture
def model(remembering_embedder):
    with ScriptedModel(remembering_embedder) as scripted:
        yield scripted


@pytest.fixture
def service(servers, model):
    with Service(servers, model) as started:
        started.start()
        yield started


@pytest.fixture(scope="session")
def _shared_dev(tmp_path_factory, remembering_embedder):
    state = str(tmp_path_factory.mktemp("dev-state"))
    with (
        ScriptedModel(remembering_embedder) as scripted,
        Dev(tmp_path_factory.mktemp("dev"), scripted, environment={"THREADKEEP_STATE_DIR": state}) as started,
    ):
        yield started, state


@pytest.fixture
def dev(_shared_dev, monkeypatch):
    """One `threadkeep dev`, with its scripted `dev.model`, serves many tests, so each uses scopes of its own.

    Commands find it only in the tests that ask for it, whichever tests ran before.
    """
    started, state = _shared_dev
    monkeypatch.setenv("THREADKEEP_STATE_DIR", state)
    return started


@pytest.fixture
def refusing_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
