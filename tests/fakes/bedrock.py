"""Amazon Bedrock's runtime: it checks each request's signature, its shape by botocore's model, and Converse's rules.

`then(...)` gives the next chats their answers: a list of content blocks, a `Refusal`, or a callable that takes the
request. In a stream, a block may also be a `Refusal`, or a function to run before the next block is sent.
"""

import hashlib
import hmac
import json
import re
import struct
import zlib
from collections import deque
from typing import NamedTuple
from urllib.parse import quote, unquote

import botocore.session
from botocore.validate import ParamValidator

from threadkeep_local.loopback import LoopbackServer, Response, json_response

ANSWER = "This is Bedrock's answer."
_USAGE = {"inputTokens": 7, "outputTokens": 3, "totalTokens": 15, "cacheReadInputTokens": 5}
_OPERATIONS = {"converse": "Converse", "converse-stream": "ConverseStream", "invoke": "InvokeModel"}


class Refusal(NamedTuple):
    message: str
    kind: str = "ValidationException"
    status: int = 400


def use(name, id="tooluse_1", **arguments):
    return {"toolUse": {"toolUseId": id, "name": name, "input": arguments}}


class Bedrock(LoopbackServer):
    """`credentials` are the AWS_ variables of the only caller that it admits."""

    def __init__(self, embedder, credentials):
        super().__init__(self._serve)
        self.chats, self.embedded, self.calls = [], [], set()
        self._embedder, self._credentials, self._answers = embedder, credentials, deque()
        self._model = botocore.session.get_session().get_service_model("bedrock-runtime")

    def then(self, *answers):
        self._answers.extend(answers)

    def _serve(self, request):
        if not self._is_signed(request):
            return _refused(Refusal("The signature does not match.", "InvalidSignatureException", 403))
        model, action = map(unquote, re.fullmatch("/model/([^/]+)/([a-z-]+)", request.target).groups())
        self.calls.add((action, model))
        asked = json.loads(request.body)
        if action == "invoke":
            return self._embed(asked)
        operation = self._model.operation_model(_OPERATIONS[action])
        if problem := _misshapen(asked | {"modelId": model}, operation.input_shape) or _broken_rule(asked):
            return _refused(Refusal(problem))
        self.chats.append(asked)
        answer = self._answers.popleft() if self._answers else [{"text": ANSWER}]
        answer = answer(asked) if callable(answer) else answer
        if isinstance(answer, Refusal):
            return _refused(answer)
        stop = "tool_use" if any(isinstance(block, dict) and "toolUse" in block for block in answer) else "end_turn"
        if action == "converse-stream":
            return Response(200, chunks=self._frames(answer, stop))
        whole = {"output": {"message": {"role": "assistant", "content": answer}}, "stopReason": stop}
        whole |= {"usage": _USAGE, "metrics": {"latencyMs": 1}}
        assert not _misshapen(whole, operation.output_shape)
        return json_response(200, whole)

    def _embed(self, asked):
        if asked.keys() - {"inputText", "dimensions"} or asked.get("dimensions", 1024) not in (256, 512, 1024):
            return _refused(Refusal("Malformed input request."))
        self.embedded.append(asked["inputText"])
        vector = [float(value) for value in self._embedder.embed([asked["inputText"]])[0]]
        return json_response(
            200, {"inputTextTokenCount": 4, "embedding": (vector + [0.0] * 1024)[: asked.get("dimensions", 1024)]}
        )

    def _frames(self, blocks, stop):
        def event(name, **fields):
            assert not _misshapen({name: fields}, self._model.shape_for("ConverseStreamOutput"))
            return _frame({":message-type": "event", ":event-type": name}, fields)

        yield event("messageStart", role="assistant")
        for index, block in enumerate(blocks):
            if isinstance(block, Refusal):
                yield _frame({":message-type": "exception", ":exception-type": block.kind}, {"message": block.message})
                return
            if callable(block):
                block()
                continue
            if call := block.get("toolUse"):
                start = {"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}}
                yield event("contentBlockStart", contentBlockIndex=index, start=start)
                written = json.dumps(call["input"]) if call["input"] else ""
                deltas = [{"toolUse": {"input": piece}} for piece in (written[:4], written[4:])]
            elif thought := block.get("reasoningContent"):
                deltas = [{"reasoningContent": {name: value}} for name, value in thought["reasoningText"].items()]
            else:
                deltas = [block]
            for delta in deltas:
                yield event("contentBlockDelta", contentBlockIndex=index, delta=delta)
            yield event("contentBlockStop", contentBlockIndex=index)
        yield event("messageStop", stopReason=stop)
        yield event("metadata", usage=_USAGE, metrics={"latencyMs": 1})

    def _is_signed(self, request):
        """Signature Version 4, worked out here and not by the library that signed."""
        header = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
        if not (given := re.fullmatch(header, request.headers.get("authorization", ""))):
            return False
        date, own = request.headers["x-amz-date"], self._credentials
        scope = f"{date[:8]}/{own['AWS_DEFAULT_REGION']}/bedrock/aws4_request"
        headers = "".join(f"{name}:{request.headers[name]}\n" for name in given[3].split(";"))
        canonical = "\n".join(["POST", quote(request.target), "", headers, given[3], _sha256(request.body)])
        signature = f"AWS4{own['AWS_SECRET_ACCESS_KEY']}".encode()
        for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{date}\n{scope}\n{_sha256(canonical.encode())}"]:
            signature = hmac.digest(signature, part.encode(), "sha256")
        return (given[1], given[2], given[4]) == (own["AWS_ACCESS_KEY_ID"], scope, signature.hex())


def _misshapen(value, shape):
    return ParamValidator().validate(value, shape).generate_report()


def _broken_rule(asked):
    messages = asked["messages"]
    blocks = [*asked.get("system", []), *(block for message in messages for block in message["content"])]
    if [message["role"] for message in messages] != (["user", "assistant"] * len(messages))[: len(messages)]:
        return "A conversation must start with a user message, and alternate between user and assistant roles."
    if not all(message["content"] for message in messages) or any(not b.get("text", "-").strip() for b in blocks):
        return "The text field in the ContentBlock object is blank."
    if "toolConfig" not in asked and any("toolUse" in block or "toolResult" in block for block in blocks):
        return "The toolConfig field must be defined when using toolUse and toolResult content blocks."
    for before, message in zip([{"content": []}, *messages], messages, strict=False):
        if _ids(before, "toolUse") != _ids(message, "toolResult"):
            return "Expected toolResult blocks for the toolUse blocks of the previous turn."
    return None


def _ids(message, kind):
    return {block[kind]["toolUseId"] for block in message["content"] if kind in block}


def _refused(refusal):
    response = json_response(refusal.status, {"message": refusal.message})
    response.headers["x-amzn-ErrorType"] = refusal.kind
    return response


def _frame(headers, payload):
    """One message of AWS's binary event stream."""
    head = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in headers.items()
    )
    body = json.dumps(payload).encode()
    lengths = struct.pack(">II", 16 + len(head) + len(body), len(head))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + head + body
    return message + struct.pack(">I", zlib.crc32(message))


def _sha256(content):
    return hashlib.sha256(content).hexdigest()
