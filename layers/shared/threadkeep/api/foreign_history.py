"""Where another system's messages go. The service applies this, and `import --dry-run` shows it."""

import hashlib

from threadkeep.api.fields import MAX_NAME_CHARS
from threadkeep.api.records import MessageRecord

THREAD_PREFIX = "imported:"


def set_apart(message: MessageRecord) -> MessageRecord:
    """It enters no live window, and costs no model call until someone asks."""
    thread = THREAD_PREFIX + message.thread
    if len(thread) > MAX_NAME_CHARS:
        thread = f"{thread[: MAX_NAME_CHARS - 17]}~{hashlib.sha256(thread.encode()).hexdigest()[:16]}"
    extraction = "done" if message.extraction == "done" else "held"
    return message.model_copy(update={"thread": thread, "extraction": extraction})
