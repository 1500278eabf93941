import pytest

from tests.faults.clock import Clock
from tests.faults.rig import Rig


@pytest.fixture
def bare_rig(service, servers):
    with Rig(service, servers.postgres_url) as started:
        yield started


@pytest.fixture
def clock(bare_rig, stopped_clock, monkeypatch):
    return Clock(bare_rig.proxies, stopped_clock, monkeypatch)


@pytest.fixture
def rig(bare_rig, clock):
    return bare_rig
