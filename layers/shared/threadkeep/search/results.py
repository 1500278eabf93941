"""What one search brought back, ranked once, from which a context or a prompt of any size is filled."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from threadkeep.api.answers import Message, ProfileEntry
from threadkeep.search import traits
from threadkeep.search.candidates import Candidate, SearchAnswer, WindowCuts
from threadkeep.search.context import Budget, Overflow, Selection
from threadkeep.search.cut_text import best_pieces
from threadkeep.search.event_days import on_their_own_days
from threadkeep.search.found import Found
from threadkeep.search.periods import Period
from threadkeep.search.query import Query
from threadkeep.search.ranking import Scored, rank
from threadkeep.search.relevance import worth_showing
from threadkeep.search.room import most_bytes, ranked_bytes, timeline_bytes
from threadkeep.search.timeline import order_timeline
from threadkeep.text.cleaning import CUT_MARK, cut, size


class Results:
    """`last_time` is when the last conversation began, for a query that asks about it."""

    def __init__(self, query: Query, answer: SearchAnswer, cuts: WindowCuts, last_time: float | None = None) -> None:
        if last_time is not None:
            query = replace(query, periods=[Period(last_time, query.now.timestamp())])
        answer = on_their_own_days(answer, query.zone)
        self._found = Found(query, answer)
        self._cuts = cuts
        self._all = rank(self._found)
        self._timeline = order_timeline(self._found, answer.timeline)
        self._has_events = any(entry.type != "fact" for entry in answer.timeline) or any(
            candidate.traits & (traits.EVENT | traits.PLAN) for candidate in answer.candidates
        )
        self._ranked = worth_showing(self._found, self._all, has_events=self._has_events)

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
        visible = {message.id: cut(message.content, share).removesuffix(CUT_MARK) for message in window}

        def is_new(candidate: Candidate) -> bool:
            return not self._is_among(candidate, without) and candidate.text not in visible.get(candidate.id, "")

        new = [scored for scored in self._all if is_new(scored.candidate)] if without or visible else self._all
        unseen = {scored.candidate.position: scored for scored in new}
        # What the window cuts off is part of the conversation, whatever the message asks.
        chosen = self._ranked or [scored for scored in unseen.values() if scored.candidate.id in visible]
        ranked = [
            *self._cut_pieces(window, visible, share),
            *(one for one in chosen if one.candidate.position in unseen),
        ]
        budget = Budget(self._found, ranked, shown, overflow, unseen)

        demand = self._found.query.demand
        room = most_bytes(demand, max_bytes)
        told = [placed for placed in self._timeline if placed.candidate.id not in without]
        spent = budget.take_timeline(told, timeline_bytes(room, has_events=self._has_events))
        return budget.fill(ranked_bytes(demand, room, spent, has_events=self._has_events))

    def keep_only_timely(self) -> None:
        """Leaves out all that is not of the query's periods."""
        self._ranked = [
            scored for scored in self._ranked if self._found.query.is_in_named_time(scored.candidate.said_at)
        ]
        self._timeline = [placed for placed in self._timeline if placed.signals["in_named_time"]]

    def has_more(self, without: Collection[str]) -> bool:
        """Whether something that bears on the query is not among these ids, nor told by one of them."""
        found = self._found
        offered = [placed.candidate for placed in self._timeline] + [scored.candidate for scored in self._ranked]
        return any(
            not found.query.keywords or other.hits & found.query.keywords or found.is_related(other)
            for other in offered
            if not self._is_among(other, without)
        )

    def _is_among(self, candidate: Candidate, ids: Collection[str]) -> bool:
        """Whether it has one of these ids, or all that was extracted from it has."""
        linked = self._found.linked_memories.get(candidate.position) if ids else None
        return candidate.id in ids or bool(linked and all(memory.id in ids for memory in linked))

    def _cut_pieces(self, window: Sequence[Message], visible: dict[str, str], share: int) -> list[Scored]:
        """The best of what the prompt cuts off the window's messages, where the database has not searched it."""
        unsearched = [
            (message.model_copy(update={"content": whole}), len(visible[message.id]))
            for message in window
            if size(whole := self._cuts.unlearned.get(message.id, message.content)) > share
            and (message.id in self._cuts.unlearned or share < self._cuts.searched_beyond)
        ]
        return best_pieces(self._found.query, unsearched)
