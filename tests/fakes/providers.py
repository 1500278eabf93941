"""Scripted models that refuse what each provider is documented or reported to refuse, in its shape of error.

A rule takes a chat request and returns a refusal or None. `refusals` has every request that was refused.
"""

import json
from itertools import pairwise

from tests.fakes.model import ScriptedModel, Stream
from threadkeep_local.loopback import json_response

_COMMON = {"model", "messages", "tools", "tool_choice", "response_format", "stream", "temperature", "max_tokens"}


class StandIn(ScriptedModel):
    model_name = "a-model"
    length_fields = ("max_tokens", "max_completion_tokens")  # Those that it obeys.
    has_embeddings = True

    def __init__(self, embedder=None):
        super().__init__(embedder)
        self.refusals = []

    def refusal(self, asked):
        return None

    def decorate(self, message):
        """Add the provider's own fields to a message, or to a piece of one."""

    def _serve(self, request):
        asked = json.loads(request.body)
        if request.target == "/v1/embeddings" and not self.has_embeddings:
            return json_response(404, {"detail": "Not Found"})
        if request.target != "/v1/chat/completions":
            return super()._serve(request)
        if refusal := self.refusal(asked):
            self.refusals.append(asked)
            return json_response(*refusal)
        answer = super()._serve(request)
        if isinstance(answer, Stream):
            for choice in (choice for step in answer.steps for choice in step["choices"]):
                self.decorate(choice["delta"])
            return answer
        body = json.loads(answer.body)
        for choice in body.get("choices", []):
            self.decorate(choice["message"])
        return json_response(answer.status, body)


def _refused(message, param=None):
    return 400, {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": None}}


def _calling(asked):
    return [message for message in asked["messages"] if message.get("tool_calls")]


def _schema_in_prompt(asked):
    """The script for the schema that a server which enforces none can see."""
    prompt = asked["messages"][0]["content"]
    return "pick" if '"properties":{"numbers"' in prompt else "extract" if '"properties":{' in prompt else "chat"


class Azure(StandIn):
    """A reasoning model of OpenAI's, under a deployment name that does not say so."""

    model_name = "our-deployment"
    length_fields = ("max_completion_tokens",)

    def refusal(self, asked):
        if "max_tokens" in asked:
            return _refused("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_tokens")
        if asked.get("tools") and asked.get("reasoning_effort") != "none":
            return _refused("Function tools with reasoning_effort are not supported here.", "reasoning_effort")
        return None


class OpenAI(Azure):
    model_name = "gpt-6-luna"


class Gemini(StandIn):
    def refusal(self, asked):
        known = {*_COMMON, "max_completion_tokens", "stream_options", "reasoning_effort", "user"}
        problems = [
            f'Invalid JSON payload received. Unknown name "{n}": Cannot find field.' for n in asked.keys() - known
        ]
        if any("extra_content" not in message["tool_calls"][0] for message in _calling(asked)):
            problems.append("Function call is missing a thought_signature in functionCall parts.")
        return problems and (400, [{"error": {"code": 400, "message": "\n".join(problems)}}])

    def decorate(self, message):
        for call in message.get("tool_calls", []):
            if "id" in call:
                call["extra_content"] = {"google": {"thought_signature": "signed"}}

    def _serve(self, request):
        answer = super()._serve(request)
        if request.target != "/v1/embeddings":
            return answer
        body = json.loads(answer.body)
        del body["data"][0]["index"]
        return json_response(200, body)


class Mistral(StandIn):
    length_fields = ("max_tokens",)

    def refusal(self, asked):
        places = [[name] for name in asked.keys() - _COMMON]
        for number, message in enumerate(asked["messages"]):
            extra = message.keys() - {"role", "content", "tool_calls", "tool_call_id"}
            places += [["messages", number, message["role"], name] for name in extra]
        detail = [
            {"type": "extra_forbidden", "loc": ["body", *place], "msg": "Extra inputs are not permitted"}
            for place in places
        ]
        return detail and (422, {"object": "error", "message": {"detail": detail}, "type": "invalid_request_error"})

    def decorate(self, message):
        if message.get("content"):
            thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
            message["content"] = [thinking, {"type": "text", "text": message["content"]}]


class Anthropic(StandIn):
    """Ignores `response_format`."""

    model_name = "claude-haiku"
    has_embeddings = False

    def _script_for(self, asked):
        return getattr(self, _schema_in_prompt(asked))


class DeepSeek(Anthropic):
    model_name = "a-model"
    length_fields = ("max_tokens",)

    def refusal(self, asked):
        wanted = asked.get("response_format", {}).get("type")
        if wanted == "json_schema":
            return _refused("This response_format type is unavailable now")
        if wanted == "json_object" and "json" not in str(asked["messages"]).lower():
            return _refused("Prompt must contain the word 'json' to use 'response_format' of type 'json_object'.")
        if any(message.get("reasoning_content") != "Hm." for message in _calling(asked)):
            return _refused("The `reasoning_content` in the thinking mode must be passed back to the API.")
        return None

    def decorate(self, message):
        if "role" in message:
            message["reasoning_content"] = "Hm."


class QwenOnVllm(StandIn):
    has_embeddings = False

    def refusal(self, asked):
        roles = [message["role"] for message in asked["messages"]]
        if "system" in roles[1:]:
            return 400, {"object": "error", "message": "System message must be at the beginning.", "code": 400}
        return None


class GemmaOnVllm(QwenOnVllm):
    """An older Gemma, on a server that was started without a tool parser."""

    def refusal(self, asked):
        roles = [message["role"] for message in asked["messages"]]
        if asked.get("tools"):
            return _refused('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set')
        if roles[0] == "system":
            return _refused("System role not supported")
        if roles[0] != "user" or any(one == following for one, following in pairwise(roles)):
            return _refused("Conversation roles must alternate user/assistant/user/assistant/...")
        return None


class Ollama(StandIn):
    length_fields = ("max_tokens",)
