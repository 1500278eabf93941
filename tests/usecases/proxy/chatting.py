"""An app that uses the openai SDK, and a provider that calls tools."""

import json

from tests.fakes.model import Raw
from tests.harness.talk import SCOPE, history

SYSTEM = {"role": "system", "content": "You are a coach.  \nKeep <b>this</b> as it is."}
TOOL = {"type": "function", "function": {"name": "weather", "parameters": {"type": "object", "properties": {}}}}


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def ask(sdk, *messages, **fields):
    """A text is a user's message."""
    sent = [user(message) if isinstance(message, str) else message for message in messages]
    return sdk.chat.completions.create(**{"model": "their-model", "user": SCOPE, "messages": sent} | fields)


class Chat:
    """Resends its whole history, as such apps do."""

    def __init__(self, sdk):
        self.sdk, self.messages = sdk, [SYSTEM]

    def say(self, text):
        answer = ask(self.sdk, *self.messages, text).choices[0].message.content
        self.messages += [user(text), {"role": "assistant", "content": answer}]
        return answer


def completion(finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": None} | message}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "their-model"}
    return Raw(head | {"choices": [choice], "usage": usage})


def tool_calls(*ids):
    function = {"name": "weather", "arguments": '{"city": "Porto"}'}
    return completion("tool_calls", tool_calls=[{"id": id, "type": "function", "function": function} for id in ids])


def stored(service, scope=SCOPE, **query):
    return [message["content"] for message in history(service, scope, **query)]


def events_in(answer):
    return [json.loads(line.removeprefix("data: ")) for line in answer.text.splitlines() if line.startswith("data: {")]
