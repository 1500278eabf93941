"""The headers that name the scope and the thread, for protocols whose bodies are not ours to shape."""

from typing import Annotated, Any

from aws_lambda_powertools.event_handler.openapi.params import Header

from threadkeep.api.fields import MAX_NAME_CHARS

OPEN_WEBUI_PREFIX = "openwebui:"  # Its user ids must not meet the scopes of the owner's other apps.

# HTTP libraries disagree on how to encode anything but ASCII, and a name read wrongly would be another scope.
_ASCII = r"^[ -~]+$"
_ASCII_OR_EMPTY = r"^[ -~]*$"


def _ours(name: str) -> Any:
    return Header(alias=name, min_length=1, max_length=MAX_NAME_CHARS, pattern=_ASCII)


def _open_webuis(name: str) -> Any:
    return Header(alias=name, max_length=MAX_NAME_CHARS - len(OPEN_WEBUI_PREFIX), pattern=_ASCII_OR_EMPTY)


ScopeHeader = Annotated[str | None, _ours("x-threadkeep-scope")]
ThreadHeader = Annotated[str | None, _ours("x-threadkeep-thread")]
OpenWebUIUserHeader = Annotated[str | None, _open_webuis("x-openwebui-user-id")]
OpenWebUIChatHeader = Annotated[str | None, _open_webuis("x-openwebui-chat-id")]
