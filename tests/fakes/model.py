"""A scripted OpenAI-compatible server.

`model.chat`, `model.extract`, `model.pick`, `model.responses` and `model.embeddings` are scripts. Give one answers for
its next calls with `.then(a, b)`, or for every later call with `.always(a)`. An answer is one of:

- a text: the assistant's message
- a dict: the assistant's message as JSON, such as {"facts": [...]}
- `Calls(("name", {"argument": 1}), ..., text="")`: a message that calls these tools
- `Reasoned(answer)`: for `responses`, a reasoning item and then that answer
- `Stream(step, ...)`: exactly these events, for a request with `stream`
- a list of vectors, for embeddings
- an int: that HTTP status, with an OpenAI error body
- `Raw(body, status, headers)`: exactly this response
- a callable that takes the request's JSON and returns any of these, or None for the default

A request with `stream` gets a text, a dict or `Calls` as server-sent events, a few characters in each.
`model.chains` has, for each stored response's id, all the items that `previous_response_id` carries along.
"""

import itertools
import json
from collections import deque
from dataclasses import dataclass, field

from tests.fakes import responses_api
from threadkeep.text.cleaning import is_storable
from threadkeep_local.embedder import embeddings_response
from threadkeep_local.loopback import LoopbackServer, Response, json_response

DEFAULT_ANSWER = "This is the scripted model's answer."
HEADERS = {"x-request-id": "req_scripted", "x-ratelimit-remaining-requests": "99"}
_USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
_PIECE_CHARS = 5
_call_numbers = itertools.count(1)


@dataclass
class Raw:
    body: bytes | str | dict | list
    status: int = 200
    headers: dict = field(default_factory=dict)


class Calls:
    """Each call is a tool's name and its arguments: a dict, or a text that is sent as it is."""

    def __init__(self, *calls, text=""):
        self.calls = calls
        self.text = text


@dataclass
class Reasoned:
    answer: object
    summary: str = "Thinking it over."


class Stream:
    """Each step is an event's JSON, such as a `chunk(...)`, or a function to run before the next one is sent."""

    def __init__(self, *steps):
        self.steps = steps


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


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
            case Stream():
                return answer
            case int(status):
                return _error(status, f"Scripted failure {status}.")
            case _ if callable(answer):
                return self._resolve(answer(asked), asked)
        return self._render(asked, answer)


class ScriptedModel:
    key = "scripted-model-key"

    def __init__(self, embedder):
        self._embedder = embedder
        self._server = _StreamingServer(self._serve)
        self.url = f"{self._server.url}/v1"
        self.chat = Script(DEFAULT_ANSWER, _completion)
        self.extract = Script({"facts": []}, _completion)
        self.pick = Script("No numbers, so search alone decides what to offer.", _completion)
        self.responses = Script(DEFAULT_ANSWER, self._response)
        self.chains = {}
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
        if not (
            isinstance(texts, list) and texts and all(isinstance(text, str) and is_storable(text) for text in texts)
        ):
            return 400
        vectors = [vector.tolist() for vector in self._embedder.embed(texts)]
        size = asked.get("dimensions")
        return [(vector + [0.0] * size)[:size] for vector in vectors] if size else vectors

    def _response(self, asked, answer):
        output = []
        if isinstance(answer, Reasoned):
            output, answer = [responses_api.reasoning_item(answer.summary)], answer.answer
        whole = responses_api.response(asked, output + responses_api.output_items(_message(answer)))
        if whole["store"] is not False:
            given = asked.get("input", [])
            items = [{"role": "user", "content": given}] if isinstance(given, str) else given
            self.chains[whole["id"]] = [*self.chains.get(whole["previous_response_id"], []), *items, *whole["output"]]
        return Stream(*responses_api.events(whole, _pieces)) if asked.get("stream") else json_response(200, whole)

    def _serve(self, request):
        if not request.has_bearer(self.key):
            return _error(401, "Incorrect API key provided.")
        match request.method, request.target:
            case "POST", "/v1/embeddings":
                return self.embeddings.respond(json.loads(request.body))
            case "POST", "/v1/responses":
                asked = json.loads(request.body)
                if (previous := asked.get("previous_response_id")) and previous not in self.chains:
                    message = f"Previous response with id '{previous}' not found."
                    return _error(400, message, "previous_response_id", "previous_response_not_found")
                return self.responses.respond(asked)
            case "POST", "/v1/chat/completions":
                asked = json.loads(request.body)
                return self._script_for(asked).respond(asked)
        return _error(404, "Unknown route.")

    def _script_for(self, asked):
        wanted = asked.get("response_format") or {}
        if wanted.get("type") != "json_schema":
            return self.chat
        return self.pick if wanted["json_schema"].get("name") == "pick" else self.extract


def _error(status, message, param=None, code=None):
    return json_response(status, {"error": {"message": message, "type": "scripted", "param": param, "code": code}})


def _completion(asked, answer):
    message = _message(answer)
    finish_reason = "tool_calls" if "tool_calls" in message else "stop"
    head = {"id": "chatcmpl-scripted", "object": "chat.completion", "created": 0, "model": asked.get("model")}
    if not asked.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": finish_reason}
        return json_response(200, head | {"choices": [choice], "usage": _USAGE})
    chunks = [*_chunks(message), chunk(finish_reason)]
    if (asked.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": _USAGE})
    return Stream(*(head | {"object": "chat.completion.chunk"} | one for one in chunks))


def _message(answer):
    if not isinstance(answer, Calls):
        return {"role": "assistant", "content": _as_text(answer)}
    functions = [{"name": name, "arguments": _as_text(arguments)} for name, arguments in answer.calls]
    calls = [{"id": f"call_{next(_call_numbers)}", "type": "function", "function": one} for one in functions]
    return {"role": "assistant", "content": answer.text or None, "tool_calls": calls}


def _as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _chunks(message):
    yield chunk(role="assistant", content="")
    for piece in _pieces(message["content"] or ""):
        yield chunk(content=piece)
    for index, call in enumerate(message.get("tool_calls", [])):
        yield chunk(tool_calls=[call | {"index": index, "function": call["function"] | {"arguments": ""}}])
        for piece in _pieces(call["function"]["arguments"]):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])


def _pieces(text):
    return [text[start : start + _PIECE_CHARS] for start in range(0, len(text), _PIECE_CHARS)]


class _StreamingServer(LoopbackServer):
    """Also sends a `Stream`, each event as soon as its step is reached."""

    def __init__(self, app):
        super().__init__(app)

        class Connection(self.RequestHandlerClass):
            def _send(self, response):
                if not isinstance(response, Stream):
                    response.headers = HEADERS | response.headers
                    super()._send(response)
                    return
                self.send_response_only(200)
                self.send_header("Content-Type", "text/event-stream")
                self.send_header("Connection", "close")
                for name, value in HEADERS.items():
                    self.send_header(name, value)
                self.end_headers()
                for step in response.steps:
                    if callable(step):
                        step()
                    else:
                        name = f"event: {step['type']}\n" if "type" in step else ""
                        self.wfile.write(f"{name}data: {json.dumps(step)}\n\n".encode())
                if not self.path.endswith("/responses"):
                    self.wfile.write(b"data: [DONE]\n\n")

        self.RequestHandlerClass = Connection
