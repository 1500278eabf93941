"""Each file has an emulator, a database and a clone of its own, which its tests share."""

import sys

import pytest

from tests.deploy.emulator import Emulator
from tests.deploy.owner import Owner
from tests.fakes.model import ScriptedModel
from tests.fakes.telegram import TelegramApi
from tests.faults.proxy import Proxy
from tests.harness.programs import require


@pytest.fixture(scope="module")
def model(remembering_embedder):
    with ScriptedModel(remembering_embedder) as scripted:
        yield scripted


@pytest.fixture(scope="module")
def telegram():
    with TelegramApi() as api:
        yield api


@pytest.fixture(scope="module")
def database(servers):
    """A proxy before an empty database."""
    with servers.database() as url, Proxy(url) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def owner(tmp_path_factory, telegram, database, model):
    if sys.platform != "linux":
        pytest.skip("the layer holds Linux binaries")
    require("make")
    with Emulator(tmp_path_factory.mktemp("emulator")) as emulator, pytest.MonkeyPatch.context() as patch:
        emulator.start(THREADKEEP_TELEGRAM_API_URL=telegram.url)
        for name, value in emulator.environment().items():
            patch.setenv(name, value)
        yield Owner(tmp_path_factory.mktemp("clone"), emulator)


@pytest.fixture(autouse=True)
def _every_call_is_allowed(owner, database):
    yield
    database.heal()
    owner.check_rights()
