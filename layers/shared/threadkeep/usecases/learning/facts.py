"""Ask the model for the facts in a batch, and keep those that a user's own words support."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from threadkeep.api.fields import MAX_NOTE_CHARS
from threadkeep.domain.chat_model import ChatModel, ModelRequest
from threadkeep.prompts.extract import SCHEMA, BatchMessage, ProposedFact, build_prompt, parse_answer
from threadkeep.search.words import terms
from threadkeep.text.cleaning import normalise, storable
from threadkeep.text.masking import MASK, mask_secrets
from threadkeep.text.quotes import is_quoted

# A quote as short as "yes" may stand in messages that have nothing to do with the fact.
_DISTINCTIVE_QUOTE_BYTES = 12


@dataclass(frozen=True)
class Fact:
    text: str
    quote: str
    sources: list[BatchMessage]  # The last is the latest.
    pinned: bool
    replaces: list[int]  # Indexes into the known facts that were shown.
    expires_at: datetime | None


def propose_facts(
    model: ChatModel, known: Sequence[str], messages: Sequence[BatchMessage], focus: str | None, seconds: float
) -> list[ProposedFact]:
    request = ModelRequest.for_extraction(build_prompt(known, messages, focus), "facts", SCHEMA)
    return parse_answer(model.complete(request, seconds).complete_text())


def supported_facts(proposed: Sequence[ProposedFact], known_count: int, messages: Sequence[BatchMessage]) -> list[Fact]:
    """The proposed facts whose quote stands in a user's message, in the order in which they were said."""
    said = [(message, normalise(message.content)) for message in messages if message.role == "user"]
    answers = [normalise(message.content) for message in messages if message.role == "assistant"]
    facts = []
    for fact in proposed:
        text, quote = _as_written(fact.text), _as_written(fact.quote or "")
        sources = _sources(quote, text, said)
        # A weak model copies the bot's sentence, and gives any words of the user's as its quote.
        if any(is_quoted(text, answer) for answer in answers) and not _is_in_users_words(text, sources):
            continue
        if sources and 0 < len(text) <= MAX_NOTE_CHARS and MASK not in mask_secrets(text):
            replaces = [number - 1 for number in fact.replaces or [] if 1 <= number <= known_count]
            expires_at = _end_of(fact.until, sources[-1])
            facts.append(Fact(text, quote[:MAX_NOTE_CHARS], sources, bool(fact.pinned), replaces, expires_at))
    return sorted(facts, key=lambda fact: (fact.sources[-1].created_at, fact.sources[-1].seq))


def _as_written(text: str) -> str:
    """Undoes the prompt's escaping."""
    return storable(text).replace("&lt;", "<").strip()


def _is_in_users_words(text: str, sources: Sequence[BatchMessage]) -> bool:
    """Whether most of its words are the user's, as when the bot confirms "Mia is allergic to peanuts"."""
    words, own = set(terms(text)), {term for source in sources for term in terms(source.content)}
    return 2 * len(words & own) > len(words)


def _sources(quote: str, text: str, said: Sequence[tuple[BatchMessage, str]]) -> list[BatchMessage]:
    """Every message in which the same person says it, so that forgetting the fact hides them all."""
    matches = [(message, folded) for message, folded in said if is_quoted(quote, folded)]
    if not matches:
        return []
    # Where several people used these words, the fact names the one whom it is about.
    named = [(message, folded) for message, folded in matches if is_quoted(message.author or "", normalise(text))]
    latest, latest_text = (named or matches)[-1]
    is_distinctive = len(quote.encode()) >= _DISTINCTIVE_QUOTE_BYTES
    return [m for m, folded in matches if m.author == latest.author and (is_distinctive or folded == latest_text)]


def _end_of(day: str | None, source: BatchMessage) -> datetime | None:
    try:
        last_day = date.fromisoformat((day or "")[:10])
    except ValueError:
        return None
    if not 1900 <= last_day.year <= 2200:
        return None
    return datetime.combine(last_day + timedelta(days=1), time(), source.zone)
