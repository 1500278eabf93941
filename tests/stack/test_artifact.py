"""What `sam build` makes, run under Lambda's own runtime client."""

import json
import shutil
import sys
import threading
from pathlib import Path

import psutil
import pytest
from openai import OpenAI

from tests.fakes import responses_api
from tests.fakes.bedrock import ANSWER, Bedrock, use
from tests.fakes.issuer import Issuer
from tests.fakes.model import DEFAULT_ANSWER, Stream
from tests.harness.api import HttpApi
from tests.harness.artifact import HOST_ARCHITECTURE, Artifact
from tests.harness.deployment import ALL_PLATFORMS, DeployedStack
from tests.harness.programs import require
from tests.harness.streams import HeldAnswer
from threadkeep import Client
from threadkeep.errors import InvalidInput
from threadkeep_local.loopback import LoopbackServer, Response, json_response

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the layer holds Linux binaries")

MB = 1024 * 1024


@pytest.fixture(scope="module")
def artifact(tmp_path_factory):
    require("make")
    return Artifact(tmp_path_factory.mktemp("artifact"))


@pytest.fixture
def secrets(service, servers):
    service.use_empty_database()
    return {
        "THREADKEEP_API_KEY": service.key,
        "THREADKEEP_DATABASE_URL": service.database_url,
        "THREADKEEP_REDIS_URL": servers.upstash_url,
        "THREADKEEP_REDIS_TOKEN": servers.upstash_token,
        "OPENAI_API_KEY": service.model.key,
    }


def run_migration(stack, request_type="Create"):
    """Sends CloudFormation's event, and returns what the function reports back."""
    reports = []
    with LoopbackServer(lambda request: reports.append(request) or Response(200)) as cloudformation:
        event = {
            "RequestType": request_type,
            "ResponseURL": f"{cloudformation.url}/report?signature=1",
            "StackId": "stack",
            "RequestId": "request",
            "ResourceType": "Custom::Migration",
            "LogicalResourceId": "Migration",
            "ResourceProperties": {},
        }
        stack.invoke("migrate", event)
    (report,) = reports
    assert (report.method, report.target) == ("PUT", "/report?signature=1")
    return json.loads(report.body)


def undegraded(stack, path, **body):
    """Built functions run on the real clock, where a pause on the machine can degrade one answer."""
    for _ in range(3):
        if not (answer := stack.post(path, **body).json)["degraded"]:
            return answer
    raise AssertionError(answer)


def assert_the_stream_address_streams(stack, model):
    held = HeldAnswer("A ", "beagle.")
    model.chat.then(held.stream)
    with LoopbackServer(stack.stream_gateway) as address, Client(f"{address.url}/live", stack.key) as client:
        with client.reply("a b+c", "Which breed?", stream=True) as stream:
            assert next(iter(stream)) == "A "
            held.go_on()
            assert (stream.result().reply, stream.result().stored) == ("A beagle.", True)
        assert [message.content for message in client.messages("a b+c")] == ["A beagle.", "Which breed?"]
        assert client.reply("s", "And whole?").reply == DEFAULT_ANSWER
        with pytest.raises(InvalidInput):
            client.reply("", "No scope", stream=True)

        held = HeldAnswer("A ", "beagle.")
        model.chat.then(held.stream)
        with OpenAI(base_url=f"{client.url}/v1", api_key=stack.key, max_retries=0) as sdk:
            question = [{"role": "user", "content": "Which breed?"}]
            chunks = sdk.chat.completions.create(model="any", user="sdk", messages=question, stream=True)
            assert next(chunks).choices[0].delta.content == "A "
            held.go_on()
            assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "beagle."

            whole = responses_api.response({}, responses_api.output_items({"content": "A beagle."}))
            steps, go_on = responses_api.events(whole, lambda _: ["A ", "beagle."]), threading.Event()
            model.responses.then(Stream(*steps[:5], go_on.wait, *steps[5:]))
            events = sdk.responses.create(model="any", user="sdk", input="Sure?", stream=True, timeout=20)
            try:
                assert next(event.delta for event in events if event.type == "response.output_text.delta") == "A "
            finally:
                go_on.set()
            assert list(events)[-1].response.threadkeep == {"stored": True, "degraded": []}

        stage = HttpApi(client.url, None)
        for secret, status in [("hook-secret", 200), ("another", 401)]:
            signed = {"X-Telegram-Bot-Api-Secret-Token": secret}
            assert stage.request("POST", "/webhooks/telegram", {"update_id": 2}, headers=signed).status == status


