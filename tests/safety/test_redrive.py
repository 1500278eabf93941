import json
from datetime import UTC, datetime, timedelta

import boto3
import pytest

from tests.harness.dev import eventually
from tests.harness.talk import SCOPE, history, ok, store
from threadkeep_cli.dead_letters import client_for_dev
from threadkeep_local.running import find_dev_queues


def send(service, queue, body, **ordering):
    service.queues.aws.call("AmazonSQS.SendMessage", QueueUrl=service.queues.url(queue), MessageBody=body, **ordering)


def lose_turns(service, database, *contents):
    """Returns the jobs of turns that were accepted during an outage, and takes them off their queue."""
    database.refuse()
    for content in contents:
        store(service, content)
    database.heal()
    jobs = service.queued()
    service.queues.reset()
    return jobs


def contents(service):
    return [message["content"] for message in history(service)]


def test_dead_turns_are_stored_once_and_in_their_order(service, database, stack, run):
    said = [f"Turn {n}" for n in range(25)]
    jobs = lose_turns(service, database, *said)
    for job in [*reversed(jobs), jobs[0]]:
        send(service, "JobsDeadLetters", job)
    store(service, "Since then")
    result = run("redrive", "--stack", stack.name)
    assert (result.exit_code, result.output) == (0, f"Put 26 back on the jobs queue of {stack.name}.\n")
    service.drain()
    assert contents(service) == [*said, "Since then"]
    assert service.queued("JobsDeadLetters") == []


def test_a_dead_turn_of_a_scope_that_was_erased_since_stays_gone(service, database, stack, run):
    send(service, "JobsDeadLetters", *lose_turns(service, database, "Erase me"))
    ok(service.post("/v1/erase", scope=SCOPE))
    assert run("redrive", "--stack", stack.name).exit_code == 0
    service.drain()
    assert contents(service) == []


def test_a_turn_that_could_outlive_the_record_of_an_erasure_is_not_replayed(service, database, stack, run):
    old, young = map(json.loads, lose_turns(service, database, "Old", "Young"))
    for job, days in ((old, 22), (young, 20)):
        job["turn"]["accepted_at"] = (datetime.now(UTC) - timedelta(days=days)).isoformat()
        send(service, "JobsDeadLetters", json.dumps(job))
    result = run("redrive", "--stack", stack.name)
    assert result.exit_code == 1 and "Left 1 " in result.output
    service.drain()
    assert (contents(service), len(service.queued("JobsDeadLetters"))) == (["Young"], 1)


def test_a_letter_that_cannot_be_put_back_is_not_lost(service, stack, run):
    send(service, "JobsDeadLetters", "not even JSON")
    stack.outputs["JobsQueueUrl"] += "-deleted"
    assert run("redrive", "--stack", stack.name).exit_code == 4
    assert service.queued("JobsDeadLetters") == ["not even JSON"]


def test_chat_messages_are_replayed_only_when_asked_and_keep_their_order(service, stack, run):
    bodies = [json.dumps({"text": n}) for n in range(12)]
    for n, body in enumerate(bodies):
        send(service, "ChatDeadLetters.fifo", body, MessageGroupId="one-thread", MessageDeduplicationId=f"e{n}")
    run("redrive", "--stack", stack.name)
    assert service.queued("ChatQueue.fifo") == []
    assert run("redrive", "--stack", stack.name, "--queue", "chat").exit_code == 0
    assert [(m.body, m.group_id) for m in service.queues.messages("ChatQueue.fifo")] == [
        (b, "one-thread") for b in bodies
    ]


def test_without_a_stack_the_running_devs_dead_letters_are_replayed(service, database, dev, run):
    database.refuse()
    store(service, "Nearly lost", scope="redriven")
    (job,) = service.queued()
    access_key, urls = find_dev_queues()
    sqs = client_for_dev(boto3.Session(), urls["JobsDeadLettersUrl"], access_key)
    sqs.send_message(QueueUrl=urls["JobsDeadLettersUrl"], MessageBody=job)
    assert run("redrive").output == "Put 1 back on the jobs queue of `threadkeep dev`.\n"
    assert [message["content"] for message in eventually(lambda: history(dev, "redriven"))] == ["Nearly lost"]


@pytest.mark.parametrize("command", ["redrive", "doctor"])
def test_with_nowhere_to_go_a_command_asks_for_the_stack(run, tmp_path, command):
    for options, code in [([], 4), (["--region", "eu-west-1"], 2)]:
        result = run(command, *options, THREADKEEP_STATE_DIR=str(tmp_path))
        assert result.exit_code == code and "stack" in result.output


def test_a_missing_stack_or_queue_is_named(stack, run):
    assert "no stack named other" in run("redrive", "--stack", "other").output
    del stack.outputs["ChatQueueUrl"]
    assert "has no chat queue" in run("redrive", "--stack", stack.name, "--queue", "chat").output
