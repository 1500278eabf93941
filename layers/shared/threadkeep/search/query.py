"""Read a message as a query: its terms, the times that it names, and what kind of answer it seeks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from threadkeep.runtime.settings import EmbeddingSettings
from threadkeep.search import traits
from threadkeep.search.demand import Demand, demand_of
from threadkeep.search.intent import read_intent
from threadkeep.search.passages import abridged
from threadkeep.search.periods import Period, foreign_time_terms, named_periods
from threadkeep.search.small_talk import is_follow_up, is_small_talk
from threadkeep.search.vocabulary import JOINING_WORDS, MONTHS, WEEKDAYS
from threadkeep.search.words import is_code, is_foreign, is_keyword, term_id, terms
from threadkeep.text.folding import fold

EMBEDDED_BYTES = 1200  # Within the 512 tokens of the smallest models.
READ_BYTES = 20_000
MAX_TERMS = 40  # With the 20 that a follow-up may borrow, one bit each of a bigint.

_SEEKS = (
    (traits.TELLS_WHEN, r"\b(?:when|how long|(?:what|which) (?:year|month|day|date|time))\b"),
    (traits.HAS_NAME, r"\b(?:where|who|which|names?|called)\b"),
    (traits.HAS_NUMBER, r"\bhow (?:many|much|old)\b"),
)
_SAYING = re.compile(r"sa(?:y|id|ve)\w*|t(?:ell|old)\w*|ask\w*|not(?:es?|ed)|remember\w*|wr[io]t\w*|mention\w*")
_ABOUT_ASSISTANT = re.compile(
    r"\b(?:(?:did|have|had) you"
    r"|you(?:'ve|'d| had| have)? (?:\w+ly )?(?:said|told|gave|wrote|made|sent|came|\w{3,}(?<!e)ed)"
    r"|your (?:\w+ )?(?:advice|answer|explanation|idea|list|plan|recipe|recommendation|reply|suggestion|tip)s?"
    r"|(?:our|the) (?:earlier|last|previous) (?:chat|conversation|discussion)|the (?:assistant|bot))\b"
)


@dataclass(frozen=True)
class Query:
    text: str
    zone: ZoneInfo
    embedding: EmbeddingSettings | None
    terms: dict[str, str]
    """Each with the word that it came from. Term n is bit n of the masks here and of a candidate's hits."""
    codes: int
    """Terms that only an exact match can find, such as order numbers."""
    keywords: int
    """Terms that show a subject by themselves."""
    listed: int
    """Terms that stand in a list, as the names do in "Ann and Bo"."""
    periods: list[Period]
    seeks: int
    """The traits that an answer would have."""
    about_assistant: bool
    """Whether it asks what the assistant said."""
    follow_up: bool
    """Whether it makes sense only with the exchange before it."""
    small_talk: bool
    demand: Demand
    now: datetime
    beyond_the_model: bool
    """Whether its vector cannot be trusted: the local model finds any two texts that are not English alike."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What to call the authors who have a name."""

    @property
    def text_to_embed(self) -> str | None:
        """None if the query needs no embedding."""
        return None if self.small_talk else abridged(self.text, EMBEDDED_BYTES)

    def asks_for_words_of(self, author: str | None) -> bool:
        """Whether it asks for whatever this author said, on no topic: "What did Ana tell you?"."""
        name = re.findall(r"\w+", fold(self.labels.get(author or "", "")))
        keywords = [word for n, word in enumerate(self.terms.values()) if self.keywords >> n & 1]
        return bool(name) and all(word in name or _SAYING.fullmatch(word) for word in keywords)

    def is_in_named_time(self, moment: float) -> bool:
        return any(start <= moment < end for start, end in self.periods)

    @property
    def term_ids(self) -> list[int]:
        return list(map(term_id, self.terms))


def parse_query(text: str, zone: ZoneInfo, now: datetime, embedding: EmbeddingSettings | None) -> Query:
    text = abridged(text.strip(), READ_BYTES)
    chosen = _best_terms(terms(text))
    folded = fold(abridged(text, EMBEDDED_BYTES))
    small_talk = is_small_talk(text)
    periods = named_periods(folded, now.astimezone(zone), text)
    time_terms = foreign_time_terms(folded) if periods else set()
    keywords = sum(
        (is_keyword(term, word) and not (periods and (term in time_terms or _is_calendar_word(word)))) << n
        for n, (term, word) in enumerate(chosen.items())
    )
    follow_up = not small_talk and is_follow_up(folded, len(chosen))
    demand = (
        Demand()
        if small_talk
        else demand_of(
            read_intent(folded), names_a_time=bool(periods), has_keywords=keywords > 0, words=len(folded.split())
        )
    )
    return Query(
        text=text,
        zone=zone,
        embedding=embedding,
        terms=chosen,
        codes=sum(is_code(term) << n for n, term in enumerate(chosen)),
        keywords=keywords,
        listed=_listed(chosen, folded),
        periods=periods,
        seeks=next((trait for trait, pattern in _SEEKS if re.search(pattern, folded)), 0),
        about_assistant=_ABOUT_ASSISTANT.search(folded) is not None,
        follow_up=follow_up,
        small_talk=small_talk,
        demand=demand,
        now=now,
        beyond_the_model=embedding is not None and embedding.model == "local" and is_foreign(folded),
    )


def _listed(chosen: dict[str, str], folded: str) -> int:
    words = re.findall(r"\w+|[,&+/]", folded)
    # Two words back, as a first name may have a surname or an "'s" after it.
    beside = {word for n, joint in enumerate(words) if joint in JOINING_WORDS for word in words[max(n - 2, 0) : n + 2]}
    return sum((word in beside) << n for n, word in enumerate(chosen.values()))


def _is_calendar_word(word: str) -> bool:
    return word in MONTHS or word in WEEKDAYS or re.fullmatch(r"\d{1,4}|weekend|night|morning", word) is not None


def _best_terms(found: dict[str, str]) -> dict[str, str]:
    """At most MAX_TERMS terms. A long query keeps its codes, then the keywords nearest to either end."""
    if len(found) <= MAX_TERMS:
        return found
    order = {
        term: (not is_code(term), not is_keyword(term, word), min(n, len(found) - n))
        for n, (term, word) in enumerate(found.items())
    }
    return {term: found[term] for term in sorted(order, key=order.__getitem__)[:MAX_TERMS]}
