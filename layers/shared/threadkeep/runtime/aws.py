"""Make clients of AWS's services, with the credentials and the region that botocore finds: on Lambda, the function's.

boto3 would add nothing that is used here, and its import would lengthen every cold start.
"""

from typing import Any

from botocore.config import Config
from botocore.session import get_session


def aws_client(
    service: str, *, connect_seconds: float, read_seconds: float, attempts: int, connections: int = 10
) -> Any:
    """A new client. infra/build/layer lists the services that a deployed function can have one for."""
    config = Config(
        connect_timeout=connect_seconds,
        read_timeout=read_seconds,
        retries={"mode": "standard", "total_max_attempts": attempts},
        max_pool_connections=connections,
    )
    return get_session().create_client(service, config=config)
