"""The items of OpenAI's Responses API: read as the messages of a transcript, and their ids signed or checked."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from threadkeep.api.fields import Json
from threadkeep.api.ids import new_id
from threadkeep.errors import InvalidInput, NotFound
from threadkeep.usecases.proxy.protocol import Said, spoken_text
from threadkeep.usecases.proxy.signed_ids import Signer
from threadkeep.usecases.proxy.transcript import text_of

# Stands for calls that the provider holds and the request does not repeat.
UNSEEN_CALLS: Json = {"role": "assistant", "content": None, "tool_calls": [{"id": "", "function": {"name": ""}}]}

_OWN = b"o"  # The note in the id of an item that the provider never saw.
_ID_FIELDS = ("id", "item_id", "approval_request_id")
_WHOLE_WITHOUT_ID = ("message", "function_call", "custom_tool_call", "compaction")


def as_messages(items: Sequence[Json], signer: Signer) -> list[Json]:
    """The input as messages, each with its `items` as the provider may get them. One step's output is one message."""
    checked = [opened for index, item in enumerate(items) if (opened := _opened(item, f"input.{index}", signer))]
    messages: list[Json] = []
    for role, run in groupby(checked, _role_of):
        if role == "assistant":
            messages.append(_step(list(run)))
            continue
        if role == "tool" and messages and messages[-1]["role"] == "assistant" and not messages[-1].get("tool_calls"):
            messages[-1]["tool_calls"] = UNSEEN_CALLS["tool_calls"]
        messages += [_message(role, item) for item in run]
    return messages


def as_items(messages: Sequence[Json]) -> Iterator[Json]:
    """The items to send. A user's has its message's content, in which secrets are masked."""
    for message in messages:
        for item in message["items"]:
            if message["role"] == "user":
                yield item | {"content": message["content"]}
            elif not item.get("is_own"):
                yield item


def said_in(output: Sequence[Json]) -> Said:
    messages = [item for item in output if item.get("type") == "message"]
    refusals = [part.get("refusal") or "" for item in messages for part in item["content"] if isinstance(part, dict)]
    return Said(spoken_text(_text_in(messages), "".join(refusals)), bool(_open_calls(output)))


def with_signed_ids(holder: Json, signer: Signer) -> Json:
    """An output item, or an event about one, as the client gets it."""
    return holder | {name: signer.sign(holder[name]) for name in _ID_FIELDS if isinstance(holder.get(name), str)}


def own_item(text: str, signer: Signer) -> Json:
    part = {"type": "output_text", "text": text, "annotations": [], "logprobs": []}
    id = signer.sign(f"msg_{new_id()}", _OWN)
    return {"type": "message", "id": id, "role": "assistant", "status": "completed", "content": [part]}


def _opened(item: Json, place: str, signer: Signer) -> Json | None:
    """The item with the provider's own ids. An id that is not this scope's never reaches the provider."""
    kind = _kind_of(item)
    if kind == "message" and not _is_content(item.get("content")):
        raise InvalidInput(f"{place}.content: must be a text or a list of parts.")
    for name in (name for name in _ID_FIELDS if item.get(name) is not None):
        signed = signer.open(item[name])
        if signed and not signed.note:
            item = item | {name: signed.id}
        elif signed and signed.note == _OWN and kind == "item_reference":
            return {"type": kind, "is_own": True}
        # Such as history from before the app used us. What an item says for itself can be sent without its id.
        elif name == "id" and (kind in _WHOLE_WITHOUT_ID or _role_of(item) == "tool" or item.get("encrypted_content")):
            item = {field: value for field, value in item.items() if field != "id"}
        elif kind == "reasoning":
            return None
        else:
            raise NotFound(f"{place}.{name}: this scope has no item with this id. Leave the item out.")
    return item


def _is_content(content: object) -> bool:
    return isinstance(content, str) or (isinstance(content, list) and all(isinstance(part, dict) for part in content))


def _kind_of(item: Json) -> str:
    return str(item.get("type") or ("message" if "role" in item else "item_reference"))


def _role_of(item: Json) -> str:
    if (kind := _kind_of(item)) == "message":
        return str(item.get("role") or "assistant")
    if kind.endswith(("_output", "_approval_response")):
        return "tool"
    return "developer" if item.get("role") == "developer" else "assistant"


def _message(role: str, item: Json) -> Json:
    if role == "tool":
        return {"role": role, "content": item.get("output"), "tool_call_id": item.get("call_id"), "items": [item]}
    return {"role": role, "content": item.get("content"), "items": [item]}


def _step(items: list[Json]) -> Json:
    text = _text_in([item for item in items if _kind_of(item) == "message"])
    step: Json = {"role": "assistant", "content": text or None, "items": items}
    if all(item.get("is_own") for item in items):
        step["is_own"] = True
    if calls := _open_calls(items):
        step["tool_calls"] = [
            {
                "id": call.get("call_id") or "",
                "function": {"name": call.get("name") or _kind_of(call), "arguments": call.get("arguments") or ""},
            }
            for call in calls
        ]
    return step


def _text_in(messages: Sequence[Json]) -> str:
    return "\n\n".join(filter(None, map(text_of, messages)))


def _open_calls(items: Sequence[Json]) -> list[Json]:
    """The calls that wait for the client. The provider runs its hosted tools itself."""
    answered = {str(item.get("call_id")) for item in items if _role_of(item) == "tool"}
    return [
        item
        for item in items
        if (item.get("call_id") and str(item["call_id"]) not in answered) or _kind_of(item) == "mcp_approval_request"
    ]
