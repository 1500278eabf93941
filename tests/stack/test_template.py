import json
import tomllib

import pytest

from tests.harness.artifact import ROOT, copy_project, sam
from tests.harness.deployment import ALL_PLATFORMS, Deployment
from threadkeep.client.endpoint import REPLY_SECONDS
from threadkeep.domain.time_budgets import MEMORY_SECONDS, STREAM_SECONDS
from threadkeep_cli import samconfig
from threadkeep_cli.secret_names import NAMES as SECRETS
from threadkeep_local.template import load_application, read_template

FUNCTIONS = load_application().functions
REQUIRED = ["THREADKEEP_SECRETS"]


def test_sam_finds_the_template_valid():
    assert "is a valid SAM Template" in sam("validate", "--lint")


def test_the_template_names_every_function_and_no_other():
    assert {function.folder for function in FUNCTIONS.values()} == {
        path.parent.name for path in ROOT.glob("functions/*/app.py")
    }


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_may_read_the_secrets_that_it_names_and_no_others(name):
    deployment = Deployment(**ALL_PLATFORMS)
    named, readable = deployment.named_secrets(FUNCTIONS[name]), deployment.readable_secrets(FUNCTIONS[name])
    assert named <= readable <= set(SECRETS)
    # Migrate shares the policy that covers both the database and the cache.
    assert readable - named <= ({"THREADKEEP_REDIS_URL", "THREADKEEP_REDIS_TOKEN"} if name == "migrate" else set())


def test_the_streaming_address_has_every_route_and_the_same_settings():
    application, deployment = load_application(), Deployment()
    served = {key.split()[-1]: function for key, function in application.stream_routes.items()}
    wanted = {key.split()[-1]: function for key, function in application.streaming().items()}
    assert served == wanted
    streaming = deployment.environment(FUNCTIONS["reply_stream"])
    del streaming["AWS_LAMBDA_EXEC_WRAPPER"]
    assert streaming == deployment.environment(FUNCTIONS["reply"])


def test_each_limit_of_a_stream_lies_inside_the_next():
    events = read_template()["Resources"]["StreamFunction"]["Properties"]["Events"].values()
    (gateway,) = {event["Properties"]["TimeoutInMillis"] / 1000 for event in events}
    assert {event["Properties"]["ResponseTransferMode"] for event in events} == {"RESPONSE_STREAM"}
    assert 300 + 2 * MEMORY_SECONDS < STREAM_SECONDS < FUNCTIONS["reply_stream"].timeout < gateway < REPLY_SECONDS


def test_no_secret_is_an_environment_variable():
    for function in FUNCTIONS.values():
        assert not Deployment(**ALL_PLATFORMS).environment(function).keys() & set(SECRETS)


@pytest.mark.parametrize("parameters", [{}, ALL_PLATFORMS, *({name: "true"} for name in ALL_PLATFORMS)])
def test_the_deploy_checks_every_secret_that_a_function_requires(parameters):
    deployment = Deployment(EmbeddingModel="none", **parameters)
    others = [deployment.named_secrets(function, REQUIRED) for name, function in FUNCTIONS.items() if name != "migrate"]
    assert deployment.named_secrets(FUNCTIONS["migrate"], REQUIRED) == set().union(*others)


def test_the_chat_queue_and_worker_exist_only_with_a_platform():
    assert Deployment().resources("AWS::SQS::Queue") == {"JobsQueue", "JobsDeadLetters"}
    assert "ChatWorkerFunction" not in Deployment().resources("AWS::Serverless::Function")
    for platform in ALL_PLATFORMS:
        deployment = Deployment(**{platform: "true"})
        assert "ChatQueue" in deployment.resources("AWS::SQS::Queue")
        assert "ChatWorkerFunction" in deployment.resources("AWS::Serverless::Function")


def test_a_message_stays_hidden_while_its_function_runs_and_has_a_dead_letter_queue():
    application = load_application()
    for trigger in application.triggers:
        queue = application.queues[trigger.queue]
        assert queue.visibility_timeout > trigger.function.timeout
        assert application.queues[queue.dead_letters].retention > queue.retention


def test_a_guided_deploy_needs_only_enter_and_offers_the_stack_of_the_secrets(tmp_path, monkeypatch, refusing_url):
    monkeypatch.chdir(copy_project(tmp_path))
    samconfig.write_if_missing(samconfig.Target("mine", "eu-west-3"))
    no_aws = {"AWS_ENDPOINT_URL": refusing_url, "AWS_MAX_ATTEMPTS": "1"}
    said = sam("deploy", "--guided", cwd=tmp_path, variables=no_aws, input="\n" * 100, exit_code=1)
    assert "Stack Name [mine]" in said and "AWS Region [eu-west-3]" in said
    assert refusing_url in said, said  # It got past its questions, to its first call.


def test_the_longest_settings_leave_the_variables_far_below_lambdas_limit():
    longest = {name: "x" * each.get("MaxLength", 0) for name, each in read_template()["Parameters"].items()}
    deployment = Deployment(**longest | ALL_PLATFORMS)
    assert len(deployment.long_settings()) == 4
    assert max(map(len, deployment.long_settings().values())) <= 8192
    for function in FUNCTIONS.values():
        assert len(json.dumps(deployment.environment(function))) < 2500


def test_every_function_that_uses_memory_has_every_setting():
    settings = dict.fromkeys(["SystemPrompt", "ExtractFocus", "NoteWriters", "AllowedSenders"], "set")
    deployment = Deployment(**settings)
    for name in FUNCTIONS.keys() - {"chat_webhook", "migrate"}:
        paths = deployment.environment(FUNCTIONS[name])["THREADKEEP_LONG_SETTINGS"].split(",")
        assert set(paths) == deployment.long_settings().keys()
        assert "THREADKEEP_DATABASE_URL" in deployment.readable_secrets(FUNCTIONS[name])  # One policy covers both.


def test_queues_and_the_schedule_leave_some_of_ten_executions_to_requests():
    template, application = read_template(), load_application()
    busy = len(application.schedules)
    for trigger in application.triggers:
        (event,) = template["Resources"][trigger.function.logical_id]["Properties"]["Events"].values()
        cap = event["Properties"]["ScalingConfig"]["MaximumConcurrency"]
        busy += cap if isinstance(cap, int) else template["Parameters"][cap["Ref"]]["Default"]
    assert busy <= 8


def test_the_package_installs_what_the_layer_ships():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert set(project["dependency-groups"]["layer"]) <= set(project["project"]["dependencies"])
