"""Score a model on extraction cases, through the same prompt, parser and quote check as the worker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Literal

import yaml
from pydantic import TypeAdapter

from threadkeep.api.fields import Moment, Request, Zone
from threadkeep.domain.chat_model import ChatModel
from threadkeep.errors import BadModelAnswer
from threadkeep.prompts.extract import BatchMessage, KnownMemory
from threadkeep.usecases.learning.facts import Fact, propose_facts, supported_facts

BUILT_IN = Path(__file__).with_name("extraction_cases.yaml")
_SECONDS_FOR_A_CASE = 300


class Said(Request):
    user: str | None = None
    assistant: str | None = None
    author: str | None = None
    at: Moment = datetime(2026, 3, 11, 12, tzinfo=UTC)
    timezone: Zone | None = None


class Wanted(Request):
    has: list[re.Pattern[str]]
    type: Literal["fact", "event", "plan"] | None = None
    day: date | None = None  # An event's. YAML would read the key `on` as true.
    pinned: bool | None = None
    replaces: list[int] | None = None
    corrects: list[int] | None = None
    follows: re.Pattern[str] | None = None
    until: date | None = None

    def is_met_by(self, fact: Fact) -> bool:
        last_day = fact.expires_at and fact.expires_at.date() - timedelta(days=1)
        return (
            all(_matches(pattern, fact) for pattern in self.has)
            and self.pinned in (None, bool(fact.pinned))
            and self.type in (None, fact.type)
            and self.day in (None, fact.on)
            and self.replaces in (None, [index + 1 for index in fact.replaces])
            and self.corrects in (None, [index + 1 for index in fact.corrects])
            and (self.follows is None or (fact.follows is not None and _matches(self.follows, fact.follows)))
            and self.until in (None, last_day)
        )


class Case(Request):
    kind: str
    name: str
    messages: list[str | Said]
    known: Sequence[str] = ()
    facts: list[Wanted] | None = None
    never: Sequence[re.Pattern[str]] = ()
    keeps_known: bool = False
    only_events: bool = False

    def known_memories(self) -> list[KnownMemory]:
        """As facts from a month before the first message."""
        stated_at = self.batch()[0].created_at - timedelta(days=30)
        return [KnownMemory(seq=0, text=text, stated_at=stated_at) for text in self.known]

    def batch(self) -> list[BatchMessage]:
        lines = [Said(user=line) if isinstance(line, str) else line for line in self.messages]
        return [
            BatchMessage(
                seq=seq,
                role="user" if line.assistant is None else "assistant",
                content=line.assistant or line.user or "",
                author=line.author,
                speaker=line.author,
                created_at=line.at,
                timezone=line.timezone,
            )
            for seq, line in enumerate(lines)
        ]


@dataclass(frozen=True)
class Outcome:
    kind: str
    name: str
    faults: list[str]
    readable: bool = True
    kept: list[str] = field(default_factory=list)
    dropped: int = 0  # Proposed, but not supported by a user's words.


def load_cases(path: Path) -> list[Case]:
    return TypeAdapter(list[Case]).validate_python(yaml.safe_load(path.read_bytes()))


def run_case(model: ChatModel, case: Case, focus: str | None) -> Outcome:
    batch = case.batch()
    try:
        proposed = propose_facts(model, case.known_memories(), batch, focus, _SECONDS_FOR_A_CASE)
    except BadModelAnswer as error:
        return Outcome(case.kind, case.name, [error.message], readable=False)
    facts = supported_facts(proposed, len(case.known), batch)
    kept = [fact.text for fact in facts]
    return Outcome(case.kind, case.name, list(_faults(case, facts)), kept=kept, dropped=len(proposed) - len(facts))


def _faults(case: Case, facts: Sequence[Fact]) -> Iterator[str]:
    if case.facts == [] and facts:
        yield "learned something where nothing was stated"
    if case.only_events and any(fact.type != "event" for fact in facts):
        yield "learned a fact or plan where none was stated"
    for wanted in case.facts or []:
        if not any(wanted.is_met_by(fact) for fact in facts):
            yield f"missed {wanted.model_dump_json(exclude_none=True)}"
    for pattern in case.never:
        if any(_matches(pattern, fact) for fact in facts):
            yield f"learned what matches /{pattern.pattern}/"
    if case.keeps_known and any(fact.replaces or fact.corrects for fact in facts):
        yield "replaced a known fact that still holds"


def _matches(pattern: re.Pattern[str], fact: Fact) -> bool:
    return re.search(pattern.pattern, fact.text, re.IGNORECASE) is not None
