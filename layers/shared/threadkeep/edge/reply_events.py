"""A reply as server-sent events: a `delta` for each piece of text, and then `done` or `error`."""

import json
from collections.abc import Generator
from contextlib import closing

from threadkeep.api.answers import Reply
from threadkeep.edge.http_errors import error_answer
from threadkeep.edge.streaming import Chunks


def as_events(parts: Generator[str | Reply, None, None]) -> Chunks:
    has_begun = False
    with closing(parts):
        try:
            for part in parts:
                has_begun = True
                if isinstance(part, Reply):
                    yield _event("done", json.dumps(part.model_dump(mode="json")))
                else:
                    yield _event("delta", json.dumps({"delta": part}))
        except Exception as error:
            if not has_begun:  # The status can still say it.
                raise
            yield _event("error", error_answer(error)["body"])


def _event(name: str, data: str) -> bytes:
    return f"event: {name}\ndata: {data}\n\n".encode()
