"""The headers that name the scope and the thread, for protocols whose bodies are not ours to shape."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Header

from threadkeep.api.fields import MAX_NAME_CHARS

# HTTP libraries disagree on how to encode anything but ASCII, and a name read wrongly would be another scope.
_ASCII = r"^[ -~]+$"

ScopeHeader = Annotated[
    str | None, Header(alias="x-threadkeep-scope", min_length=1, max_length=MAX_NAME_CHARS, pattern=_ASCII)
]
ThreadHeader = Annotated[
    str | None, Header(alias="x-threadkeep-thread", min_length=1, max_length=MAX_NAME_CHARS, pattern=_ASCII)
]
