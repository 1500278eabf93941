"""Rearrange messages for chat templates that take only one order of roles, such as Qwen's and Gemma's."""

from threadkeep.api.fields import Json

OPENING: Json = {"role": "user", "content": "(The conversation goes on.)"}


def in_strict_turns(messages: list[Json], *, system_role: bool) -> list[Json]:
    """At most one system message, then a user's, and no role twice in a row. No text is lost."""
    system = [one | {"role": "system"} for one in messages if one["role"] in ("system", "developer")]
    turns = [one for one in messages if one["role"] not in ("system", "developer")]
    if turns and turns[0]["role"] != "user":
        turns.insert(0, OPENING)
    if not system_role:
        system = [one | {"role": "user"} for one in system]
    merged: list[Json] = []
    for message in [*system, *turns]:
        if merged and merged[-1]["role"] == message["role"] != "tool" and not merged[-1].get("tool_calls"):
            merged[-1] = message | {"content": _joined(merged[-1].get("content"), message.get("content"))}
        else:
            merged.append(message)
    return merged


def _joined(first: object, second: object) -> object:
    if not first or not second:
        return first or second
    if isinstance(first, str) and isinstance(second, str):
        return f"{first}\n\n{second}"
    return [*_parts(first), *_parts(second)]


def _parts(content: object) -> list[object]:
    return content if isinstance(content, list) else [{"type": "text", "text": content}]