def test_the_layer_is_small_and_holds_all_of_our_files_with_bytecode_that_ignores_file_times(artifact, tmp_path):
    assert Path(shutil.make_archive(tmp_path / "layer", "zip", artifact.layer.parent)).stat().st_size < 50 * MB
    sql = list(artifact.project.glob("layers/**/*.sql"))
    assert len(list(artifact.layer.glob("threadkeep/**/*.sql"))) == len(sql) > 0
    for source in artifact.layer.rglob("*.py"):
        bytecode = (source.parent / "__pycache__" / f"{source.stem}.cpython-313.pyc").read_bytes()
        assert int.from_bytes(bytecode[4:8], "little") == 0b01  # PEP 552: by hash, unchecked.


def test_the_other_architecture_builds_too(tmp_path):
    require("make")
    other, elf_machine = ("arm64", 0xB7) if HOST_ARCHITECTURE == "x86_64" else ("x86_64", 0x3E)
    assert {library.read_bytes()[18] for library in Artifact(tmp_path, other).layer.rglob("*.so")} == {elf_machine}


def test_every_built_function_does_its_job_with_only_the_layer_and_its_own_secrets(artifact, service, secrets):
    posted, actions = [], set()
    service.model.extract.then({"facts": [{"text": "Has a beagle.", "quote": "adopted a beagle"}]})
    service.queues.aws.listeners.append(actions.add)

    def telegram(request):
        posted.append(request.body.decode())
        return json_response(200, {"ok": True, "result": {"id": 1, "message_id": 2, "username": "bot"}})

    secrets |= {"TELEGRAM_WEBHOOK_SECRET": "hook-secret", "TELEGRAM_BOT_TOKEN": "1:dummy"}
    with (
        LoopbackServer(telegram) as platform,
        DeployedStack(
            artifact,
            service.queues,
            secrets,
            {"THREADKEEP_TELEGRAM_API_URL": platform.url},
            ModelUrl=service.model.url,
            EnableTelegram="true",
        ) as stack,
    ):
        assert run_migration(stack)["Status"] == "SUCCESS"
        turn = stack.post("/v1/turns", scope="s", messages=[{"role": "user", "content": "We adopted a beagle"}])
        assert turn.json["stored"] == 1
        assert stack.post("/v1/flush", scope="s").status == 202
        stack.drain()
        stack.invoke("sweeper", {})
        assert "Has a beagle." in undegraded(stack, "/v1/recall", scope="s", query="pet dog")["context"]
        replied = undegraded(stack, "/v1/reply", scope="s", message="What pet do I have?")
        assert (replied["reply"], replied["stored"]) == (DEFAULT_ANSWER, True)

        sender = {"id": 7, "is_bot": False, "first_name": "Kim"}
        message = {"message_id": 1, "date": 1, "from": sender, "chat": {"id": 7, "type": "private"}, "text": "Hello"}
        signed = {"X-Telegram-Bot-Api-Secret-Token": "hook-secret"}
        update = {"update_id": 1, "message": message}
        assert stack.request("POST", "/webhooks/telegram", json=update, headers=signed, key=None).status == 200
        stack.drain()
        assert any("scripted model" in body for body in posted)

        assert_the_stream_address_streams(stack, service.model)

        assert stack.started.keys() == service.queues.application.functions.keys()
        memory = {name: psutil.Process(each.process.pid).memory_info().rss for name, each in stack.started.items()}
        assert max(memory.values()) < 160 * MB, memory
    service.queues.aws.listeners.remove(actions.add)
    assert {action for action in actions if action.startswith("Get")} == {"GetParameters"}  # All that IAM allows.


