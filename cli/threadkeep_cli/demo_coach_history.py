"""The made-up months that the demo's coach has behind it."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import uuid4


class Exchange(NamedTuple):
    days_ago: int
    said: str
    answered: str
    # The type and text of a memory of what was said, for when no model is there to extract one.
    sample: tuple[str, str] | None = None

    def messages(self, now: datetime) -> list[dict[str, Any]]:
        when = (now - timedelta(days=self.days_ago)).isoformat()
        return [
            {"id": uuid4().hex, "role": "user", "content": self.said, "created_at": when},
            {"id": uuid4().hex, "role": "assistant", "content": self.answered, "created_at": when},
        ]


EXCHANGES = (
    Exchange(150, "I weigh 74 kg this morning.", "Noted, that's our start.", ("fact", "Weighs 74 kg")),
    Exchange(143, "I work night shifts at the hospital, so I train in the afternoon.", "Afternoons it is."),
    Exchange(118, "My left knee hurts whenever I run downhill.", "Stay on flat routes until it settles."),
    Exchange(104, "We adopted a beagle today.", "Congratulations!", ("event", "Adopted a beagle")),
    Exchange(90, "How much should I eat?", "Try 1,900 kcal and 100 g of protein a day."),
    Exchange(90, "OK, let's do that.", "Good.", ("plan", "Agreed on 1,900 kcal and 100 g of protein a day")),
    Exchange(76, "Down to 72.5 kg.", "Steady progress.", ("fact", "Weighs 72.5 kg")),
    Exchange(47, "Started pottery classes on Thursdays.", "That makes Thursday a good rest day."),
    Exchange(
        33, "Finished my first 10K today, in 58 minutes!", "Well done!", ("event", "Finished a 10K in 58 minutes")
    ),
    Exchange(20, "The car broke down again.", "Sorry to hear it."),
    Exchange(6, "The scale says 70.8 kg.", "Right on track.", ("fact", "Weighs 70.8 kg")),
)


def sample_memories(scope: str, messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The samples as records to import. The facts are all weights, so each replaces the one before it."""
    records = []
    latest_fact: dict[str, Any] = {}
    for number, exchange in enumerate(EXCHANGES):
        if not exchange.sample:
            continue
        (memory_type, text), said = exchange.sample, messages[2 * number]
        record: dict[str, Any] = {"type": "memory", "scope": scope, "id": str(uuid4()), "kind": "fact", "text": text}
        record |= {"created_at": said["created_at"], "sources": [{"id": said["id"], "quote": exchange.said}]}
        if memory_type == "fact":
            if latest_fact:
                latest_fact |= {"status": "replaced", "replaced_by": record["id"]}
            latest_fact = record
        else:
            record["memory_type"] = memory_type
        records.append(record)
    return records
