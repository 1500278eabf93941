"""Run a step as a CloudFormation custom resource, which must be answered on every path."""

import json
from collections.abc import Callable

import urllib3

from threadkeep.adapters.cloudformation import is_rolling_back
from threadkeep.api.fields import Json
from threadkeep.errors import ThreadkeepError, Unavailable
from threadkeep.runtime.deadline import Pending
from threadkeep.runtime.telemetry import log_failure

# A changed id would make CloudFormation delete the "old" resource.
PHYSICAL_ID = "threadkeep-schema"


def run_on_deploy(event: Json, step: Callable[[], object], seconds: float) -> None:
    status, reason = "SUCCESS", ""
    try:
        if event["RequestType"] != "Delete":  # Deleting the stack leaves the data alone.
            Pending(step, seconds, Unavailable, "The database").result()
    except Exception as error:
        log_failure("deploy step", error)
        # A rollback comes as one more Update. Were it to fail, the stack would refuse every later deploy.
        if not (event["RequestType"] == "Update" and is_rolling_back(event["StackId"])):
            status, reason = "FAILED", error.message if isinstance(error, ThreadkeepError) else type(error).__name__
    answer = {"Status": status, "Reason": reason[:1000], "PhysicalResourceId": PHYSICAL_ID}
    answer |= {key: event[key] for key in ("StackId", "RequestId", "LogicalResourceId")}
    retries = urllib3.Retry(3, backoff_factor=0.5, status_forcelist=[500, 502, 503, 504])
    urllib3.request("PUT", event["ResponseURL"], body=json.dumps(answer), timeout=3, retries=retries)