def test_a_signed_in_user_streams_from_a_page_with_only_the_layer(artifact, service, secrets):
    page = {"Origin": "https://coach.example"}
    with (
        Issuer() as issuer,
        DeployedStack(
            artifact,
            service.queues,
            secrets,
            {},
            ModelUrl=service.model.url,
            JwtIssuer=issuer.issuer,
            CorsOrigins=page["Origin"],
            SystemPrompt="You are a coach.",
        ) as stack,
        LoopbackServer(stack.stream_gateway) as address,
    ):
        assert run_migration(stack)["Status"] == "SUCCESS"
        user = HttpApi(f"{address.url}/live", issuer.token())
        asked = user.request("OPTIONS", "/v1/reply", headers=page | {"Access-Control-Request-Method": "POST"}, key=None)
        answer = user.request("POST", "/v1/reply", {"message": "Hello", "stream": True}, headers=page)
        assert asked.status == answer.status == 200 and DEFAULT_ANSWER in answer.text
        assert [each.headers["Access-Control-Allow-Origin"] for each in (asked, answer)] == [page["Origin"]] * 2
        assert service.model.chat_requests[-1]["messages"][0]["content"].startswith("You are a coach.")


def test_the_built_functions_use_bedrock_with_their_role_and_no_key(artifact, service, secrets, remembering_embedder):
    del secrets["OPENAI_API_KEY"]
    with Bedrock(remembering_embedder, service.queues.environment()) as bedrock:
        address = {"AWS_ENDPOINT_URL_BEDROCK_RUNTIME": bedrock.url}
        with DeployedStack(artifact, service.queues, secrets, address, ModelUrl="bedrock") as stack:
            assert run_migration(stack)["Status"] == "SUCCESS"
            bedrock.then([{"text": json.dumps({"facts": [{"text": "Has a beagle.", "quote": "adopted a beagle"}]})}])
            stack.post("/v1/turns", scope="s", messages=[{"role": "user", "content": "We adopted a beagle"}])
            stack.post("/v1/flush", scope="s")
            stack.drain()
            assert "Has a beagle." in undegraded(stack, "/v1/recall", scope="s", query="pet dog")["context"]
            bedrock.then([use("search_memory", query="pet dog")])
            with (
                LoopbackServer(stack.stream_gateway) as gateway,
                Client(f"{gateway.url}/live", stack.key) as client,
                client.reply("s", "Which breed?", stream=True) as stream,
            ):
                assert "".join(stream) == ANSWER
    assert "toolResult" in bedrock.chats[-1]["messages"][-1]["content"][0]
    assert {action for action, _ in bedrock.calls} == {"converse", "converse-stream", "invoke"}


def test_a_missing_secret_fails_the_deploy_by_name_but_never_its_rollback(artifact, service, secrets):
    with DeployedStack(artifact, service.queues, secrets, ModelUrl=service.model.url, **ALL_PLATFORMS) as stack:
        report = run_migration(stack)
        assert report["Status"] == "FAILED"
        assert "SLACK_BOT_TOKEN" in report["Reason"]
        assert "WHATSAPP_ACCESS_TOKEN" in report["Reason"]
        assert "THREADKEEP_DATABASE_URL" not in report["Reason"]
        assert run_migration(stack, "Delete")["Status"] == "SUCCESS"


def test_a_platform_that_is_off_refuses_even_its_stored_secret(artifact, service):
    with DeployedStack(artifact, service.queues, {"TELEGRAM_WEBHOOK_SECRET": "hook-secret"}) as stack:
        signed = {"X-Telegram-Bot-Api-Secret-Token": "hook-secret"}
        assert (
            stack.request("POST", "/webhooks/telegram", json={"update_id": 1}, headers=signed, key=None).status == 401
        )
