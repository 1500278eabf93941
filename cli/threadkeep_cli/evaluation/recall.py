"""Score recall on conversations whose questions name the messages that answer them."""

import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from threadkeep import Client
from threadkeep.api.fields import Name, Shape, Text
from threadkeep.api.requests import MAIN_THREAD
from threadkeep.errors import EmbeddingsUnavailable

_PAGE = 15  # Of the longest messages, this many fit in one request.


class CaseMessage(Shape):
    id: Name
    role: Literal["user", "assistant"]
    content: str
    thread: Name = MAIN_THREAD
    author: Name | None = None
    created_at: AwareDatetime | None = None


class Question(Shape):
    text: Text
    evidence: list[Name] = Field(min_length=1)
    kind: str | None = None


class Case(Shape):
    set: str = "cases"
    messages: list[CaseMessage]
    questions: list[Question] = Field(min_length=1)

    @model_validator(mode="after")
    def _evidence_exists(self) -> Self:
        known = {message.id for message in self.messages}
        for question in self.questions:
            if unknown := [name for name in question.evidence if name not in known]:
                raise ValueError(f"evidence {unknown[0]!r} is not the id of a message")
        return self


@dataclass(frozen=True)
class Outcome:
    set: str
    kind: str | None
    question: str
    found: float
    missed: list[str]


def load_case(path: Path) -> Case:
    return Case.model_validate_json(path.read_text(encoding="utf-8-sig"))


def run_case(client: Client, case: Case, max_tokens: int, advance: Callable[[int], None]) -> Iterator[Outcome]:
    """The conversation goes into a scope of its own, which is erased afterwards."""
    scope = f"eval:{uuid.uuid4().hex}"
    try:
        _store(client, scope, case)
        _await_embeddings(client, scope)
        for question in case.questions:
            recalled = client.recall(scope, question.text, max_tokens=max_tokens)
            if recalled.degraded:
                raise EmbeddingsUnavailable(f"Recall ran without its {recalled.degraded[0]}, so a score would mislead.")
            shown = {item.id for item in recalled.items}
            missed = [name for name in question.evidence if name not in shown]
            yield Outcome(case.set, question.kind, question.text, 1 - len(missed) / len(question.evidence), missed)
            advance(1)
    finally:
        client.erase(scope)


def _store(client: Client, scope: str, case: Case) -> None:
    """As an import, so that no chat model is called or paid for."""
    rows = [
        message.model_dump(mode="json", exclude_none=True) | {"type": "message", "scope": scope}
        for message in case.messages
    ]
    for first in range(0, len(rows), _PAGE):
        client.import_records(rows[first : first + _PAGE])


def _await_embeddings(client: Client, scope: str) -> None:
    while (status := client.status(scope)).unembedded:
        if status.last_failure:
            raise EmbeddingsUnavailable(status.last_failure.reason)
        time.sleep(0.2)
