"""Ask CloudFormation what a stack is doing."""

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from threadkeep.runtime.telemetry import log_failure


def is_rolling_back(stack_id: str) -> bool:
    """False also if CloudFormation does not say."""
    config = Config(connect_timeout=2, read_timeout=3, retries={"mode": "standard", "total_max_attempts": 3})
    try:
        (stack,) = boto3.client("cloudformation", config=config).describe_stacks(StackName=stack_id)["Stacks"]
    except (BotoCoreError, ClientError) as error:
        log_failure("read the stack's state", error)
        return False
    return stack["StackStatus"].endswith("ROLLBACK_IN_PROGRESS")
