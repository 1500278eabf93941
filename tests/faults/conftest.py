import pytest

from tests.faults.clock import Clock
from tests.faults.rig import Rig


@pytest.fixture
def real_time_rig(service, servers):
    with Rig(service, servers.postgres_url) as started:
        yield started


@pytest.fixture
def clock(real_time_rig, monkeypatch):
    return Clock(real_time_rig.proxies, monkeypatch)


@pytest.fixture
def rig(real_time_rig, clock):
    return real_time_rig
