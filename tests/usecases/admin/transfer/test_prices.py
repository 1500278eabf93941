import pytest

from tests.harness.deployment import Deployment
from threadkeep.errors import Misconfigured
from threadkeep.runtime import variables
from threadkeep_local.template import load_application


def test_the_estimate_is_priced_as_the_owner_set_it(service):
    service.configure(THREADKEEP_EXTRACT_MODEL="lab/small:8b", THREADKEEP_MODEL_PRICES="big=9/90, lab/small:8b=2/10")
    record = {"type": "message", "scope": "ana", "id": "m1", "role": "user", "content": "I keep bees in Porto."}
    assert service.post("/v1/import", version=1, records=[record]).status == 200
    estimate = service.get("/v1/import/estimate", scope="ana").json
    assert estimate["output_tokens"] > 0
    assert estimate["dollars"] == pytest.approx((2 * estimate["input_tokens"] + 10 * estimate["output_tokens"]) / 1e6)


def test_the_template_prices_its_default_model(monkeypatch):
    environment = Deployment().environment(load_application().functions["memories"])
    monkeypatch.setenv("THREADKEEP_MODEL_PRICES", environment["THREADKEEP_MODEL_PRICES"])
    assert environment["THREADKEEP_CHAT_MODEL"] in variables.MODEL_PRICES.value()


@pytest.mark.parametrize("given", ["0.1/0.5", "small", "small=1", "small=-1/2", "small=1/2/3/4", "small=0,1/0,5"])
def test_prices_that_cannot_be_read_are_refused_by_name(monkeypatch, given):
    monkeypatch.setenv("THREADKEEP_MODEL_PRICES", given)
    with pytest.raises(Misconfigured, match="THREADKEEP_MODEL_PRICES must be a list of models"):
        variables.MODEL_PRICES.value()
