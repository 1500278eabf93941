"""What template.yaml gives each function under some parameters: its variables and its rights to secrets."""

import re
import uuid
from base64 import b64encode
from contextlib import ExitStack

from tests.fakes.streaming_lambda import RestGateway
from tests.harness.api import Answer, Api
from tests.harness.artifact import BuiltFunction
from tests.harness.service import deliver_all
from threadkeep_local.gateway import Gateway
from threadkeep_local.template import read_template

STACK = "threadkeep-test"
ALL_PLATFORMS = dict.fromkeys(("EnableSlack", "EnableTelegram", "EnableDiscord", "EnableWhatsApp"), "true")


class Deployment:
    """`values` are parameters, or what a Ref to a resource gives. Any other Ref gives its own name."""

    def __init__(self, **values):
        self._template = read_template()
        defaults = {name: str(parameter["Default"]) for name, parameter in self._template["Parameters"].items()}
        self._values = defaults | {"AWS::StackName": STACK} | values
        self._values |= {name: self._properties(name)["Name"] for name in self.resources("AWS::SSM::Parameter")}

    def long_settings(self):
        """The values that the stack writes to SSM, by path."""
        return {each["Name"]: each["Value"] for each in map(self._properties, self.resources("AWS::SSM::Parameter"))}

    def environment(self, function):
        own = self._properties(function.logical_id)["Environment"]["Variables"]
        return self._resolve(self._template["Globals"]["Function"]["Environment"]["Variables"]) | own

    def named_secrets(self, function, lists=("THREADKEEP_SECRETS", "THREADKEEP_OPTIONAL_SECRETS")):
        variables = self.environment(function)
        return {name for key in lists for name in variables.get(key, "").split(",") if name}

    def _statements(self, function):
        """Those of the function's managed policies."""
        match self._properties(function.logical_id):
            case {"Role": {"Fn::GetAtt": arn}}:
                policies = self._properties(arn.removesuffix(".Arn"))["ManagedPolicyArns"]
            case {"Policies": listed}:
                policies = [name for name in listed if isinstance(name, str)]
        named = [name for name in policies if name in self._template["Resources"]]
        return [statement for name in named for statement in self._properties(name)["PolicyDocument"]["Statement"]]

    def readable_secrets(self, function):
        path = self.environment(function)["THREADKEEP_SECRETS_PATH"]
        return {
            arn.partition(f":parameter{path}/")[2]
            for statement in self._statements(function)
            if statement["Action"] == "ssm:GetParameters"
            for arn in statement["Resource"]
            if not arn.endswith("/settings/*")
        }

    def callable_models(self, function):
        """The names of Bedrock's models and profiles. A right that holds only through a profile counts as that one."""
        arns = []
        for statement in self._statements(function):
            if "bedrock:" in str(statement["Action"]):
                through = statement.get("Condition", {}).get("StringEquals", {}).get("bedrock:InferenceProfileArn")
                granted = through or statement["Resource"]
                arns += [granted] if isinstance(granted, str) else granted
        return {arn.partition("/")[2] for arn in arns if arn != "AWS::NoValue"}

    def resources(self, kind):
        """The logical ids of that type that exist."""
        return {
            name
            for name, resource in self._template["Resources"].items()
            if resource["Type"] == kind
            and ("Condition" not in resource or self._resolve({"Condition": resource["Condition"]}))
        }

    def _properties(self, logical_id):
        return self._resolve(self._template["Resources"][logical_id]["Properties"])

    def _resolve(self, node):
        match node:
            case {"Ref": name}:
                return self._values.get(name, name)
            case {"Fn::Sub": text}:
                return re.sub(r"\$\{(.+?)}", lambda found: self._resolve({"Ref": found[1]}), text)
            case {"Fn::Base64": text}:
                return b64encode(self._resolve(text).encode()).decode()
            case {"Fn::Join": [separator, parts]}:
                return separator.join(self._resolve(parts))
            case {"Fn::If": [condition, yes, no]}:
                return self._resolve(yes if self._resolve({"Condition": condition}) else no)
            case {"Condition": str(name)}:
                return self._resolve(self._template["Conditions"][name])
            case {"Fn::Equals": [left, right]}:
                return self._resolve(left) == self._resolve(right)
            case {"Fn::Not": [condition]}:
                return not self._resolve(condition)
            case {"Fn::And": conditions}:
                return all(self._resolve(conditions))
            case {"Fn::Or": conditions}:
                return any(self._resolve(conditions))
            case dict():
                return {key: self._resolve(value) for key, value in node.items()}
            case list():
                return [self._resolve(value) for value in node]
        return node


class DeployedStack(Api, ExitStack):
    """The built functions with the variables that the template gives them, and their secrets in moto's SSM."""

    def __init__(self, artifact, queues, secrets, variables=None, logs=None, **parameters):
        super().__init__()
        self.key = secrets.get("THREADKEEP_API_KEY")
        self.started = {}
        self._artifact = artifact
        self._logs = logs
        self._queues = queues
        urls = {name.removesuffix(".fifo"): queues.url(name) for name in queues.application.queues}
        stack = f"stack-{uuid.uuid4().hex}"
        self._deployment = Deployment(**{"AWS::StackName": stack}, **urls, **parameters)
        aws = {name: value for name, value in queues.environment().items() if name.startswith("AWS_")}
        self._variables = aws | (variables or {})
        self._gateway = Gateway(queues.application, self._invoke)
        self.stream_gateway = RestGateway(queues.application, self._invoke)
        for name, value in secrets.items():
            path = f"/threadkeep/{stack}/{name}"
            queues.aws.call("AmazonSSM.PutParameter", Name=path, Value=value, Type="SecureString")
        for path, value in self._deployment.long_settings().items():
            queues.aws.call("AmazonSSM.PutParameter", Name=path, Value=value, Type="String")

    def send(self, method, target, headers, body):
        return Answer.through(self._gateway, method, target, headers, body)

    def invoke(self, name, event):
        return self._invoke(self._queues.application.functions[name], event)

    def drain(self):
        return deliver_all(self._queues, self._invoke)

    def _invoke(self, function, event):
        if function.name not in self.started:
            environment = self._deployment.environment(function) | self._variables
            built = BuiltFunction(self._artifact, function, environment, self._logs)
            self.started[function.name] = self.enter_context(built)
        return self.started[function.name].invoke(event)
