"""Read a conversation of ChatGPT's export: a tree of nodes in `mapping`, whose kept branch ends at `current_node`."""

import json
import re
from collections import Counter
from contextlib import suppress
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
from threadkeep_cli.transfer.rows import LeftOut

NAME = "ChatGPT"
_NOT_SAID = {
    **dict.fromkeys(("user_editable_context", "model_editable_context", "system_error"), NOT_SHOWN),
    **dict.fromkeys(("thoughts", "reasoning_recap"), REASONING),
    **dict.fromkeys(("code", "execution_output", "tether_quote", "tether_browsing_display"), TOOLS),
}
# Private-use characters frame what the app draws in the text: U+E200 kind U+E202 argument ... U+E201.
_WIDGET = re.compile("\ue200([^\ue200\ue201]*+(?=\ue201)|[^\ue200\ue201\n]*+\\Z)\ue201?")
_CITATIONS = (  # Apart, since a pattern that starts with a literal is searched many times faster.
    re.compile(r"【[^【】†\n]{1,40}†[^【】\n]{0,500}】"),
    re.compile(r":(?:contentReference\[oaicite:\d+\]|chatgpt-content-reference)\{index=[^{}]{0,40}\}"),
)
_GONE = "\ue200"  # Stands where a marker was, until the space before it has gone too.
_FRAMES = "\ue200\ue201\ue202\ue203\ue204\ue205\ue206"


def is_conversation(entry: dict[str, Any]) -> bool:
    nodes = as_dict(entry.get("mapping")).values()
    return "mapping" in entry and ("current_node" in entry or any("message" in as_dict(node) for node in nodes))


def read(entry: dict[str, Any], left_out: Counter[str]) -> Conversation:
    nodes = {id: as_dict(node) for id, node in as_dict(entry.get("mapping")).items()}
    messages = {id: as_dict(node.get("message")) for id, node in nodes.items()}
    listed_under = {as_id(child): id for id, node in nodes.items() for child in as_list(node.get("children"))}
    by_age = oldest_first({id: message.get("create_time") for id, message in messages.items()})
    parents = {id: as_id(nodes[id].get("parent")) or listed_under.get(id, "") for id in by_age}
    said = []
    for id in kept_branch(parents, as_id(entry.get("current_node"))):
        if message := messages.pop(id):
            try:
                role = _role(message)
                said.append(Said(id, role, _text(message, role, left_out), message.get("create_time")))
            except LeftOut as sort:
                left_out[str(sort)] += 1
    left_out[OTHER_BRANCHES] += sum(map(bool, messages.values()))
    return Conversation(
        service=NAME,
        id=as_id(entry.get("conversation_id")) or as_id(entry.get("id")),
        account="",
        times=[entry.get("create_time"), entry.get("update_time")],
        said=said,
        learn=False if entry.get("is_do_not_remember") is True else None,
    )


def _role(message: dict[str, Any]) -> str:
    """Raises LeftOut unless one of the two said this to the other."""
    role = as_text(as_dict(message.get("author")).get("role"))
    marks = as_dict(message.get("metadata"))
    kind = as_text(as_dict(message.get("content")).get("content_type"))
    if role == "tool" or (message.get("recipient") or "all") != "all":
        raise LeftOut(TOOLS)
    if role == "system" or marks.get("is_visually_hidden_from_conversation") or marks.get("is_user_system_message"):
        raise LeftOut(NOT_SHOWN)
    if message.get("channel") == "analysis" or marks.get("is_thinking_preamble_message"):
        raise LeftOut(REASONING)
    if role not in ("user", "assistant") or kind not in ("text", "multimodal_text", ""):
        raise LeftOut(_NOT_SAID.get(kind, UNKNOWN))
    return role


def _text(message: dict[str, Any], role: str, left_out: Counter[str]) -> str:
    marks, content = as_dict(message.get("metadata")), as_dict(message.get("content"))
    texts, media = [], 0
    for part in as_list(content.get("parts")) or [content.get("text")]:
        match part:
            case str(text) | {"content_type": "audio_transcription" | "text", "text": str(text)}:
                texts.append(text)
            case {"content_type": str(kind)} if kind.endswith("asset_pointer"):
                media += 1
            case dict():
                left_out[UNKNOWN] += 1
    left_out[ATTACHMENTS] += max(media, len(as_list(marks.get("attachments"))))  # An uploaded image is in both.
    # The parts of an interactive answer are markup, which only the app can draw.
    text = as_text(as_dict(marks.get("model_dil_v2")).get("fallbackMarkdown")) or "\n".join(filter(None, texts))
    return text if role == "user" else _without_markers(text)


def _without_markers(text: str) -> str:
    text = _WIDGET.sub(lambda found: _words_of_widget(found[1]) or _GONE, text)
    for citation in _CITATIONS:
        text = citation.sub(_GONE, text)
    for mark in (" " + _GONE, *_FRAMES):
        text = text.replace(mark, "")
    return text


def _words_of_widget(widget: str) -> str:
    """A name or a link's title is part of its sentence. Citations and carousels are not."""
    kind, _, arguments = widget.partition("\ue202")
    words = arguments.partition("\ue202")[0]
    if not kind.endswith("entity") and kind not in ("url", "link", "link_title", "video", "product"):
        return ""
    with suppress(ValueError, RecursionError):
        match json.loads(words):
            case [_, str(name), *_] | {"name": str(name)}:
                words = name
            case list() | dict():
                words = ""
    return words
