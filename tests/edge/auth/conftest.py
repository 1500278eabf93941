import pytest

from tests.fakes.issuer import Issuer
from tests.harness.api import Api
from threadkeep.edge.auth import allowance, issuer_keys

APP = "https://coach.example"


class User(Api):
    """Calls as a page of the app does."""

    def __init__(self, service, token):
        self._service, self.key = service, token

    def send(self, method, target, headers, body):
        return self._service.send(method, target, {"origin": APP} | headers, body)


@pytest.fixture
def issuer(service, clock, monkeypatch):
    for module in (allowance, issuer_keys):
        monkeypatch.setattr(module, "time", lambda: clock.now)
    with Issuer() as started:
        service.configure(THREADKEEP_JWT_ISSUER=started.issuer, THREADKEEP_CORS_ORIGINS=APP)
        yield started


@pytest.fixture
def ana(service, issuer):
    return User(service, issuer.token("ana"))


@pytest.fixture
def ben(service, issuer):
    return User(service, issuer.token("ben"))


def refusal(answer, status):
    """The message of a refusal, which the app's page must be able to read."""
    assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (status, APP), answer.text
    return answer.json["error"]["message"]
