"""Ask the model for the facts, events and plans in a batch, and keep those that a user's own words support."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Literal

from threadkeep.api.fields import MAX_NOTE_CHARS
from threadkeep.domain.chat_model import ChatModel, ModelRequest
from threadkeep.prompts.extract import SCHEMA, BatchMessage, KnownMemory, ProposedFact, build_prompt, parse_answer
from threadkeep.text.cleaning import normalise, storable
from threadkeep.text.masking import MASK, mask_secrets
from threadkeep.usecases.learning.sources import Sources


@dataclass(eq=False)
class Fact:
    """A fact, an event or a plan that may be stored."""

    type: Literal["fact", "event", "plan"]
    text: str
    quote: str
    sources: list[BatchMessage]  # A user's. The last is the latest.
    proposal: BatchMessage | None = None  # The bot's message that a plan accepts.
    on: date | None = None
    expires_at: datetime | None = None
    pinned: bool | None = None  # None if the model did not say.
    importance: int | None = None
    replaces: list[int] = field(default_factory=list)  # Indexes into the known memories that were shown.
    corrects: list[int] = field(default_factory=list)
    follows: "Fact | None" = None  # Its earlier value, from the same batch.


def propose_facts(
    model: ChatModel, known: Sequence[KnownMemory], messages: Sequence[BatchMessage], focus: str | None, seconds: float
) -> list[ProposedFact]:
    request = ModelRequest.for_extraction(build_prompt(known, messages, focus), "facts", SCHEMA)
    return parse_answer(model.complete(request, seconds).complete_text())


def supported_facts(proposed: Sequence[ProposedFact], known_count: int, messages: Sequence[BatchMessage]) -> list[Fact]:
    """The proposals whose quote stands in a user's message, in the order said, but each after its earlier value."""
    sources = Sources(messages)
    kept = [(fact, entry) for entry in proposed if (fact := _supported(entry, sources))]
    for fact, entry in kept:
        fact.corrects = _indexes(entry.corrects, known_count)
        fact.replaces = [index for index in _indexes(entry.replaces, known_count) if index not in fact.corrects]
    states = [(fact, entry.follows) for fact, entry in kept if fact.type != "event"]
    _link_values(states)
    # An event may end a state, but where there is a next value, that one carries the history on.
    carried_on = {index for fact, _ in states for index in fact.replaces}
    for fact, _ in kept:
        if fact.type == "event":
            fact.replaces = [index for index in fact.replaces if index not in carried_on]
    return _in_order([fact for fact, _ in kept])


def _supported(entry: ProposedFact, sources: Sources) -> Fact | None:
    text, quote = _as_written(entry.text), _as_written(entry.quote or "")
    if not 0 < len(text) <= MAX_NOTE_CHARS or MASK in mask_secrets(text):
        return None
    kind, kept_quote = (entry.kind or "").strip().lower(), quote[:MAX_NOTE_CHARS]
    if kind == "event":
        on = _day(entry.on)
        said = sources.of_event(text, quote, on)
        return Fact("event", text, kept_quote, said, on=on or said[-1].day, pinned=False) if said else None
    if kind == "plan" and (agreement := sources.of_plan(text, quote)):
        fact = Fact("plan", text, kept_quote, [agreement.acceptance], agreement.proposal)
    else:
        # A plan that the bot did not propose is the user's own intention, unless it is the bot's answer.
        # After a quote, the bot's answers may be someone else's words, translated or summed up.
        said = sources.of_fact(text, quote)
        if not said or ((kind == "plan" or sources.have_quotes) and sources.is_said_only_after(text, said[-1])):
            return None
        fact = Fact("fact", text, kept_quote, said)
    if last_day := _day(entry.until):
        fact.expires_at = datetime.combine(last_day + timedelta(days=1), time(), fact.sources[-1].zone)
    fact.pinned = entry.pinned
    fact.importance = next((rating for rating in (1, 2, 3) if entry.weight in (rating, str(rating))), None)
    return fact


def _link_values(states: Sequence[tuple[Fact, str | None]]) -> None:
    """Ties each value to the one whose text it names as its earlier value: the nearest before it, or else after."""
    facts = [fact for fact, _ in states]
    for position, (fact, named) in enumerate(states):
        wanted = _folded(_as_written(named or ""))
        for other in [*facts[:position][::-1], *facts[position + 1 :]] if wanted else []:
            if _folded(other.text) == wanted != _folded(fact.text) and fact not in _course_to(other):
                fact.follows = other
                break
    for fact in facts:
        # So that in old history, which is stored under a later value, every value ends up there.
        fact.replaces = sorted({index for value in _course_to(fact) for index in value.replaces})


def _course_to(fact: Fact) -> list[Fact]:
    """Its earlier values, oldest first, and then itself."""
    course = [fact]
    while earlier := course[-1].follows:
        course.append(earlier)
    return course[::-1]


def _in_order(facts: Sequence[Fact]) -> list[Fact]:
    as_said = sorted(facts, key=lambda fact: (fact.sources[-1].created_at, fact.sources[-1].seq))
    return list(dict.fromkeys(value for fact in as_said for value in _course_to(fact)))


def _indexes(numbers: Sequence[int] | None, known_count: int) -> list[int]:
    return [number - 1 for number in numbers or [] if 1 <= number <= known_count]


def _as_written(text: str) -> str:
    """Undoes the prompt's escaping."""
    return storable(text).replace("&lt;", "<").strip()


def _folded(text: str) -> str:
    return normalise(text).rstrip(" .。")


def _day(written: str | None) -> date | None:
    try:
        day = date.fromisoformat((written or "")[:10])
    except ValueError:
        return None
    return day if 1900 <= day.year <= 2200 else None
