"""An alarm on a metric that nothing emits never fires, and nothing says so."""

import json

import pytest

from tests.harness.deployment import Deployment
from tests.harness.talk import SCOPE, say
from threadkeep_local.template import read_template

ALARM = "AWS::CloudWatch::Alarm"


def alarms():
    return [resource["Properties"] for resource in read_template()["Resources"].values() if resource["Type"] == ALARM]


def test_the_functions_emit_each_metric_that_an_alarm_watches(service, database, capsys):
    service.sweep()
    database.refuse()
    say(service, "Hello")
    assert service.get("/v1/memories", scope=SCOPE).status == 503

    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines() if line.startswith('{"_aws"')]
    emitted = {
        (group["Namespace"], metric["Name"], *group["Dimensions"][0], line["service"])
        for line in lines
        for group in line["_aws"]["CloudWatchMetrics"]
        for metric in group["Metrics"]
    }
    service_name = read_template()["Globals"]["Function"]["Environment"]["Variables"]["POWERTOOLS_SERVICE_NAME"]
    own = [alarm for alarm in alarms() if not alarm["Namespace"].startswith("AWS/")]
    assert {alarm["MetricName"] for alarm in own} == {"BacklogAgeSeconds", "Errors", "DegradedReplies"}
    for alarm in own:
        (dimension,) = alarm["Dimensions"]
        assert dimension["Value"] == service_name
        assert (alarm["Namespace"], alarm["MetricName"], dimension["Name"], "threadkeep-test") in emitted


def test_every_dead_letter_queue_has_an_alarm():
    watched = [dimension["Value"] for alarm in alarms() for dimension in alarm["Dimensions"]]
    queues = [name for name in read_template()["Resources"] if name.endswith("DeadLetters")]
    assert len(queues) == 2 and all({"Fn::GetAtt": f"{queue}.QueueName"} in watched for queue in queues)


@pytest.mark.parametrize("address", ["", "owner@example.com"])
def test_alarms_are_mailed_only_if_an_address_is_given(address):
    assert all(alarm["AlarmActions"] == [{"Ref": "AlarmTopic"}] for alarm in alarms())
    assert bool(Deployment(AlarmEmail=address).resources("AWS::SNS::Subscription")) == bool(address)
