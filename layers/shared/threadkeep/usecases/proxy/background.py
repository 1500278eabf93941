"""Recognize the calls that a front end makes for itself, beside the conversation."""

from threadkeep.text.open_webui import is_background_task
from threadkeep.usecases.proxy.protocol import ClientRequest
from threadkeep.usecases.proxy.transcript import text_of


def is_background_call(request: ClientRequest) -> bool:
    """Whether nobody said this message, so that memory must neither learn from it nor add to it."""
    spoken = [message for message in request.messages if message["role"] not in ("system", "developer")]
    if request.is_chained or [message["role"] for message in spoken] != ["user"]:
        return False
    system = [text_of(message) for message in request.messages if message["role"] != "user"]
    return is_background_task(
        "\n".join([*system, request.parameters.get("instructions") or ""]),
        text_of(spoken[0]),
        is_streamed=bool(request.parameters.get("stream")),
    )
