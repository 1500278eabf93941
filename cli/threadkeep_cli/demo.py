"""`threadkeep demo`: both bots' stories, on a local stack that is thrown away afterwards."""

import os
import tempfile
from pathlib import Path

from threadkeep_cli.dev import local_stack

# The demo must never write to a real database or cache, so it takes only the user's models.
_MODEL_SETTINGS = ("_MODEL", "_EMBEDDING_URL", "_EMBEDDING_KEY", "_DIMENSIONS", "_EFFORT", "_MAX_TOKENS_FIELD")


def demo() -> None:
    """Watch a personal coach and a team assistant remember. Needs no account or key."""
    from threadkeep_cli import demo_stories
    from threadkeep_cli.demo_stage import Stage

    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("THREADKEEP_") or name.endswith(_MODEL_SETTINGS)
    }
    environment["THREADKEEP_NOTE_WRITERS"] = demo_stories.NOTE_WRITER
    with (
        tempfile.TemporaryDirectory(prefix="threadkeep-demo-") as scratch,
        local_stack(Path(scratch), 0, environment) as stack,
    ):
        demo_stories.play(Stage(stack.url, stack.key, stack.has_chat_model))
