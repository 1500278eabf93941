"""Someone with a clone and an AWS account, who runs the commands of the manual."""

import os
import re
import sys
from pathlib import Path

from tests.deploy.emulator import eventually
from tests.deploy.rights import Rights
from tests.harness.api import HttpApi
from tests.harness.artifact import HOST_ARCHITECTURE, run, sam
from tests.harness.talk import SCOPE, history

STACK = "threadkeep"


class Owner:
    """`calls` has the functions' AWS calls that `check_rights` has found to be allowed."""

    def __init__(self, clone, emulator):
        self.clone = clone
        self.emulator = emulator
        self.cloudformation = emulator.client("cloudformation")
        self.rights = Rights(emulator)
        self.calls = set()
        self._checked = 0

    def threadkeep(self, *arguments, exit_code=0, **variables):
        program = Path(sys.executable).with_name("threadkeep")
        return run(program, *arguments, exit_code=exit_code, cwd=self.clone, env=os.environ | variables)

    def edit(self, name, pattern, replacement):
        path = self.clone / name
        text, count = re.subn(pattern, replacement, path.read_text(), count=1)
        assert count, f"{name} has no {pattern}"
        path.write_text(text)

    def configure(self, **parameters):
        lines = "".join(f'\n    "{name}={value}",' for name, value in parameters.items())
        self.edit("samconfig.toml", r"parameter_overrides = \[", rf"\g<0>{lines}")

    def build(self):
        self.edit("template.yaml", r"Architectures: \[\w+]", f"Architectures: [{HOST_ARCHITECTURE}]")
        sam("build", cwd=self.clone)

    def sam(self, *arguments, exit_code=0):
        """Nothing answers a question, so one that is asked fails the command."""
        self.check_rights()  # While the roles are still those that the calls were made under.
        return sam(*arguments, cwd=self.clone, exit_code=exit_code)

    def check_rights(self):
        requests = self.emulator.recorder.requests[self._checked :]
        self._checked += len(requests)
        self.rights.read()
        calls = self.rights.calls(requests) | self.rights.calls_of_triggers()
        assert self.rights.refused(calls) == set()
        self.calls |= calls

    def deliver_jobs(self, enabled):
        """Switches the trigger of the jobs queue."""
        functions = self.emulator.client("lambda")
        triggers = functions.list_event_source_mappings(FunctionName=self.resources["ExtractFactsFunction"])
        (trigger,) = triggers["EventSourceMappings"]
        functions.update_event_source_mapping(UUID=trigger["UUID"], Enabled=enabled)

    @property
    def status(self):
        """The stack's status once it is at rest. `sam deploy` may return before a rollback ends."""
        return eventually(lambda: "IN_PROGRESS" not in (status := self._describe()["StackStatus"]) and status)

    @property
    def outputs(self):
        return {output["OutputKey"]: output["OutputValue"] for output in self._describe()["Outputs"]}

    @property
    def resources(self):
        listed = self.cloudformation.describe_stack_resources(StackName=STACK)["StackResources"]
        return {resource["LogicalResourceId"]: resource["PhysicalResourceId"] for resource in listed}

    def reason_of_failure(self):
        events = self.cloudformation.describe_stack_events(StackName=STACK)["StackEvents"]
        return next(event["ResourceStatusReason"] for event in events if event["ResourceStatus"].endswith("_FAILED"))

    def api(self, output="Url"):
        url = self.outputs[output]
        assert url.startswith(self.emulator.url)
        key = self.emulator.client("ssm").get_parameter(
            Name=f"/threadkeep/{STACK}/THREADKEEP_API_KEY", WithDecryption=True
        )
        return PatientApi(url, key["Parameter"]["Value"])

    def _describe(self):
        return self.cloudformation.describe_stacks(StackName=STACK)["Stacks"][0]


class PatientApi(HttpApi):
    """Sends a request again after a 503: functions run on the real clock, where a busy machine looks like an outage."""

    def send(self, *request):
        send = super().send
        return eventually(lambda: (answer := send(*request)).status != 503 and answer, seconds=60)

    def said(self, scope=SCOPE):
        return [message["content"] for message in history(self, scope)]
