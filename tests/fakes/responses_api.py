"""The shapes of OpenAI's Responses API, for the scripted model."""

import itertools

USAGE = {
    "input_tokens": 1,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": 1,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 2,
}
_numbers = itertools.count(1)


def reasoning_item(summary):
    parts = [{"type": "summary_text", "text": summary}]
    return {"type": "reasoning", "id": f"rs_{next(_numbers)}", "summary": parts, "encrypted_content": "sealed"}


def output_items(message):
    """The items that say what this message of a chat completion says."""
    items = []
    if message["content"] is not None:
        part = {"type": "output_text", "text": message["content"], "annotations": [], "logprobs": []}
        items.append({"type": "message", "id": f"msg_{next(_numbers)}", "role": "assistant", "content": [part]})
    for call in message.get("tool_calls", []):
        items.append({"type": "function_call", "id": f"fc_{next(_numbers)}", "call_id": call["id"]} | call["function"])
    return [item | {"status": "completed"} for item in items]


def response(asked, output):
    echoed = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True, "store": True, "metadata": {}}
    echoed |= {"model": None, "instructions": None, "previous_response_id": None}
    head = {"id": f"resp_scripted{next(_numbers)}", "object": "response", "created_at": 0, "status": "completed"}
    tail = {"output": output, "usage": USAGE, "error": None, "incomplete_details": None}
    return head | {name: asked.get(name, default) for name, default in echoed.items()} | tail


def events(whole, pieces):
    """The events that stream this response, with each text cut up by `pieces`."""
    begun = {"response": whole | {"status": "in_progress", "output": [], "usage": None}}
    found = [("created", begun), ("in_progress", begun)]
    for index, item in enumerate(whole["output"]):
        found += [(name, fields | {"output_index": index}) for name, fields in _item_events(item, pieces)]
    found.append(("completed", {"response": whole}))
    return [{"type": f"response.{name}", "sequence_number": n} | fields for n, (name, fields) in enumerate(found)]


def _item_events(item, pieces):
    at = {"item_id": item["id"]}
    if item["type"] == "message":
        (part,) = item["content"]
        at["content_index"] = 0
        yield "output_item.added", {"item": item | {"status": "in_progress", "content": []}}
        yield "content_part.added", at | {"part": part | {"text": ""}}
        for piece in pieces(part["text"]):
            yield "output_text.delta", at | {"delta": piece, "logprobs": []}
        yield "output_text.done", at | {"text": part["text"], "logprobs": []}
        yield "content_part.done", at | {"part": part}
    elif item["type"] == "function_call":
        yield "output_item.added", {"item": item | {"status": "in_progress", "arguments": ""}}
        for piece in pieces(item["arguments"]):
            yield "function_call_arguments.delta", at | {"delta": piece}
        yield "function_call_arguments.done", at | {"name": item["name"], "arguments": item["arguments"]}
    else:
        yield "output_item.added", {"item": item | {"summary": []}}
    yield "output_item.done", {"item": item}
