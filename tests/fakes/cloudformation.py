"""A stand-in for the two CloudFormation calls that the command line makes."""

from urllib.parse import parse_qs
from xml.sax.saxutils import escape

from threadkeep_local.loopback import Response


def _xml(value):
    if isinstance(value, dict):
        return "".join(f"<{name}>{_xml(part)}</{name}>" for name, part in value.items())
    return "".join(_xml({"member": part}) for part in value) if isinstance(value, list) else escape(value)


class CloudFormation:
    """One stack, which does not exist while `status` is None. `events` are (resource, status, reason), oldest first."""

    def __init__(self, name):
        self.name, self.status = name, None
        self.parameters, self.outputs, self.events = {}, {}, []

    def __call__(self, request):
        asked = {name: value for name, (value,) in parse_qs(request.body.decode()).items()}
        if self.status is None or asked["StackName"] != self.name:
            error = {"Code": "ValidationError", "Message": f"Stack with id {asked['StackName']} does not exist"}
            return Response(400, _xml({"ErrorResponse": {"Error": error}}).encode())
        stack = {
            "StackStatus": self.status,
            "Parameters": [{"ParameterKey": key, "ParameterValue": value} for key, value in self.parameters.items()],
            "Outputs": [{"OutputKey": key, "OutputValue": value} for key, value in self.outputs.items()],
        }
        fields = ("LogicalResourceId", "ResourceStatus", "ResourceStatusReason")
        events = [dict(zip(fields, event, strict=True)) for event in reversed(self.events)]
        action = asked["Action"]
        result = {"DescribeStacks": {"Stacks": [stack]}, "DescribeStackEvents": {"StackEvents": events}}[action]
        return Response(200, _xml({f"{action}Response": {f"{action}Result": result}}).encode())
