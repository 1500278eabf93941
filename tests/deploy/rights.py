"""Records the AWS calls that functions make, and checks them against their roles.

MiniStack can enforce IAM, but it checks `GetParameters` against `*` where AWS checks each name.
"""

import json
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import parse_qsl

import urllib3

from threadkeep_local.loopback import LoopbackServer, Response

_SERVICES = {"AmazonSQS": "sqs", "AmazonSSM": "ssm"}
# What Lambda does with a function's role, for a queue trigger.
_TRIGGER_ACTIONS = ("sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes")


@dataclass(frozen=True)
class Call:
    function: str
    action: str
    resource: str


class CallRecorder(LoopbackServer):
    """The functions' AWS endpoint. Each calls it at `/<its name>`, and its requests go on to the emulator."""

    def __init__(self, emulator_url):
        super().__init__(self._forward)
        self.requests = []
        self._emulator_url = emulator_url
        self._http = urllib3.PoolManager(maxsize=16, retries=False)

    def _forward(self, request):
        function, _, path = request.target[1:].partition("/")
        self.requests.append((function, request))
        url = f"{self._emulator_url}/{path}"
        answer = self._http.request(request.method, url, body=request.body, headers=request.headers)
        return Response(answer.status, answer.data, {"Content-Type": answer.headers.get("Content-Type", "")})


def calls_in(request, function):
    """The actions and resources that IAM would check. `function` is the caller's configuration."""
    if "/cloudformation/aws4_request" in request.headers["authorization"]:
        form = dict(parse_qsl(request.body.decode()))
        return {Call(function["FunctionName"], f"cloudformation:{form['Action']}", form["StackName"])}
    _, partition, _, region, account, *_ = function["FunctionArn"].split(":")
    prefix, _, operation = request.headers.get("x-amz-target", "").partition(".")
    assert prefix in _SERVICES, f"Teach this check which rights {request.method} {request.target} needs."
    service = _SERVICES[prefix]
    match json.loads(request.body):
        case {"QueueUrl": url}:
            resources, operation = [url.rpartition("/")[2]], operation.removesuffix("Batch")
        case {"Names": names}:
            resources = [f"parameter{name}" for name in names]
        case {"Name": name}:
            resources = [f"parameter{name}"]
        case _:
            resources = ["*"]
    arns = [f"arn:{partition}:{service}:{region}:{account}:{resource}" for resource in resources]
    return {Call(function["FunctionName"], f"{service}:{operation}", arn) for arn in arns}


class Rights:
    """The roles that CloudFormation has made from the transformed template, as `read` last saw them."""

    def __init__(self, emulator):
        self._iam, self._lambda = emulator.client("iam"), emulator.client("lambda")
        self._functions, self._statements = {}, {}

    def read(self):
        """A function that has been deleted since keeps its last role, for the calls that it made before."""
        for function in self._lambda.list_functions()["Functions"]:
            name = function["FunctionName"]
            self._functions[name] = function
            self._statements[name] = self._read_statements(name)

    def role_of(self, function):
        return self._functions[function]["Role"].rpartition("/")[2]

    def calls(self, requests):
        return {call for function, request in requests for call in calls_in(request, self._functions[function])}

    def calls_of_triggers(self):
        return {
            Call(trigger["FunctionArn"].split(":")[6], action, trigger["EventSourceArn"])
            for trigger in self._lambda.list_event_source_mappings()["EventSourceMappings"]
            for action in _TRIGGER_ACTIONS
        }

    def refused(self, calls):
        return {call for call in calls if not any(_allows(each, call) for each in self._statements[call.function])}

    def _read_statements(self, function):
        role = {"RoleName": self.role_of(function)}
        documents = [
            self._iam.get_role_policy(**role, PolicyName=name)["PolicyDocument"]
            for name in self._iam.list_role_policies(**role)["PolicyNames"]
        ]
        for attached in self._iam.list_attached_role_policies(**role)["AttachedPolicies"]:
            policy = {"PolicyArn": attached["PolicyArn"]}
            version = self._iam.get_policy(**policy)["Policy"]["DefaultVersionId"]
            documents.append(self._iam.get_policy_version(**policy, VersionId=version)["PolicyVersion"]["Document"])
        statements = [statement for document in documents for statement in document["Statement"]]
        for statement in statements:
            is_plain = statement["Effect"] == "Allow" and statement.keys() <= {"Sid", "Effect", "Action", "Resource"}
            assert is_plain, f"Teach this check to read {statement}."
        return statements


def _allows(statement, call):
    return _matches(call.action, statement["Action"]) and _matches(call.resource, statement["Resource"])


def _matches(name, patterns):
    return any(fnmatchcase(name, pattern) for pattern in ([patterns] if isinstance(patterns, str) else patterns))
