"""The search that a model makes for itself, page by page."""

from dataclasses import dataclass, replace
from datetime import date

from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import (
    SEARCH_PAGE_BYTES,
)
from threadkeep.domain.snapshot import Snapshot
from threadkeep.domain.time_budgets import STORING_SECONDS
from threadkeep.search.context import Overflow
from threadkeep.search.demand import Demand
from threadkeep.search.periods import period_of_days
from threadkeep.search.query import parse_query
from threadkeep.search.results import Results
from threadkeep.services import Services
from threadkeep.store.recall import Wanted
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.conversation.recall import embed_query
from threadkeep.usecases.conversation.room import labels_in
from threadkeep.usecases.outages import Outages


@dataclass(frozen=True)
class SearchPage:
    text: str
    has_more: bool
    outages: Outages


def search_memory(
    services: Services, conversation: Conversation, text: str, *, since: date | None, until: date | None, page: int
) -> SearchPage:
    """One page, from 1, of a model's own search in the scopes that a recall reads. Both days are included."""
    outages, zone = Outages(), conversation.zone
    query = parse_query(mask_secrets(text), zone, conversation.accepted_at, services.embedding)
    demand = Demand(wide=True, counts=True, overview=query.demand.overview if query.keywords else 1)
    query = replace(query, demand=demand, follow_up=False)
    if since or until:
        query = replace(query, periods=[period_of_days(since, until, zone)])
    vector = embed_query(services, conversation, query, outages)
    with outages.tolerated("search memory"):
        answer = services.store.recall.recall(
            conversation.scope,
            Wanted(query, vector, SEARCH_PAGE_BYTES * (page + 1)),
            seconds=conversation.deadline.left(keep=STORING_SECONDS),
            also=conversation.also,
        )
        labels = labels_in(conversation, answer.snapshot or Snapshot())
        results = Results(replace(query, labels=labels), answer.search, answer.window_cuts)
        if since or until:
            results.keep_only_timely()
        seen: set[str] = set()
        for _ in range(page):
            selection = results.select(SEARCH_PAGE_BYTES, shown=(), overflow=Overflow(), without=seen)
            seen |= {item.id for item in selection.items}
        return SearchPage(selection.text, bool(selection.items) and results.has_more(seen), outages)
    return SearchPage("", False, outages)
