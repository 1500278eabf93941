"""Tell OpenAI's newer models which part of a prompt will come again.

Left alone, they cache up to the last message, which holds what was recalled and never repeats: all writes and no hits.
"""

from threadkeep.api.fields import Json

_EXPLICIT = {"mode": "explicit"}


def with_breakpoints(body: Json, field: str, text_type: str) -> Json:
    """Mark the messages under `field`, unless the client steers the cache itself."""
    messages = list(body[field])
    parts = (part for one in messages if isinstance(one.get("content"), list) for part in one["content"])
    if "prompt_cache_options" in body or any(isinstance(p, dict) and "prompt_cache_breakpoint" in p for p in parts):
        return body
    for index in _places([message.get("role") for message in messages]):
        content = messages[index].get("content")
        if content and isinstance(content, str):
            content = [{"type": text_type, "text": content}]
        if content and isinstance(content, list) and isinstance(content[-1], dict):
            marked = content[-1] | {"prompt_cache_breakpoint": _EXPLICIT}
            messages[index] = messages[index] | {"content": [*content[:-1], marked]}
    return body | {field: messages, "prompt_cache_options": _EXPLICIT}


def _places(roles: list[object]) -> set[int]:
    """The system prompt, the profile, and the two user messages before the new one.

    A request writes only its last four marks, reads only at its own marks, and ignores those on the assistant's
    messages. The earlier of the two user messages reads what the last turn wrote.
    """
    front = next((index for index, role in enumerate(roles) if role not in ("system", "developer")), len(roles))
    users = [index for index, role in enumerate(roles) if role == "user"]
    return {*([0, front - 1] if front else []), *users[-3:-1]}
