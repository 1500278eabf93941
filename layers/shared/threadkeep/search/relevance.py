"""Leave out what ranks well only because nothing ranks better."""

from collections.abc import Sequence

from threadkeep.search import traits
from threadkeep.search.candidates import Candidate
from threadkeep.search.found import Found
from threadkeep.search.ranking import Scored

_CLEAR_MATCH = 1.5  # In the scope's deviations of meaning.
_TASK_WORDS = 4
_KNOWN_SUBJECT = 2  # How much nearer than a related note, in the model's deviations.


def worth_showing(found: Found, ranked: Sequence[Scored], *, has_events: bool) -> list[Scored]:
    """The candidates that the query has a use for, in the order in which to take them."""
    query = found.query
    if _needs_no_memory(found):
        # A note comes back only if it is related, and may hold for a task too.
        return [scored for scored in ranked if scored.candidate.traits & traits.NOTE]
    if query.demand.last_time or (has_events and query.periods and not query.keywords):
        timely = [scored for scored in ranked if query.is_in_named_time(scored.candidate.said_at)]
        # "What did my doctor say last time?" may lie further back.
        return timely + [
            scored
            for scored in ranked
            if query.keywords
            and not query.is_in_named_time(scored.candidate.said_at)
            and _matches(found, scored.candidate)
        ]
    if has_events and not query.beyond_the_model:
        # Where extraction has run, what matters without matching has become a fact.
        return [scored for scored in ranked if _is_lasting(scored.candidate) or _matches(found, scored.candidate)]
    return list(ranked)


def _needs_no_memory(found: Found) -> bool:
    demand = found.query.demand
    if not (demand.task or demand.general) or found.borrows_terms:
        return False
    if any(candidate.author_word for candidate in found.candidates):
        return False
    return not any(_knows_the_subject(found, candidate) for candidate in found.candidates)


def _knows_the_subject(found: Found, candidate: Candidate) -> bool:
    """Whether it shows that a request which reads like anybody's, such as "Who is Ravi?", is about the scope."""
    keywords = found.query.keywords
    shared = (candidate.hits & keywords).bit_count()
    if found.query.demand.task:  # Its numbers and given words meet stored ones by chance.
        return shared >= _TASK_WORDS
    # Half of its words will do, if none is new to the scope, or if it is no sentence but words to search for.
    half_will_do = not keywords & found.unknown_terms or len(found.query.text.split()) == keywords.bit_count()
    has_most_words = 2 * shared + (shared > 0 and half_will_do) > keywords.bit_count()
    only_codes = candidate._replace(hits=candidate.hits & found.rare_codes)
    return has_most_words or found.is_related(only_codes, leeway=-_KNOWN_SUBJECT)


def _is_lasting(candidate: Candidate) -> bool:
    return candidate.is_memory and not candidate.traits & traits.EVENT


def _matches(found: Found, candidate: Candidate) -> bool:
    """Whether it matches by itself, and not only by what stands around it. Without a vector, that cannot be told."""
    return (
        candidate.similarity is None
        or candidate.hits & found.query.keywords > 0
        or found.meaning(candidate) >= _CLEAR_MATCH
        or found.query.is_in_named_time(candidate.said_at)
    )
