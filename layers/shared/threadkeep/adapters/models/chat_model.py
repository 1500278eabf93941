"""Chat completions from OpenAI or a compatible server."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import openai

from threadkeep.adapters.models.provider_errors import in_our_words, is_overflow, passed_on, provider_error
from threadkeep.api.answers import ChatMessage
from threadkeep.api.fields import Json
from threadkeep.api.openai import ProviderError
from threadkeep.domain.limits import EXTRACTION_TOKENS
from threadkeep.errors import AnswerCutOff, BadModelAnswer, ModelFailed
from threadkeep.runtime import variables
from threadkeep.runtime.deadline import Deadline, Pending
from threadkeep.runtime.settings import OPENAI_URL, ModelSettings
from threadkeep.text.cleaning import storable

_TAKES_CACHE_BREAKPOINTS = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_THINKING = re.compile(r"\A\s*<think>.*?</think>\s*", re.DOTALL)
_NOT_A_COMPLETION = "The chat model's server did not answer with a chat completion."


@dataclass(frozen=True)
class Relayed:
    """A completion as the provider sent it, and the parts of its first choice."""

    completion: Json
    message: Json
    finish_reason: str | None
    content: str
    refusal: str

    @classmethod
    def read(cls, completion: Json) -> "Relayed":
        message, *_ = [dict(choice["message"]) for choice in completion["choices"]]
        content, refusal = (storable(message.get(name) or "") for name in ("content", "refusal"))
        return cls(completion, message, completion["choices"][0].get("finish_reason"), content, refusal)

    @property
    def text(self) -> str:
        """What the model said to the user."""
        return _THINKING.sub("", self.content) or self.refusal


class ChatModel:
    def __init__(self, settings: ModelSettings, key: str | None) -> None:
        self.settings = settings
        self._url = (settings.base_url or OPENAI_URL).rstrip("/")
        # The SDK's own retries would outlast the gateway's 30 s. A local server needs no key, but the SDK does.
        self.sdk = openai.OpenAI(api_key=key or "none", base_url=self._url, max_retries=0)
        self._key = key

    def answer(self, messages: Sequence[ChatMessage], seconds: float) -> str:
        request = self._with_cache_breakpoint(self._request(self.settings.chat_model, messages))
        if not (text := self._complete(request, seconds).text).strip():
            raise BadModelAnswer("The chat model gave an empty answer.")
        return text

    def relay(self, request: Json, prompts: Sequence[list[Json]], seconds: float) -> Relayed:
        """A client's own request, with the first of `prompts` that fits the model's context as its messages."""
        deadline = Deadline(seconds)
        # Unless the client asks for it, the provider should not keep what we remember.
        sent = {"store": False} | request | {"messages": prompts[0]}
        try:
            return self._post(self._with_cache_breakpoint(sent), seconds)
        except openai.APIStatusError as error:
            if prompts[1:] and is_overflow(error):
                return self.relay(request, prompts[1:], deadline.left())
            raise passed_on(error, self._key) from error

    def structured(self, messages: Sequence[ChatMessage], name: str, schema: Json, seconds: float) -> str:
        """The text of a complete answer; a refusal or a cut-off one is a failure."""
        request = self._request(self.settings.extract_model, messages) | {
            "response_format": {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}},
            self.settings.max_tokens_field: EXTRACTION_TOKENS,
        }
        answer = self._complete(request, seconds)
        if answer.refusal or answer.finish_reason == "content_filter":
            raise BadModelAnswer("The model refused.")
        if answer.finish_reason == "length":
            raise AnswerCutOff("The model's answer was cut off.")
        return answer.content

    def _request(self, model: str, messages: Sequence[ChatMessage]) -> Json:
        request: Json = {"model": model, "messages": [message.model_dump() for message in messages], "store": False}
        # The default model would otherwise reason at `medium`, while a person waits.
        if effort := self.settings.reasoning_effort or ("low" if model == variables.CHAT_MODEL.default else None):
            request["reasoning_effort"] = effort
        return request

    def _with_cache_breakpoint(self, request: Json) -> Json:
        """Left alone, these models cache up to the last message, which never repeats: all writes and no hits."""
        if self._url != OPENAI_URL or not _TAKES_CACHE_BREAKPOINTS.match(request["model"]):
            return request
        messages = list(request["messages"])
        place = max((n for n, message in enumerate(messages) if message["role"] == "user"), default=0) - 1
        if "prompt_cache_options" in request or place < 0 or not isinstance(messages[place].get("content"), str):
            return request
        part = {"type": "text", "text": messages[place]["content"], "prompt_cache_breakpoint": {"mode": "explicit"}}
        messages[place] = messages[place] | {"content": [part]}
        return request | {"messages": messages, "prompt_cache_options": {"mode": "explicit"}}

    def _complete(self, request: Json, seconds: float) -> Relayed:
        try:
            return self._post(request, seconds)
        except openai.APIStatusError as error:
            raise in_our_words(error) from error
        except ProviderError as error:
            raise ModelFailed(_NOT_A_COMPLETION) from error

    def _post(self, request: Json, seconds: float) -> Relayed:
        def call() -> Relayed:
            try:
                # As bytes, so that fields which this version of the SDK does not know stay as they are.
                body = json.dumps(request).encode()
                answer: Any = self.sdk.post(
                    "/chat/completions", cast_to=object, content=body, options={"timeout": seconds}
                )
                if not answer.get("choices") and answer.get("error"):  # Some servers put errors in a 200.
                    raise provider_error(ModelFailed.status, answer["error"], self._key)
                return Relayed.read(answer)
            except openai.APITimeoutError as error:
                raise BadModelAnswer("The chat model did not answer in time.") from error
            except openai.APIConnectionError as error:
                raise ModelFailed("The chat model could not be reached. Check OPENAI_BASE_URL.") from error
            except (openai.APIStatusError, ProviderError):
                raise
            except Exception as error:  # The SDK does not validate answers.
                raise ModelFailed(_NOT_A_COMPLETION) from error

        return Pending(call, seconds, BadModelAnswer, "The chat model").result()
