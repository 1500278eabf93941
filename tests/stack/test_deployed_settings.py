"""What a function makes of the variables and SSM values that the template gives it."""

import subprocess
import sys
import uuid

import pytest

from tests.harness.artifact import ROOT
from tests.harness.deployment import Deployment
from threadkeep.errors import Misconfigured
from threadkeep.runtime import variables
from threadkeep_local.template import load_application

SENDERS = tuple(f"slack:U{number:010}" for number in range(200))
PERSONA = "Говори {{кратко}}.\n" * 120


def deploy(service, function, secrets, **parameters):
    """Fills SSM, and returns the function's variables."""
    stack = f"stack-{uuid.uuid4().hex}"
    deployment = Deployment(**{"AWS::StackName": stack}, **parameters)
    values = {f"/threadkeep/{stack}/{name}": value for name, value in secrets.items()} | deployment.long_settings()
    for path, value in values.items():
        service.queues.aws.call("AmazonSSM.PutParameter", Name=path, Value=value, Type="String")
    return deployment.environment(load_application().functions[function])


def test_long_settings_arrive_whole_and_a_lost_list_lets_nobody_in(service):
    lists = dict.fromkeys(["AllowedSenders", "NoteWriters"], ",".join(SENDERS))
    secrets = {"THREADKEEP_DATABASE_URL": service.database_url}
    given = deploy(service, "chat_worker", secrets, SystemPrompt=PERSONA, **lists)
    service.configure(**{name: value for name, value in given.items() if "SECRETS" in name or "LONG" in name})
    assert (variables.SYSTEM_PROMPT.value(), variables.EXTRACT_FOCUS.value()) == (PERSONA, None)
    assert variables.ALLOWED_SENDERS.value() == variables.NOTE_WRITERS.value() == SENDERS

    senders = f"{given['THREADKEEP_SECRETS_PATH']}/settings/THREADKEEP_ALLOWED_SENDERS"
    service.queues.aws.call("AmazonSSM.DeleteParameter", Name=senders)
    variables.forget_secrets()
    with pytest.raises(Misconfigured, match="THREADKEEP_ALLOWED_SENDERS"):
        variables.ALLOWED_SENDERS.value()


def test_the_webhook_has_its_secrets_and_its_queue_before_its_first_request(service):
    given = deploy(service, "chat_webhook", {"TELEGRAM_WEBHOOK_SECRET": "dummy"}, EnableTelegram="true")
    code = (
        "import app, sys; from threadkeep import wiring; "
        "print(*vars(wiring._services), *{'botocore', 'boto3', 'psycopg', 'openai', 'pydantic'} & {*sys.modules})"
    )
    environment = service.queues.environment() | given | {"AWS_LAMBDA_FUNCTION_NAME": "webhook"}
    folder = ROOT / "functions/chat_webhook"
    done = subprocess.run([sys.executable, "-B", "-c", code], cwd=folder, env=environment, capture_output=True)
    assert done.stdout.split() == [b"chat_queue", b"botocore"], done.stderr
