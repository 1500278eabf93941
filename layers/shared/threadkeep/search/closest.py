"""Choose what to offer someone who wants to forget. They may answer "all", so what is unrelated stays off the list."""

import unicodedata
from collections.abc import Sequence

from threadkeep.schemas import Item, Json
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, Found
from threadkeep.search.passages import abridged
from threadkeep.search.query import Query
from threadkeep.search.ranking import own_merit
from threadkeep.search.words import terms

LISTED_MEMORIES = 5
LISTED_MESSAGES = 10
_SHOWN_BYTES = 1200


def like_patterns(query: Query) -> list[str]:
    """For `unlearned_messages`: the start of each word, since its ending may differ."""
    sought = _sought(query).items()
    starts = (term[:-1] if len(term) > 4 and word.startswith(term[:-1]) else word for term, word in sought)
    return [f"%{unicodedata.normalize('NFKD', start)}%" for start in starts]


def closest(query: Query, row: Json, unlearned: Sequence[Json]) -> list[Item]:
    """Memories, then messages, each once. A person's own come before the bot's, since deleting one hides its answer."""
    found = Found(query, row)
    sought, scored = query.telling or -1, own_merit(found)
    # Where words single something out, a loose likeness is not enough for the rest.
    leeway = -1 if any(one.candidate.hits & sought for one in scored) else 1

    def is_close(candidate: Candidate) -> bool:
        return found.is_related(candidate, leeway=1 if candidate.hits & sought else leeway) or (
            _holds_enough((candidate.hits & sought).bit_count(), query)
        )

    memories: dict[str, Item] = {}
    messages: dict[str, tuple[bool, Item]] = {}
    for one in scored:
        if not is_close(candidate := one.candidate):
            continue
        if candidate.spot < 0:
            memories.setdefault(candidate.id, one.item())
        else:
            messages.setdefault(candidate.id, (candidate.traits & traits.BY_ASSISTANT > 0, one.item()))
    for message in unlearned:
        if _holds_enough(shared := len(terms(message["text"]).keys() & _sought(query)), query):
            shown = {"kind": "message", "text": abridged(message["text"], _SHOWN_BYTES), "score": shared}
            item = Item.model_validate(message | shown)
            messages[item.id] = (message["role"] == "assistant", item)
    in_order = sorted(messages.values(), key=lambda entry: (entry[0], -entry[1].score))
    return [*list(memories.values())[:LISTED_MEMORIES], *(item for _, item in in_order[:LISTED_MESSAGES])]


def _sought(query: Query) -> dict[str, str]:
    """The query's telling terms or, if it has none, all of them."""
    return {term: word for n, (term, word) in enumerate(query.terms.items()) if (query.telling or -1) >> n & 1}


def _holds_enough(shared: int, query: Query) -> bool:
    return shared > 0 and 3 * shared >= len(_sought(query))
