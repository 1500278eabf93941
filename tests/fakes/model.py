"""A scripted OpenAI-compatible server.

`model.chat`, `model.extract` and `model.embeddings` are scripts. Give one answers for its next calls with
`.then(a, b)`, or for every later call with `.always(a)`. An answer is one of:

- a text: the assistant's message
- a dict: the assistant's message as JSON, such as {"facts": [...]}
- a list of vectors, for embeddings
- an int: that HTTP status, with an OpenAI error body
- `Raw(body, status, headers)`: exactly this response
- a callable that takes the request's JSON and returns any of these, or None for the default
"""

import json
from collections import deque
from dataclasses import dataclass, field

from threadkeep_local.embedder import embeddings_response
from threadkeep_local.loopback import LoopbackServer, Response, json_response

DEFAULT_ANSWER = "This is the scripted model's answer."


@dataclass
class Raw:
    body: bytes | str | dict | list
    status: int = 200
    headers: dict = field(default_factory=dict)


class Script:
    def __init__(self, default, render):
        self.requests = []
        self._default = default
        self._render = render
        self._next = deque()
        self._always = None

    def then(self, *answers):
        self._next.extend(answers)
        return self

    def always(self, answer):
        """`always(None)` goes back to the default."""
        self._always = answer
        return self

    def respond(self, asked):
        self.requests.append(asked)
        try:
            answer = self._next.popleft()
        except IndexError:
            answer = self._always
        return self._resolve(answer, asked)

    def _resolve(self, answer, asked):
        match answer:
            case None:
                return self._resolve(self._default, asked)
            case Raw(body, status, headers):
                text = json.dumps(body) if isinstance(body, dict | list) else body
                content = text.encode() if isinstance(text, str) else text
                return Response(status, content, {"Content-Type": "application/json"} | headers)
            case int(status):
                return _error(status, f"Scripted failure {status}.")
            case _ if callable(answer):
                return self._resolve(answer(asked), asked)
        return self._render(asked, answer)


class ScriptedModel:
    key = "scripted-model-key"

    def __init__(self, embedder):
        self._embedder = embedder
        self._server = LoopbackServer(self._serve)
        self.url = f"{self._server.url}/v1"
        self.chat = Script(DEFAULT_ANSWER, _completion)
        self.extract = Script({"facts": []}, _completion)
        self.embeddings = Script(self._embed, embeddings_response)
        self.chat_requests = self.chat.requests
        self.extract_requests = self.extract.requests
        self.embedding_requests = self.embeddings.requests

    def __enter__(self):
        self._server.__enter__()
        return self

    def __exit__(self, *_):
        self._server.__exit__()

    def _embed(self, asked):
        """The real local model's vectors, padded or cut when other dimensions are asked for."""
        texts = [asked["input"]] if isinstance(asked["input"], str) else asked["input"]
        vectors = [vector.tolist() for vector in self._embedder.embed(texts)]
        size = asked.get("dimensions")
        return [(vector + [0.0] * size)[:size] for vector in vectors] if size else vectors

    def _serve(self, request):
        if not request.has_bearer(self.key):
            return _error(401, "Incorrect API key provided.")
        match request.method, request.target:
            case "POST", "/v1/embeddings":
                return self.embeddings.respond(json.loads(request.body))
            case "POST", "/v1/chat/completions":
                asked = json.loads(request.body)
                has_schema = (asked.get("response_format") or {}).get("type") == "json_schema"
                return (self.extract if has_schema else self.chat).respond(asked)
        return _error(404, "Unknown route.")


def _error(status, message):
    return json_response(status, {"error": {"message": message, "type": "scripted", "param": None, "code": None}})


def _completion(asked, answer):
    message = {"role": "assistant", "content": answer if isinstance(answer, str) else json.dumps(answer)}
    return json_response(
        200,
        {
            "id": "chatcmpl-scripted",
            "object": "chat.completion",
            "created": 0,
            "model": asked.get("model"),
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        },
    )
