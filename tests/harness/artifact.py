"""Builds the application with `sam build`, and runs a built function under Lambda's own runtime client."""

import json
import os
import platform
import queue
import shutil
import subprocess
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

from tests.fakes.streaming_lambda import RuntimeApiServer
from threadkeep_local.loopback import Response
from threadkeep_local.runtime import FunctionError, LambdaContext

ROOT = Path(__file__).parents[2]
UV = ROOT / "scripts" / "uv"
HOST_ARCHITECTURE = "arm64" if platform.machine() in ("aarch64", "arm64") else "x86_64"


def run(*command, exit_code=0, **options):
    """Returns the command's output, and shows it if the command fails."""
    done = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    assert done.returncode == exit_code, done.stdout
    return done.stdout


def sam(*arguments, cwd=ROOT, variables=None, **options):
    offline = {
        "SAM_CLI_TELEMETRY": "0",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    environment = os.environ | offline | (variables or {})
    return run(
        UV, "tool", "run", "--from", "aws-sam-cli>=1.170", "sam", *arguments, cwd=cwd, env=environment, **options
    )


def copy_project(folder):
    """Copies what a clone would hold, with the changes that are not committed yet."""
    junk = shutil.ignore_patterns(".*", "__pycache__")
    for name in ("cli", "functions", "infra", "layers", "scripts"):
        shutil.copytree(ROOT / name, folder / name, ignore=junk)
    for name in (".gitignore", "README.md", "pyproject.toml", "template.yaml", "uv.lock"):
        shutil.copy(ROOT / name, folder)
    return folder


class Artifact:
    """The result of `sam build` on a copy of the project in `folder`."""

    def __init__(self, folder, architecture=HOST_ARCHITECTURE):
        template = copy_project(folder) / "template.yaml"
        template.write_text(template.read_text().replace("Architectures: [x86_64]", f"Architectures: [{architecture}]"))
        sam("build", cwd=folder)
        self.project = folder
        self.build = folder / ".aws-sam" / "build"
        self.layer = self.build / "SharedLayer" / "python"
        self.python = run(UV, "python", "find", "--system", "3.13", cwd=folder).splitlines()[-1]
        self.runtime = folder / "runtime"
        run(UV, "pip", "install", "--python", self.python, "--target", self.runtime, "awslambdaric>=4.2")


class BuiltFunction(ExitStack):
    """One execution environment. Construction is the cold start's beginning; `invoke` waits for the result.

    Python runs without site-packages, so only the function's code, the layer and the runtime client can be imported.
    """

    def __init__(self, artifact, function, environment, logs=None):
        super().__init__()
        self._function = function
        self._events = queue.SimpleQueue()
        self._outcomes = queue.SimpleQueue()
        api = self.enter_context(RuntimeApiServer(self._runtime_api, self._outcomes))
        self.callback(self._events.put, None)
        task = artifact.build / function.logical_id
        lambda_variables = {
            "AWS_LAMBDA_RUNTIME_API": api.url.removeprefix("http://"),
            "AWS_LAMBDA_FUNCTION_NAME": function.name,
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": str(function.memory),
            "LAMBDA_TASK_ROOT": str(task),
            "PYTHONPATH": os.pathsep.join(map(str, (task, artifact.layer, artifact.runtime))),
            "_HANDLER": "app.handler",
            "LANG": "en_US.UTF-8",
            "TZ": ":UTC",
        }
        command = [artifact.python, "-S", "-B", "-m", "awslambdaric", "app.handler"]
        if wrapper := environment.get("AWS_LAMBDA_EXEC_WRAPPER"):
            command.insert(0, wrapper.replace("/var/task", str(task)))
        self.process = subprocess.Popen(command, cwd=task, env=environment | lambda_variables, stdout=logs)
        self.callback(self.process.wait)
        self.callback(self.process.kill)

    def invoke(self, event):
        self._events.put(event)
        kind, result = self._outcomes.get(timeout=self._function.timeout)
        if kind == "error":
            raise FunctionError(result)
        return result

    def _runtime_api(self, request):
        step = request.target.rpartition("/")[2]
        if step != "next":
            self._outcomes.put((step, json.loads(request.body)))
            return Response(202)
        event = self._events.get()
        headers = {
            "Content-Type": "application/json",
            "Lambda-Runtime-Aws-Request-Id": str(uuid.uuid4()),
            "Lambda-Runtime-Deadline-Ms": str(int((time.time() + self._function.timeout) * 1000)),
            "Lambda-Runtime-Invoked-Function-Arn": LambdaContext(self._function).invoked_function_arn,
        }
        return Response(200, json.dumps(event).encode(), headers)
