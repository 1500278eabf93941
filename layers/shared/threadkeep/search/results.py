"""What one search brought back, ranked once, from which a context or a prompt of any size is filled."""

from collections.abc import Sequence

from threadkeep.api.answers import Message, ProfileEntry
from threadkeep.search.candidates import SearchAnswer, WindowCuts
from threadkeep.search.context import Overflow, Selection, select
from threadkeep.search.cut_text import best_pieces
from threadkeep.search.found import Found
from threadkeep.search.query import Query
from threadkeep.search.ranking import rank
from threadkeep.text.cleaning import CUT_MARK, cut, size


class Results:
    def __init__(self, query: Query, answer: SearchAnswer, cuts: WindowCuts) -> None:
        self._found = Found(query, answer)
        self._ranked = rank(self._found)
        self._cuts = cuts

    def select(
        self,
        max_bytes: int,
        *,
        shown: Sequence[ProfileEntry],
        overflow: Overflow,
        window: Sequence[Message],
        share: int,
    ) -> Selection:
        """The best for a reader who already has `shown`, and `share` bytes of each message of the window."""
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
        ranked = [*best_pieces(self._found.query, unsearched), *unseen]
        return select(self._found, ranked, max_bytes, shown=shown, overflow=overflow)
