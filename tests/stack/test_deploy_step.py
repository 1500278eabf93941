"""The migration as CloudFormation runs it."""

import json
import runpy

import pytest

from tests.harness.artifact import ROOT
from tests.harness.talk import CLOSED_PORT
from threadkeep_local.loopback import LoopbackServer, Response
from threadkeep_local.template import read_template


class Context:
    def get_remaining_time_in_millis(self):
        return 600_000


@pytest.fixture
def deploy_step(service, stack):
    """Sends an event to the function, and returns what it reports."""
    handler = runpy.run_path(str(ROOT / "functions/migrate/app.py"))["handler"]

    def send(request_type, **fields):
        reports = []
        with LoopbackServer(lambda request: reports.append(json.loads(request.body)) or Response(200)) as server:
            ids = {"StackId": stack.name, "RequestId": "request", "LogicalResourceId": "Migration"}
            handler({"RequestType": request_type, "ResponseURL": server.url, **ids, **fields}, Context())
        (report,) = reports
        return report

    return send


def test_a_database_that_is_down_fails_the_update_and_not_its_rollback(service, stack, deploy_step):
    service.configure(THREADKEEP_DATABASE_URL=CLOSED_PORT.replace("http", "postgresql"))
    outcomes = {"UPDATE_IN_PROGRESS": "FAILED", "UPDATE_ROLLBACK_IN_PROGRESS": "SUCCESS", None: "FAILED"}
    for stack.status, outcome in outcomes.items():
        assert deploy_step("Update")["Status"] == outcome, stack.status


def test_a_platform_that_is_on_goes_off_only_when_asked(stack, deploy_step):
    def update(before, after):
        old, new = {"Platforms": f"false {before} false true"}, {"Platforms": f"false {after} false true"}
        return deploy_step("Update", OldResourceProperties=old, ResourceProperties=new)

    stack.status = "UPDATE_IN_PROGRESS"
    refused = update("true", "false")
    assert refused["Status"] == "FAILED" and "change EnableTelegram from true to false" in refused["Reason"]
    for change in [("false", "true"), ("true", "remove"), ("remove", "false")]:
        assert update(*change)["Status"] == "SUCCESS"
    stack.status = "UPDATE_ROLLBACK_IN_PROGRESS"  # Of a deploy that switched it on.
    assert update("true", "false")["Status"] == "SUCCESS"


def test_an_older_stack_meets_a_paused_database_before_its_migration_is_updated():
    resources = read_template()["Resources"]
    first = resources[resources["Migration"]["DependsOn"]]
    assert first["Properties"].keys() == {"ServiceToken", "ServiceTimeout"}  # Nothing that would ever update it.
    assert first["Properties"]["ServiceToken"] == resources["Migration"]["Properties"]["ServiceToken"]
