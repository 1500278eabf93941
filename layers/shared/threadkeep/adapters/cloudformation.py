"""Ask CloudFormation what a stack is doing."""

from botocore.exceptions import BotoCoreError, ClientError

from threadkeep.runtime.aws import aws_client
from threadkeep.runtime.telemetry import log_failure


def is_rolling_back(stack_id: str) -> bool:
    """False also if CloudFormation does not say."""
    try:
        client = aws_client("cloudformation", connect_seconds=2, read_seconds=3, attempts=3)
        (stack,) = client.describe_stacks(StackName=stack_id)["Stacks"]
    except (BotoCoreError, ClientError) as error:
        log_failure("read the stack's state", error)
        return False
    return str(stack["StackStatus"]).endswith("ROLLBACK_IN_PROGRESS")
