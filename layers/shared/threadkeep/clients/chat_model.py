"""Chat completions from OpenAI or a compatible server."""

import re
from collections.abc import Sequence
from typing import Any

import openai
from openai.resources.chat import Completions

from threadkeep.deadline import Pending
from threadkeep.errors import BadModelAnswer, ContextOverflow, ModelFailed
from threadkeep.schemas import ChatMessage, Json
from threadkeep.settings import DEFAULT_CHAT_MODEL, OPENAI_URL, ModelSettings
from threadkeep.text.cleaning import storable

EXTRACTION_TOKENS = 4000
_TAKES_CACHE_BREAKPOINTS = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_OVERFLOW = re.compile(r"context.(length|size|window)", re.IGNORECASE)
_THINKING = re.compile(r"\A\s*<think>.*?</think>\s*", re.DOTALL)


class ChatModel:
    def __init__(self, settings: ModelSettings, key: str | None) -> None:
        self.settings = settings
        self._url = (settings.base_url or OPENAI_URL).rstrip("/")
        # The SDK's own retries would outlast the gateway's 30 s. A local server needs no key, but the SDK does.
        self.sdk = openai.OpenAI(api_key=key or "none", base_url=self._url, max_retries=0)
        self._completions = Completions(self.sdk)

    def answer(self, messages: Sequence[ChatMessage], seconds: float) -> str:
        request = self._request(self.settings.chat_model, messages)
        if self._url == OPENAI_URL and _TAKES_CACHE_BREAKPOINTS.match(request["model"]):
            # Left alone, these models cache up to the last message, which never repeats: all writes and no hits.
            stable = request["messages"][-2]
            stable["content"] = [
                {"type": "text", "text": stable["content"], "prompt_cache_breakpoint": {"mode": "explicit"}}
            ]
            request["prompt_cache_options"] = {"mode": "explicit"}
        _, content, refusal = self._complete(request, seconds)
        if not (text := _THINKING.sub("", content) or refusal).strip():
            raise BadModelAnswer("The chat model gave an empty answer.")
        return text

    def structured(self, messages: Sequence[ChatMessage], name: str, schema: Json, seconds: float) -> str:
        """The text of a complete answer; a refusal or a cut-off one is a failure."""
        request = self._request(self.settings.extract_model, messages) | {
            "response_format": {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}},
            self.settings.max_tokens_field: EXTRACTION_TOKENS,
        }
        finish_reason, content, refusal = self._complete(request, seconds)
        if refusal or finish_reason == "content_filter":
            raise BadModelAnswer("The model refused.")
        if finish_reason == "length":
            raise BadModelAnswer("The model's answer was cut off.")
        return content

    def _request(self, model: str, messages: Sequence[ChatMessage]) -> Json:
        request: Json = {"model": model, "messages": [message.model_dump() for message in messages], "store": False}
        # The default model would otherwise reason at `medium`, while a person waits.
        if effort := self.settings.reasoning_effort or ("low" if model == DEFAULT_CHAT_MODEL else None):
            request["reasoning_effort"] = effort
        return request

    def _complete(self, request: Json, seconds: float) -> tuple[str | None, str, str]:
        def call() -> tuple[str | None, str, str]:
            try:
                choice: Any = self._completions.create(**request, timeout=seconds).choices[0]
                return (
                    choice.finish_reason,
                    storable(choice.message.content or ""),
                    storable(choice.message.refusal or ""),
                )
            except openai.APIStatusError as error:
                raise _translate(error) from error
            except openai.APITimeoutError as error:
                raise BadModelAnswer("The chat model did not answer in time.") from error
            except openai.APIConnectionError as error:
                raise ModelFailed("The chat model could not be reached. Check OPENAI_BASE_URL.") from error
            except Exception as error:  # The SDK does not validate answers, and some servers put errors in a 200.
                raise ModelFailed("The chat model's server did not answer with a chat completion.") from error

        return Pending(call, seconds, BadModelAnswer, "The chat model").result()


def _translate(error: openai.APIStatusError) -> ModelFailed:
    """In our own words, since the provider's may quote the prompt or the key."""
    status = error.status_code
    if status in (400, 413, 422):
        if status == 413 or _OVERFLOW.search(f"{error.code} {error.message}"):
            return ContextOverflow("The prompt is too long for the chat model. Lower THREADKEEP_PROMPT_TOKENS.")
        return BadModelAnswer(f"The chat model's server refused the request (HTTP {status}).")
    if status == 402 or {error.type, error.code} & {"insufficient_quota", "billing_not_active"}:
        return ModelFailed("The chat model's account is out of credit.")
    advice = {
        401: "Check OPENAI_API_KEY.",
        404: "Check OPENAI_BASE_URL and the model's name; it may have been retired.",
        429: "It is rate limited; try again shortly.",
    }.get(status, "Try again.")
    return ModelFailed(f"The chat model answered HTTP {status}. {advice}", retry_after=5 if status == 429 else None)
