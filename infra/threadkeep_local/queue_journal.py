"""Keeps a file for each queued message, because moto's queues are in memory and may hold a turn's only copy."""

import json
import time
from pathlib import Path

from threadkeep_local.private_files import write_private
from threadkeep_local.queues import Queues


def keep_queues(queues: Queues, folder: Path) -> None:
    """Queues again what the last run left, and from now on mirrors the queues in `folder`."""
    folder.mkdir(mode=0o700, exist_ok=True)
    kept: dict[tuple[str, str], Path] = {}

    def mirror(_action: str) -> None:
        queued = {(name, sent.id): sent for name in queues.application.queues for sent in queues.messages(name)}
        for key, message in queued.items():
            if key not in kept:
                fields = {
                    "MessageBody": message.body,
                    "MessageAttributes": message.message_attributes,
                    "MessageGroupId": message.group_id,
                    "MessageDeduplicationId": message.deduplication_id,
                }
                path = folder / f"{time.time_ns()}-{message.id}.json"
                write_private(path, json.dumps([key[0], {name: value for name, value in fields.items() if value}]))
                kept[key] = path
        for key in kept.keys() - queued.keys():
            kept.pop(key).unlink(missing_ok=True)

    queues.aws.listeners.append(mirror)
    for path in sorted(folder.iterdir()):
        if path.suffix == ".json" and path.stat().st_size:  # A crash can leave a draft, a power cut an empty file.
            name, fields = json.loads(path.read_text())
            queues.aws.call("AmazonSQS.SendMessage", QueueUrl=queues.url(name), **fields)
        path.unlink()
