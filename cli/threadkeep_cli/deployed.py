"""What AWS knows of a stack: its state, its settings and its queues."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import boto3
from botocore.exceptions import BotoCoreError, ClientError, NoRegionError

from threadkeep_cli.connection import UNAVAILABLE, fail
from threadkeep_cli.secret_names import NAMES
from threadkeep_local.template import read_template

_SSM_BATCH = 10


@dataclass(frozen=True)
class Stack:
    name: str
    status: str
    parameters: dict[str, str]
    outputs: dict[str, str]

    def settings(self) -> dict[str, str]:
        """The settings that its parameters give to every function."""
        variables = read_template()["Globals"]["Function"]["Environment"]["Variables"]
        refs = {name: value.get("Ref") for name, value in variables.items() if isinstance(value, dict)}
        for resource in read_template()["Resources"].values():
            match resource["Type"], resource.get("Properties"):
                case "AWS::SSM::Parameter", {"Name": {"Fn::Sub": path}, "Value": {"Fn::Base64": {"Ref": ref}}}:
                    refs[path.rpartition("/")[2]] = ref
        return {name: self.parameters[ref] for name, ref in refs.items() if ref in self.parameters}


@contextmanager
def aws_session(region: str | None, profile: str | None) -> Iterator[boto3.Session]:
    try:
        yield boto3.Session(profile_name=profile, region_name=region)
    except NoRegionError:
        fail("No AWS region is set. Give the stack's region with --region.")
    except (BotoCoreError, ClientError) as error:
        fail(f"AWS did not take the request: {error}", UNAVAILABLE)


def find_stack(session: boto3.Session, name: str) -> Stack | None:
    try:
        (found,) = session.client("cloudformation").describe_stacks(StackName=name)["Stacks"]
    except ClientError as error:
        if "does not exist" in str(error):
            return None
        raise
    return Stack(
        name=name,
        status=found["StackStatus"],
        parameters={entry["ParameterKey"]: entry.get("ParameterValue", "") for entry in found.get("Parameters", [])},
        outputs={entry["OutputKey"]: entry["OutputValue"] for entry in found.get("Outputs", [])},
    )


def first_failure(session: boto3.Session, name: str) -> str | None:
    """What went wrong first in the latest deploy. The failures after it only follow from it."""
    failure = None
    pages = session.client("cloudformation").get_paginator("describe_stack_events").paginate(StackName=name)
    for event in pages.search("StackEvents"):  # Newest first.
        status, resource = event["ResourceStatus"], event["LogicalResourceId"]
        if resource == name and status in ("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS"):
            break
        if status.endswith("_FAILED"):
            failure = f"{resource}: {event.get('ResourceStatusReason', status)}"
    return failure


def read_secrets(session: boto3.Session, name: str) -> dict[str, str]:
    ssm, paths = session.client("ssm"), [f"/threadkeep/{name}/{secret}" for secret in NAMES]
    return {
        parameter["Name"].rpartition("/")[2]: parameter["Value"]
        for start in range(0, len(paths), _SSM_BATCH)
        for parameter in ssm.get_parameters(Names=paths[start : start + _SSM_BATCH], WithDecryption=True)["Parameters"]
    }
