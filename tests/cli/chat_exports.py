"""Made-up exports in the shapes that ChatGPT and Claude write."""

import json
import zipfile
from datetime import UTC, datetime

START = 1_740_000_000  # 2025-02-19T21:20:00Z
CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"


def node(role, *parts, kind="text", **fields):
    message = {"author": {"role": role}, "content": {"content_type": kind, "parts": list(parts)}}
    return message | {"recipient": "all", "metadata": {}} | fields


def chatgpt(*messages, id="c1", parents=None, **fields):
    """Plain texts alternate between the two. Node `n` follows node `n - 1`, unless `parents` says otherwise."""
    mapping = {"root": {"id": "root", "message": None, "parent": None}}
    for n, message in enumerate(messages):
        message = node(("user", "assistant")[n % 2], message) if isinstance(message, str) else message
        parent = (parents or {}).get(n, n - 1 if n else "root")
        mapping[str(n)] = {"id": str(n), "parent": str(parent), "message": {"create_time": START + n} | message}
    whole = {"title": "A chat", "create_time": START, "mapping": mapping, "current_node": str(len(messages) - 1)}
    return whole | {"conversation_id": id} | fields


def claude(*messages, id="c1", parents=None, account="a1", **fields):
    """Without `parents`, it has no links, like an older export."""
    listed = []
    for n, message in enumerate(messages):
        if isinstance(message, str):
            message = {"text": message, "content": [{"type": "text", "text": message}]}
        link = {} if parents is None else {"parent_message_uuid": str(parents.get(n, n - 1 if n else CLAUDE_ROOT))}
        time = datetime.fromtimestamp(START + n, UTC).isoformat()
        listed.append({"uuid": str(n), "sender": ("human", "assistant")[n % 2], "created_at": time} | link | message)
    return {"uuid": id, "name": "A chat", "account": {"uuid": account}, "chat_messages": listed} | fields


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return path


def unpacked(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder
