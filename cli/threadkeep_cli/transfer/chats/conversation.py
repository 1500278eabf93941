"""What the readers of ChatGPT's and Claude's exports have in common. Any field of an export may be null or odd."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

# What is left out, as the summary names it.
OTHER_BRANCHES = "messages that were edited or regenerated away"
NOT_SHOWN = "system messages, custom instructions and other hidden text"
TOOLS = "tool calls and their results"
REASONING = "steps of reasoning"
ATTACHMENTS = "images, recordings, attachments and pasted documents"
UNKNOWN = "messages or parts of an unknown kind"


class Said(NamedTuple):
    id: str  # Within its conversation.
    role: str
    text: str
    time: Any


@dataclass
class Conversation:
    service: str
    id: str
    account: str
    times: list[Any]  # When it was begun and last changed.
    said: list[Said]
    learn: bool | None = None


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_id(value: Any) -> str:
    return str(value) if isinstance(value, str | int) else ""


def kept_branch(parents: Mapping[str, str], leaf: str) -> list[str]:
    """The ids from the root to `leaf`, or else to the newest leaf. `parents` is oldest first; a root's is empty.

    Where a link is broken or runs in a circle, what came before is taken from the newest leaf that is older.
    """
    if not parents:
        return []
    age = {id: number for number, id in enumerate(parents)}
    inner = set(parents.values())
    leaves = [id for id in parents if id not in inner]
    seen: set[str] = set()

    def climb(id: str) -> tuple[list[str], str]:
        """The ids on the way up, and the link at which it ends."""
        path = []
        while id in parents and id not in seen:
            seen.add(id)
            path.append(id)
            id = parents[id]
        return path, id

    branch, end = climb(leaf if leaf in parents else (leaves or list(parents))[-1])
    while end and leaves:
        if age[earlier := leaves.pop()] < age[branch[-1]]:
            path, its_end = climb(earlier)
            if path and its_end != end and its_end not in seen:  # Or it is an alternative to what is kept.
                branch, end = branch + path, its_end
    return branch[::-1]
