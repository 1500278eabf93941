"""Reads the functions, routes, queues and schedule from template.yaml, so that the local stack cannot drift from it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_PACKAGE = Path(__file__).parent
# A wheel carries template.yaml and functions/ inside this package; a checkout has them at its root.
APPLICATION_ROOT = _PACKAGE / "application" if (_PACKAGE / "application").is_dir() else _PACKAGE.parents[1]
DEFAULT_ROUTE = "$default"


@dataclass(frozen=True)
class Function:
    folder: str  # Under functions/.
    logical_id: str
    timeout: int
    memory: int
    streams: bool = False  # Whether it runs its folder's handler under the runtime that streams.

    @property
    def name(self) -> str:
        return f"{self.folder}_stream" if self.streams else self.folder

    @property
    def source(self) -> Path:
        return APPLICATION_ROOT / "functions" / self.folder / "app.py"


@dataclass(frozen=True)
class Queue:
    name: str
    fifo: bool
    visibility_timeout: int
    retention: int
    dead_letters: str | None
    max_receives: int | None


@dataclass(frozen=True)
class Trigger:
    queue: str
    function: Function
    batch_size: int


@dataclass(frozen=True)
class Application:
    functions: dict[str, Function]
    routes: dict[str, Function]  # By route key: "POST /v1/reply", "ANY /webhooks/{platform}", "$default".
    stream_routes: dict[str, Function]  # The same for the address that streams.
    queues: dict[str, Queue]
    queue_variables: dict[str, str]  # The variables that hold a queue's URL, and that queue's name.
    triggers: list[Trigger]
    schedules: dict[Function, int]  # Seconds between runs.

    def streaming(self) -> dict[str, Function]:
        """All the routes at one address, each served by a function that streams if its handler has one."""
        streamers = {function.folder: function for function in self.functions.values() if function.streams}
        return {key: streamers.get(function.folder, function) for key, function in self.routes.items()}


class _Loader(yaml.SafeLoader):
    """Turns CloudFormation's short tags into their long form: `!Ref X` becomes {"Ref": "X"}."""


def _long_form(loader: yaml.SafeLoader, tag: str, node: yaml.Node) -> dict[str, Any]:
    value: Any = loader.construct_sequence(node, deep=True) if isinstance(node, yaml.SequenceNode) else node.value
    return {tag if tag in ("Ref", "Condition") else f"Fn::{tag}": value}


_Loader.add_multi_constructor("!", _long_form)


@cache
def read_template() -> dict[str, Any]:
    return dict(yaml.load((APPLICATION_ROOT / "template.yaml").read_text(encoding="utf-8"), _Loader))


def _referent(value: Any) -> str | None:
    """The logical id that a Ref or GetAtt points at. Every condition counts as true."""
    match value:
        case {"Ref": str(target)} | {"Fn::GetAtt": str(target)}:
            return target.partition(".")[0]
        case {"Fn::If": [_, chosen, _]}:
            return _referent(chosen)
    return None


def _resources(kind: str) -> dict[str, dict[str, Any]]:
    resources = read_template()["Resources"]
    return {name: resource["Properties"] for name, resource in resources.items() if resource["Type"] == kind}


def _queues() -> dict[str | None, Queue]:
    declared = _resources("AWS::SQS::Queue")
    names: dict[str | None, str] = {key: key + (".fifo" if q.get("FifoQueue") else "") for key, q in declared.items()}
    return {
        key: Queue(
            name=names[key],
            fifo=queue.get("FifoQueue", False),
            visibility_timeout=queue.get("VisibilityTimeout", 30),
            retention=queue["MessageRetentionPeriod"],
            dead_letters=names.get(_referent(queue.get("RedrivePolicy", {}).get("deadLetterTargetArn"))),
            max_receives=queue.get("RedrivePolicy", {}).get("maxReceiveCount"),
        )
        for key, queue in declared.items()
    }


@cache
def load_application() -> Application:
    queues = _queues()
    application = Application({}, {}, {}, {queue.name: queue for queue in queues.values()}, {}, [], {})
    for logical_id, own in _resources("AWS::Serverless::Function").items():
        properties = read_template()["Globals"]["Function"] | own
        variables = own.get("Environment", {}).get("Variables", {})
        folder, streams = Path(own["CodeUri"]).name, "AWS_LAMBDA_EXEC_WRAPPER" in variables
        function = Function(folder, logical_id, properties["Timeout"], properties["MemorySize"], streams)
        application.functions[function.name] = function
        for variable, value in variables.items():
            if queue := queues.get(_referent(value)):
                application.queue_variables[variable] = queue.name
        for event in own.get("Events", {}).values():
            match event["Type"], event["Properties"]:
                case "HttpApi", {"Method": method, "Path": path}:
                    application.routes[f"{method.upper()} {path}"] = function
                case "HttpApi", _:
                    application.routes[DEFAULT_ROUTE] = function
                case "Api", {"Method": method, "Path": path}:
                    key = DEFAULT_ROUTE if path == "/{proxy+}" else f"{method.upper()} {path}"
                    application.stream_routes[key] = function
                case "SQS", {"Queue": arn, "BatchSize": batch_size}:
                    application.triggers.append(Trigger(queues[_referent(arn)].name, function, batch_size))
                case "Schedule", {"Schedule": rate}:
                    count, unit = rate.removeprefix("rate(").removesuffix(")").split()
                    application.schedules[function] = int(count) * {"minute": 60, "hour": 3600}[unit.rstrip("s")]
                case _:
                    raise ValueError(f"The local stack cannot deliver this event of {logical_id}: {event}")
    return application
