"""One stack, from its first deploy to `sam delete`. Each test but the last leaves it working."""

import re

import psycopg
import pytest

from tests.deploy.emulator import REGION, eventually
from tests.deploy.owner import STACK
from tests.fakes.model import DEFAULT_ANSWER
from tests.harness.artifact import copy_project
from tests.harness.talk import fact, recall, say, store

pytestmark = pytest.mark.deploy


@pytest.fixture(scope="module", autouse=True)
def first_deploy(owner, database, model):
    copy_project(owner.clone)
    owner.threadkeep(
        "secrets", "set", "--region", REGION, THREADKEEP_DATABASE_URL=database.url, OPENAI_API_KEY=model.key
    )
    owner.configure(ModelUrl=model.url, QuietSeconds=5)
    owner.build()
    return owner.sam("deploy")


def test_a_first_deploy_asks_nothing_and_names_the_command_that_checks_it(owner, first_deploy):
    assert owner.status == "CREATE_COMPLETE"
    assert "NextStep" in first_deploy
    owner.api()  # Asserts that the address that `doctor` will call is the emulator's.
    report = owner.threadkeep(*owner.outputs["NextStep"].partition(" threadkeep ")[2].split(), exit_code=1)
    assert re.search(r"^ok +stack +CREATE_COMPLETE", report, re.M) and re.search(r"^ok +service", report, re.M)
    # It is right about these two: Lambda could not reach servers on loopback.
    faults = re.findall(r"^fault +settings +(\w+) names this computer", report, re.M)
    assert faults == ["OPENAI_BASE_URL", "THREADKEEP_DATABASE_URL"]


def test_the_stream_address_serves_the_same_routes(owner):
    api = owner.api("StreamUrl")
    store(api, "Kim plays the oboe", scope="stream")
    assert say(api, "Hello", scope="stream", learn=False)["reply"] == DEFAULT_ANSWER
    eventually(lambda: "oboe" in recall(api, "oboe", scope="stream")["context"])
    assert "Kim plays the oboe" in api.said("stream")


def test_a_conversation_is_learned_through_the_schedule_and_the_queue(owner, model):
    model.extract.always({"facts": [fact("Has a beagle.", "adopted a beagle")]})
    api = owner.api()
    owner.deliver_jobs(False)
    turn = {"content": "We adopted a beagle", "id": "first"}
    eventually(lambda: "database" not in store(api, turn, scope="kim")["degraded"])
    assert say(api, "Any advice?", scope="kim")["reply"] == DEFAULT_ANSWER

    # Without the turns' own jobs, only the sweeper can find the thread quiet.
    owner.emulator.client("sqs").purge_queue(QueueUrl=owner.outputs["JobsQueueUrl"])
    owner.deliver_jobs(True)
    eventually(lambda: "Has a beagle." in recall(api, "pet dog", scope="kim")["context"])
    owner.check_rights()
    sweeper = owner.resources["SweeperFunction"]
    assert "sqs:SendMessage" in {call.action for call in owner.calls if call.function == sweeper}


def test_a_platform_that_is_switched_on_stays_on_after_the_next_deploy(owner, telegram):
    def is_answered(number):
        sender, chat = {"id": 7, "is_bot": False, "first_name": "Kim"}, {"id": 7, "type": "private"}
        message = {"message_id": number, "date": 1, "from": sender, "chat": chat, "text": "Hello"}
        signed = {"X-Telegram-Bot-Api-Secret-Token": "hook-secret"}
        update = {"update_id": number, "message": message}
        assert owner.api().request("POST", "/webhooks/telegram", update, headers=signed, key=None).status == 200
        return eventually(lambda: len(telegram.posts) >= number)

    secrets = {"TELEGRAM_BOT_TOKEN": telegram.token, "TELEGRAM_WEBHOOK_SECRET": "hook-secret"}
    owner.threadkeep("secrets", "set", *secrets, **secrets)
    owner.sam("deploy", "--parameter-overrides", "EnableTelegram=true")
    assert is_answered(1)
    before = owner.resources

    owner.configure(LogRetentionDays=7)
    assert "Successfully created/updated" in owner.sam("deploy")
    assert owner.resources == before
    assert is_answered(2)


def test_a_deploy_with_the_database_down_rolls_back_and_succeeds_later(owner, database):
    store(owner.api(), "Said before the outage", scope="outage", learn=False)
    eventually(lambda: owner.api().said("outage"))
    owner.threadkeep("secrets", "set", "DISCORD_PUBLIC_KEY", DISCORD_PUBLIC_KEY="ab" * 32)
    owner.configure(EnableDiscord="true")  # A change that runs the migration again.
    database.refuse()
    database.cut()
    owner.sam("deploy", exit_code=1)
    assert owner.status == "UPDATE_ROLLBACK_COMPLETE"
    assert "database" in owner.reason_of_failure()

    database.heal()
    owner.sam("deploy")
    assert owner.status == "UPDATE_COMPLETE"
    assert "cloudformation:DescribeStacks" in {call.action for call in owner.calls}  # How a rollback is recognised.
    assert owner.api().said("outage") == ["Said before the outage"]


@pytest.mark.parametrize(
    ("policy", "action", "resource"),
    [("SendJobs", "sqs:SendMessage", "JobsQueue"), ("ReadRootKey", "ssm:GetParameters", "/THREADKEEP_API_KEY")],
)
def test_the_check_of_rights_fails_for_a_role_that_lacks_one(owner, policy, action, resource):
    store(owner.api(), "This is queued to be embedded", scope="rights")
    function = owner.resources["AppendTurnFunction"]
    iam, rights = owner.emulator.client("iam"), owner.rights
    attachment = {"RoleName": rights.role_of(function), "PolicyArn": owner.resources[policy]}
    iam.detach_role_policy(**attachment)
    try:
        rights.read()
        (refused,) = rights.refused(rights.calls(owner.emulator.recorder.requests))
    finally:
        iam.attach_role_policy(**attachment)
    assert (refused.function, refused.action) == (function, action)
    assert resource in refused.resource


def test_sam_delete_removes_the_stack_and_leaves_the_data_and_the_secrets(owner, database):
    store(owner.api(), "Outlives the stack", scope="last", learn=False)
    eventually(lambda: owner.api().said("last"))
    owner.sam("delete", "--no-prompts")

    client = owner.emulator.client
    assert STACK not in {stack["StackName"] for stack in owner.cloudformation.describe_stacks()["Stacks"]}
    assert client("lambda").list_functions()["Functions"] == []
    assert client("sqs").list_queues().get("QueueUrls", []) == []
    assert client("events").list_rules()["Rules"] == []
    assert client("ssm").get_parameter(Name=f"/threadkeep/{STACK}/THREADKEEP_API_KEY")
    with psycopg.connect(database.url) as connection:
        assert ("Outlives the stack",) in connection.execute("SELECT content FROM threadkeep.messages")
