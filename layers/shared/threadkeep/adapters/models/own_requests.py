"""Write a `ModelRequest` as the request that one provider's model takes."""

import re
from typing import NamedTuple

from threadkeep.adapters.models import openai_format, responses_format
from threadkeep.adapters.models.prompt_cache import with_breakpoints
from threadkeep.adapters.models.quirks import GPT_5_6_OR_LATER, Quirks, fitted, with_schema_fitted
from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import ModelRequest, ProviderPath
from threadkeep.runtime import variables
from threadkeep.runtime.known_providers import Quirk
from threadkeep.runtime.settings import ModelSettings

_REFUSES_MAX_TOKENS = re.compile(r"gpt-[5-9]|o[1-9]\b")
_OTHER_LENGTH_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


class Call(NamedTuple):
    path: ProviderPath
    body: Json


class OwnRequest:
    def __init__(self, request: ModelRequest, settings: ModelSettings, *, at_openai: bool, streamed: bool) -> None:
        self._request, self._settings, self._at_openai, self._streamed = request, settings, at_openai, streamed
        self.model = settings.chat_model if request.purpose == "reply" else settings.extract_model
        self._is_newer_at_openai = at_openai and bool(GPT_5_6_OR_LATER.match(self.model))

    def call(self, quirks: Quirks) -> Call:
        # In chat completions, these models take tools only if they may not reason.
        if self._is_newer_at_openai and self._request.tools and Quirk.NO_RESPONSES_API not in quirks:
            return Call("/responses", self._response_body())
        return Call("/chat/completions", self._completion_body(quirks))

    def _response_body(self) -> Json:
        body = {"model": self.model, **responses_format.request_fields(self._request), "store": False}
        if effort := self._settings.reasoning_effort or self._default_effort():
            body["reasoning"] = {"effort": effort}
        return with_breakpoints(body, "input", "input_text")

    def _completion_body(self, quirks: Quirks) -> Json:
        request = self._request
        body = {"model": self.model, **openai_format.request_fields(request), "store": False}
        if effort := self._settings.reasoning_effort or self._default_effort(quirks):
            body["reasoning_effort"] = effort
        if request.max_tokens and Quirk.NO_LENGTH_LIMIT not in quirks:
            body[self._length_field(quirks)] = request.max_tokens
        if self._streamed:
            body["stream_options"] = {"include_usage": True}
        body = fitted(with_schema_fitted(body, quirks) if request.schema else body, quirks)
        is_cached = self._is_newer_at_openai and request.purpose == "reply"
        return with_breakpoints(body, "messages", "text") if is_cached else body

    def _default_effort(self, quirks: Quirks = frozenset()) -> str | None:
        if Quirk.NO_REASONING_EFFORT in quirks:
            return None
        if self._request.tools and Quirk.TOOLS_WITHOUT_REASONING in quirks:
            return "none"
        # The default model would otherwise reason at `medium`, while a person waits.
        return "low" if self.model == variables.CHAT_MODEL.default else None

    def _length_field(self, quirks: Quirks) -> str:
        # The older name comes first: a server that lacks it says so, while Ollama ignores the newer one in silence.
        is_openais = self._at_openai or _REFUSES_MAX_TOKENS.match(self.model)
        field = self._settings.max_tokens_field or ("max_completion_tokens" if is_openais else "max_tokens")
        return _OTHER_LENGTH_FIELD.get(field, field) if Quirk.OTHER_LENGTH_FIELD in quirks else field
