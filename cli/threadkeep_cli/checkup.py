"""Choose where `threadkeep doctor` runs its checks: in the service if it answers, else on this computer."""

import os
from collections.abc import Iterator
from contextlib import closing

import boto3

from threadkeep import Client
from threadkeep.api.findings import Finding, Findings
from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep.errors import Forbidden, ThreadkeepError, Unauthorized
from threadkeep.services import Services
from threadkeep.usecases.admin.doctor.examine import examine
from threadkeep_cli import dead_letters, deployed
from threadkeep_cli.secret_names import DATABASE_URL, NAMES, ROOT_KEY


def check_service(client: Client) -> list[Finding]:
    answered, findings = _ask(client)
    if not answered and os.environ.get(DATABASE_URL):
        findings += check_here()
    return findings


def check_here(*, for_lambda: bool = False) -> list[Finding]:
    """With the settings in the environment."""
    with closing(Services()) as services:
        return examine(services, for_lambda=for_lambda)


def check_stack(session: boto3.Session, name: str) -> list[Finding]:
    stack, secrets = deployed.find_stack(session, name), deployed.read_secrets(session, name)
    findings = [_judge_state(session, name, stack, secrets)]
    if stack is not None:
        findings += [*_missing_secrets(stack, secrets), *_dead_letters(session, stack)]
        if "Url" in stack.outputs and ROOT_KEY in secrets:
            with Client(stack.outputs["Url"], secrets[ROOT_KEY]) as client:
                answered, said = _ask(client)
            findings += said
            if answered:
                return findings
    # The stack's values take the place of this shell's, and this shell's keys go to none of the stack's servers.
    os.environ.update(dict.fromkeys([*NAMES, "THREADKEEP_SECRETS_PATH", "THREADKEEP_JOBS_QUEUE_URL"], ""))
    os.environ.update(secrets | (stack.settings() if stack else {}))
    return findings + check_here(for_lambda=True)


def _ask(client: Client) -> tuple[bool, list[Finding]]:
    try:
        found = Findings.model_validate(client.request("POST", "/v1/doctor")).findings
    except (Unauthorized, Forbidden):
        message = f"It answers, but only the root key may run the checks. Put that in {ROOT_KEY}."
    except ThreadkeepError as error:
        message = error.message
    else:
        return True, [Finding(check="service", level="ok", message=f"It answers at {client.url}."), *found]
    return False, [Finding(check="service", level="fault", message=message)]


def _judge_state(session: boto3.Session, name: str, stack: deployed.Stack | None, secrets: dict[str, str]) -> Finding:
    if stack is None:
        message = f"{session.region_name} has no stack named {name} yet. Its secrets are checked from here."
        return Finding(check="stack", level="warning", message=message)
    if "ROLLBACK" in stack.status or "FAILED" in stack.status:
        next_step = _way_back(stack, session.region_name)
        reason = deployed.first_failure(session, name) or stack.status
        for secret, value in secrets.items():  # These words are not ours.
            reason = reason.replace(value, f"<{secret}>")
        return Finding(
            check="stack", level="fault", message=f"The last deploy failed ({reason}). Fix that, {next_step}."
        )
    return Finding(check="stack", level="ok" if stack.status.endswith("_COMPLETE") else "warning", message=stack.status)


def _way_back(stack: deployed.Stack, region: str) -> str:
    """What CloudFormation needs before it takes another deploy."""
    if stack.status.endswith("_IN_PROGRESS"):
        return "wait for the rollback to end, and check again"
    if stack.status == "UPDATE_ROLLBACK_FAILED":
        resume = f"aws cloudformation continue-update-rollback --stack-name {stack.name} --region {region}"
        return f"run `{resume}`, and deploy again"
    if stack.status.startswith(("ROLLBACK", "DELETE")):  # It was never created, or is half gone.
        return "run `sam delete`, and deploy"
    return "and deploy again"


def _missing_secrets(stack: deployed.Stack, secrets: dict[str, str]) -> Iterator[Finding]:
    prefixes = tuple(p.secret_prefix for p in PLATFORMS if stack.parameters.get(p.switch) == "true")
    if missing := " ".join(name for name in NAMES if name.startswith(prefixes) and name not in secrets):
        message = (
            f"A chat platform is on without its secrets. Run: threadkeep secrets set {missing} --stack {stack.name}"
        )
        yield Finding(check="secrets", level="fault", message=message)


def _dead_letters(session: boto3.Session, stack: deployed.Stack) -> Iterator[Finding]:
    for queue, (output, _) in dead_letters.QUEUES.items():
        if output not in stack.outputs:
            continue
        if waiting := dead_letters.count(session.client("sqs"), stack.outputs[output]):
            fix = f"Fix the other problems, then run: threadkeep redrive --stack {stack.name} --queue {queue}"
            yield Finding(check="dead letters", level="fault", message=f"{waiting:,} from the {queue} queue. {fix}")
        else:
            yield Finding(check="dead letters", level="ok", message=f"None from the {queue} queue.")
