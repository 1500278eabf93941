"""Long-term memory for chatbots. `from threadkeep import Client` talks to a running service."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadkeep.client.calls import Client

__all__ = ["Client"]


def __getattr__(name: str) -> "type[Client]":
    # The functions import this package too, and should not pay for the client at cold start.
    if name != "Client":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from threadkeep.client.calls import Client

    return Client
