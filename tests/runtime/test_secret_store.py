import os
import uuid

import pytest

from tests.faults.proxy import Proxy
from tests.harness.dev import eventually
from threadkeep.runtime import variables
from threadkeep.runtime.secret_store import SecretStore

NEW_KEY = "the-next-root-key-0123456789abcdef"


@pytest.fixture
def ssm(service):
    """The service reads its secrets from SSM, through this proxy."""
    path = f"/threadkeep/{uuid.uuid4().hex}"
    secrets = {"THREADKEEP_API_KEY": service.key, "THREADKEEP_DATABASE_URL": service.database_url}
    with Proxy(os.environ["AWS_ENDPOINT_URL"]) as proxy:
        proxy.call = lambda action, name, **more: service.queues.aws.call(
            f"AmazonSSM.{action}", Name=f"{path}/{name}", **more
        )
        proxy.age_secrets = lambda: setattr(variables._secret_store(path), "_fresh_until", 0)
        for name, value in secrets.items():
            proxy.call("PutParameter", name, Value=value, Type="SecureString")
        service.configure(
            THREADKEEP_SECRETS_PATH=path, THREADKEEP_SECRETS=",".join(secrets), AWS_ENDPOINT_URL_SSM=proxy.url
        )
        assert service.get("/v1/scopes").status == 200
        yield proxy


def test_a_slow_ssm_holds_up_no_request_and_its_new_root_key_still_arrives(service, ssm, stopped_clock):
    ssm.call("PutParameter", "THREADKEEP_API_KEY", Value=NEW_KEY, Type="SecureString", Overwrite=True)
    ssm.age_secrets()
    ssm.stall()
    stopped_clock.hanging.add("SSM")
    assert service.get("/v1/scopes").status == 200
    ssm.wait_for_stalls(1)
    ssm.heal(keep_stalled=True)
    ssm.deliver_stalled()
    eventually(lambda: service.get("/v1/scopes").status == 401, seconds=10)
    assert service.request("GET", "/v1/scopes", key=NEW_KEY).status == 200


def test_the_secrets_outlast_an_outage_of_ssm(service, ssm):
    ssm.answer(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 2\r\n\r\n{}")
    ssm.age_secrets()
    variables.ROOT_KEY.value()
    eventually(lambda: ssm.round_trips > 1)
    assert service.get("/v1/scopes").status == 200


def test_a_deleted_root_key_opens_nothing(service, ssm):
    ssm.call("DeleteParameter", "THREADKEEP_API_KEY")
    ssm.age_secrets()
    eventually(lambda: service.get("/v1/scopes").status == 500, seconds=10)
    assert "THREADKEEP_API_KEY" in service.get("/v1/scopes").json["error"]["message"]


def test_more_secrets_than_one_call_takes_are_read_and_a_missing_optional_one_is_left_out(service):
    path, stored = f"/threadkeep/{uuid.uuid4().hex}", {f"SECRET_{n}": f"value {n}" for n in range(21)}
    for name, value in stored.items():
        service.queues.aws.call("AmazonSSM.PutParameter", Name=f"{path}/{name}", Value=value, Type="SecureString")
    assert SecretStore(path, required=list(stored), optional=["UNSET"]).values() == stored
