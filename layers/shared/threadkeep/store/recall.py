"""The one statement that a recall makes. This module alone knows the JSON that goes in and comes out.

Whatever else a recall should read joins that statement: as a field of `Wanted` or `RecallAnswer`, and a key here.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from threadkeep.api.fields import Json
from threadkeep.api.requests import DEFAULT_RECALL_TOKENS
from threadkeep.domain.limits import BYTES_PER_TOKEN
from threadkeep.domain.offers import ExchangeState
from threadkeep.domain.snapshot import Profile, Snapshot
from threadkeep.domain.time_budgets import RECALL_USAGE_PAUSE_SECONDS
from threadkeep.runtime.usage import tally
from threadkeep.search.candidates import Candidate, Entry, LinkedMemory, SearchAnswer, Statistics, WindowCuts
from threadkeep.store.subject import Subject

if TYPE_CHECKING:  # Functions that never recall should not load these at their cold start.
    from threadkeep.domain.conversation import Scope
    from threadkeep.domain.turns import Exchange
    from threadkeep.prompts.reply import WindowLimits
    from threadkeep.search.query import Query


class Wanted(NamedTuple):
    """What to search for, and how widely."""

    query: "Query"
    vector: str | None  # The query's embedding. Without one, only words and times are matched.
    max_bytes: int = DEFAULT_RECALL_TOKENS * BYTES_PER_TOKEN  # A larger budget gets more candidates.
    window: "WindowLimits | None" = None  # With these, what a prompt may cut off the window is searched too.
    exact: bool = False  # Reads all of a large scope, so that benchmarks can check what its indexes find.


class RecallAnswer(NamedTuple):
    """All that a recall or a reply reads, from one moment."""

    snapshot: Snapshot | None  # None if the caller's `known_version` is current.
    other_profiles: list[Profile]  # Of the scopes in `also`.
    exchange: ExchangeState | None
    search: SearchAnswer
    window_cuts: WindowCuts
    last_time: float | None  # When the last conversation began, if the query asks about it.


class RecallStore(Subject):
    def recall(
        self,
        scope: "Scope",
        wanted: Wanted,
        *,
        seconds: float,
        also: Sequence["Scope"] = (),
        thread: str | None = None,
        known_version: int | None = None,
        exchange: "Exchange | None" = None,
    ) -> RecallAnswer:
        """Searches the scope and those in `also`, leaving out what the thread's window shows.

        With `exchange`, it also reads what is already known of the message that is about to be answered.
        """
        row = self._db.call(
            "recall",
            with_usage=exchange is None and tally.seconds_since_saved() >= RECALL_USAGE_PAUSE_SECONDS,
            seconds=seconds,
            scope=scope.digest,
            also=list(dict.fromkeys(other.digest.hex() for other in also if other.digest != scope.digest)),
            thread=thread,
            known_version=known_version,
            query=_query_json(wanted),
            vector=wanted.vector,
            dimensions=wanted.vector.count(",") + 1 if wanted.vector else 0,
            exchange=exchange,
        )
        return RecallAnswer(
            snapshot=Snapshot.model_validate(row["snapshot"]) if row["snapshot"] else None,
            other_profiles=[Profile.model_validate(profile) for profile in row["also"]],
            exchange=ExchangeState.model_validate(row["exchange"]) if row["exchange"] else None,
            search=_search_answer(row["found"]),
            window_cuts=WindowCuts(row["searched_beyond"] or 0, row["unlearned"] or {}),
            last_time=row["last_time"],
        )


def _query_json(wanted: Wanted) -> Json:
    query = wanted.query
    times = (f"[{_iso(start)},{_iso(end)})" for start, end in query.periods)
    fields: Json = {
        "embedding": query.embedding and query.embedding.label,
        "terms": query.term_ids,
        "words": list(query.terms.values()),
        "codes": query.codes,
        "listed": query.listed,
        "times": f"{{{','.join(times)}}}",
        "about_assistant": query.about_assistant,
        "follow_up": query.follow_up,
        "bytes": wanted.max_bytes,
    }
    if query.demand.wide:
        fields["overview"] = query.demand.overview
    if query.demand.last_time:
        fields["last_time_before"] = query.now.isoformat()
    if wanted.window:
        fields["window"] = wanted.window._asdict()
    if wanted.exact:
        fields["exact"] = True
    return fields


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def _search_answer(found: Json) -> SearchAnswer:
    """Builds plain tuples: validating hundreds of candidates would slow every recall."""
    result, model = found["result"], found["model"]
    statistics = result["statistics"]
    linked: dict[int, list[LinkedMemory]] = {}
    for position, *memory in result["drawn_from"] or ():
        linked.setdefault(position, []).append(LinkedMemory(*memory))
    return SearchAnswer(
        candidates=sorted(map(Candidate._make, zip(*result["candidates"] or (), strict=True))),
        linked_memories=linked,
        pinned=set(result["pinned"] or ()),
        last_exchange=result["last_text"],
        statistics=Statistics(
            term_weights=statistics["weights"],
            term_passages=statistics["held"],
            subject_terms=statistics["subject"],
            name_terms=statistics["names"],
            mean_similarity=statistics["mean"],
            mean_similarity_with_name=statistics["mean_named"],
            deviation=statistics["deviation"],
        ),
        note_cutoff=model["note_cutoff"] or 0,
        model_deviation=model["deviation"] or 0,
        timeline=list(map(Entry._make, result["timeline"] or ())),
        unembedded=found["unembedded"],
    )
