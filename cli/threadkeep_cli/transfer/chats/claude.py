"""Read a conversation of Claude's export, which lists every branch in `chat_messages`, and its saved memories."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from threadkeep_cli.transfer.chats.conversation import (
    ATTACHMENTS,
    NOT_SHOWN,
    OTHER_BRANCHES,
    REASONING,
    TOOLS,
    UNKNOWN,
    Conversation,
    Said,
    as_dict,
    as_id,
    as_list,
    as_text,
    kept_branch,
)
from threadkeep_cli.transfer.chats.times import oldest_first

NAME = "Claude"
_ROOT = "00000000-0000-4000-8000-000000000000"
_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
_NOT_SAID = {
    **dict.fromkeys(("thinking", "redacted_thinking"), REASONING),
    **dict.fromkeys(("tool_use", "tool_result"), TOOLS),
    **dict.fromkeys(("injected_prompt_block", "token_budget"), NOT_SHOWN),
    **dict.fromkeys(("image", "document"), ATTACHMENTS),
}
# Older answers hold their reasoning and their artifacts' tags in the text, and a stand-in for each tool call.
_MARKUP = re.compile(
    r"(?s)<antThinking>.*?(?:</antThinking>|\Z)|</?(?:antArtifact|antml:cite)\b[^<>]*+>"
    r"|(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?"
)
_FRONT_MATTER = re.compile(r"(?s)\A---\n.*?\n---\n")
_HEADING = re.compile(r"(?m)^(?:#+ .*|\*+[^*\n]+\*+:?|-{3,}) *$")
_NEXT_POINT = re.compile(r"(?m)\n\n|^ *(?:[-*•]|\d+\.) +")


def is_conversation(entry: dict[str, Any]) -> bool:
    messages = as_list(entry.get("chat_messages"))
    return "chat_messages" in entry and ("uuid" in entry or any("sender" in as_dict(one) for one in messages))


def read(entry: dict[str, Any], left_out: Counter[str]) -> Conversation:
    messages: dict[str, dict[str, Any]] = {}
    for number, message in enumerate(filter(as_dict, as_list(entry.get("chat_messages")))):
        own_id = as_id(message.get("uuid"))
        messages[own_id if own_id and own_id not in messages else f"{own_id}#{number}"] = message
    branch = kept_branch(_parents(messages), as_id(entry.get("current_leaf_message_uuid")))
    left_out[OTHER_BRANCHES] += len(messages) - len(branch)
    said = []
    for id in branch:
        message = messages[id]
        if role := _ROLES.get(as_text(message.get("sender"))):
            said.append(Said(id, role, _text(message, role, left_out), message.get("created_at")))
        else:
            left_out[NOT_SHOWN if message.get("sender") == "system" else UNKNOWN] += 1
    return Conversation(
        service=NAME,
        id=as_id(entry.get("uuid")),
        account=as_id(as_dict(entry.get("account")).get("uuid")),
        times=[entry.get("created_at"), entry.get("updated_at")],
        said=said,
    )


def _parents(messages: dict[str, dict[str, Any]]) -> dict[str, str]:
    """Older exports have no links, and there each message follows the one before it."""
    by_age = oldest_first({id: message.get("created_at") for id, message in messages.items()})
    links = {id: as_id(one["parent_message_uuid"]) for id, one in messages.items() if "parent_message_uuid" in one}
    if not any(parent in messages for parent in links.values()):
        links = {}
    before = dict(zip(messages, ["", *messages], strict=False))
    return {id: "" if links.get(id) == _ROOT else links.get(id, before[id]) for id in by_age}


def _text(message: dict[str, Any], role: str, left_out: Counter[str]) -> str:
    left_out[ATTACHMENTS] += len(as_list(message.get("attachments"))) + len(as_list(message.get("files")))
    # `text` runs all the blocks together, reasoning included, so it counts only where there are none.
    blocks = as_list(message.get("content")) or [{"type": "text", "text": message.get("text")}]
    texts = []
    for block in map(as_dict, blocks):
        if (kind := as_text(block.get("type"))) in ("text", "voice_note"):
            text = as_text(block.get("text"))
            texts.append((_MARKUP.sub("", text) if role == "assistant" else text).strip())
        else:
            left_out[_NOT_SAID.get(kind, UNKNOWN)] += 1
    if role == "user" and not any(texts) and all(as_dict(block).get("type") == "text" for block in blocks):
        return as_text(message.get("text"))
    return "\n\n".join(filter(None, texts))


def is_memories(entry: dict[str, Any]) -> bool:
    return bool(entry.keys() & {"conversations_memory", "project_memories", "memory_files"})


def memories(entry: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each paragraph or point of the Markdown that Claude keeps about the user, with any time."""
    pages = [
        (page, None) for page in (entry.get("conversations_memory"), *as_dict(entry.get("project_memories")).values())
    ]
    pages += [
        (file.get("content"), file.get("updated_at")) for file in map(as_dict, as_list(entry.get("memory_files")))
    ]
    for page, time in pages:
        for point in _NEXT_POINT.split(_HEADING.sub("", _FRONT_MATTER.sub("", as_text(page)))):
            if point.strip():
                yield " ".join(point.split()), time
