"""What one search brought back, ranked once, from which a context or a prompt of any size is filled."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from threadkeep.api.answers import Message, ProfileEntry
from threadkeep.domain.limits import LOOKUP_BYTES, LOOKUP_BYTES_WITH_EVENTS
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, SearchAnswer, WindowCuts
from threadkeep.search.context import Budget, Overflow, Selection
from threadkeep.search.cut_text import best_pieces
from threadkeep.search.found import Found
from threadkeep.search.periods import Period
from threadkeep.search.query import Query
from threadkeep.search.ranking import Scored, rank
from threadkeep.search.timeline import order_timeline
from threadkeep.text.cleaning import CUT_MARK, cut, size

_TIMELINE_SHARE = 0.5  # Of the ceiling.
_LOOKUP_SHARE = 1 / 3  # Of a large ceiling.
_MOST_WORDS = 0.5
_KNOWN_SUBJECT = 2  # How much nearer than a related note, in the model's deviations.


def bytes_wanted(query: Query, ceiling: int) -> int:
    """The most that this query can use of a ceiling."""
    if query.demand.wide or query.demand.last_time:
        return ceiling
    return min(ceiling, max(LOOKUP_BYTES, int(ceiling * _LOOKUP_SHARE)))


class Results:
    """`last_time` is when the last conversation began, for a query that asks about it."""

    def __init__(self, query: Query, answer: SearchAnswer, cuts: WindowCuts, last_time: float | None = None) -> None:
        if last_time is not None:
            query = replace(query, periods=[Period(last_time, query.now.timestamp())])
        self._found = Found(query, answer)
        self._cuts = cuts
        self._ranked = rank(self._found)
        self._timeline = order_timeline(self._found, answer.timeline)
        self._has_events = any(entry.type != "fact" for entry in answer.timeline) or any(
            candidate.traits & (traits.EVENT | traits.PLAN) for candidate in answer.candidates
        )
        leans_on_the_window = len(answer.statistics.term_weights) > len(query.terms)
        if not leans_on_the_window and self._needs_no_memory():
            # Notes come back only if they are related, and may hold for a task too.
            self._ranked = [scored for scored in self._ranked if scored.candidate.traits & traits.NOTE]
        elif query.demand.last_time:
            self._ranked.sort(key=lambda scored: not self._is_timely(scored.candidate))

    def select(
        self,
        max_bytes: int,
        *,
        shown: Sequence[ProfileEntry],
        overflow: Overflow,
        window: Sequence[Message] = (),
        share: int = 0,
        without: Collection[str] = (),
    ) -> Selection:
        """The best for a reader who already has `shown`, and `share` bytes of each message of the window.

        `max_bytes` is a ceiling. `without` holds ids to leave out.
        """
        query = self._found.query
        room = bytes_wanted(query, max_bytes)
        ranked = [scored for scored in self._beside_window(window, share) if scored.candidate.id not in without]
        budget = Budget(self._found, ranked, shown, overflow)
        if self._has_events and self._timeline:
            # Events tell it in fewer words than messages do, which then only fill in what extraction missed.
            room = min(room, max(LOOKUP_BYTES, int(room * _TIMELINE_SHARE)))
        elif self._has_events:
            room = min(room, max(LOOKUP_BYTES_WITH_EVENTS, room * LOOKUP_BYTES_WITH_EVENTS // LOOKUP_BYTES))
        told = [placed for placed in self._timeline if placed.candidate.id not in without]
        budget.take_timeline(told, int(room * (0.85 if self._has_events else 0.4)))
        return budget.fill(room)

    def keep_only_timely(self) -> None:
        """Leaves out all that is not of the query's periods."""
        self._ranked = [scored for scored in self._ranked if self._is_timely(scored.candidate)]
        self._timeline = [placed for placed in self._timeline if placed.signals["in_named_time"]]

    def has_more(self, without: Collection[str]) -> bool:
        """Whether something that bears on the query is not among these ids, nor told by one of them."""
        found = self._found
        offered = [placed.candidate for placed in self._timeline] + [scored.candidate for scored in self._ranked]
        return any(
            (not found.query.keywords or other.hits & found.query.keywords or found.is_related(other))
            and not any(memory.id in without for memory in found.linked_memories.get(other.position, ()))
            for other in offered
            if other.id not in without
        )

    def _beside_window(self, window: Sequence[Message], share: int) -> list[Scored]:
        visible = {message.id: cut(message.content, share).removesuffix(CUT_MARK) for message in window}
        unseen = [
            scored for scored in self._ranked if scored.candidate.text not in visible.get(scored.candidate.id, "")
        ]
        unsearched = [
            (message.model_copy(update={"content": whole}), len(visible[message.id]))
            for message in window
            if size(whole := self._cuts.unlearned.get(message.id, message.content)) > share
            and (message.id in self._cuts.unlearned or share < self._cuts.searched_beyond)
        ]
        return [*best_pieces(self._found.query, unsearched), *unseen]

    def _needs_no_memory(self) -> bool:
        found, demand = self._found, self._found.query.demand
        if not (demand.task or demand.general):
            return False
        if any(candidate.author_word for candidate in found.candidates):
            return False
        return demand.task or not any(map(self._knows_the_subject, found.candidates))

    def _knows_the_subject(self, candidate: Candidate) -> bool:
        """Whether it shows that a question which reads like anybody's, such as "Who is Oriol?", is about the scope."""
        keywords = self._found.query.keywords
        has_most_words = (candidate.hits & keywords).bit_count() > _MOST_WORDS * keywords.bit_count()
        only_codes = candidate._replace(hits=candidate.hits & self._found.rare_codes)
        return has_most_words or self._found.is_related(only_codes, leeway=-_KNOWN_SUBJECT)

    def _is_timely(self, candidate: Candidate) -> bool:
        return any(start <= candidate.said_at < end for start, end in self._found.query.periods)
