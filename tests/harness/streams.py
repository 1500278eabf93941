"""Ways to script a streamed answer, and to read one."""

import json
import threading

from tests.fakes.model import Stream, chunk
from tests.harness.talk import SCOPE


class HeldAnswer:
    """The model writes its first piece, and the others only after `go_on`. A buffer on the way would never end."""

    def __init__(self, first, *others):
        released = threading.Event()
        self.go_on = released.set

        def hold():
            assert released.wait(30), "the first piece never reached the caller"

        self.stream = Stream(chunk(content=first), hold, *(chunk(content=piece) for piece in others), chunk("stop"))


def events(answer):
    """The name and the data of each event."""
    assert (answer.status, answer.headers["Content-Type"]) == (200, "text/event-stream"), answer.text
    blocks = [block.split("\n") for block in answer.text.removesuffix("\n\n").split("\n\n")]
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


def say_streamed(service, message, scope=SCOPE, **fields):
    """The last event's reply, which the pieces before it must add up to."""
    *deltas, (name, reply) = events(service.post("/v1/reply", scope=scope, message=message, stream=True, **fields))
    assert name == "done", reply
    assert "".join(data["delta"] for _, data in deltas) == reply["reply"]
    return reply
