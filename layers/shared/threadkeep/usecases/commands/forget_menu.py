"""List what someone may mean to forget, and forget what they then pick."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from threadkeep.api.answers import Candidates, Item
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import MENU_ENTRIES, PICKED_MENU_ENTRIES
from threadkeep.domain.offers import Choice, Offer
from threadkeep.domain.time_budgets import PICK_SECONDS, STORING_SECONDS
from threadkeep.search.closest import Closest, Match, distinctive_terms
from threadkeep.search.holders import Holder
from threadkeep.search.query import Query, parse_query
from threadkeep.services import Services
from threadkeep.text.commands import Forget, parse_command
from threadkeep.usecases.commands.forget_matter import forget_matter
from threadkeep.usecases.commands.holders import each_said, find_holders
from threadkeep.usecases.commands.picking import ask_model
from threadkeep.usecases.conversation.recall import search_alone
from threadkeep.usecases.outages import Outages

_MEMORY_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Menu:
    """What a request to forget may mean, for its author to pick from."""

    items: list[Item]
    counted: list[Choice]  # Not shown, but "all" takes them too. Each has all the request's distinctive words.
    may_be_more: bool
    findings: Offer  # What else the search has learned, for the pick to use.

    def offer(self, command_id: str) -> Offer:
        """What is kept until the pick. `command_id` is the message that asked for this menu."""
        choices = [Choice(kind=item.kind, id=item.id) for item in self.items]
        return self.findings.model_copy(update={"choices": choices, "counted": self.counted, "command_id": command_id})


class ForgetSearch:
    """The search of one scope for what a request may mean. Only `menu` calls a model.

    Search alone lists up to `listed` memories and as many messages. A model's picks may fill `picked` entries.
    """

    def __init__(
        self,
        services: Services,
        conversation: Conversation,
        text: str,
        outages: Outages,
        *,
        listed: int = MENU_ENTRIES,
        picked: int = PICKED_MENU_ENTRIES,
    ) -> None:
        self._services, self._conversation, self._listed, self._picked = services, conversation, listed, picked
        seconds = conversation.deadline.left(keep=STORING_SECONDS)
        self._last_seq = services.store.forgetting.last_seq_of(conversation.scope, seconds=seconds)
        self._query, found = search_alone(services, conversation, text, outages)
        self._closest = Closest(self._query, found, partial(find_holders, services, conversation))

    def matches_closely(self) -> bool:
        """Whether something that is stored has all of the request's words, or means nearly the same.

        An earlier "forget the diet" that went to the model as chat is no match. Beside one, nor are the bot's messages.
        """
        listed = self._with_items(self._first(self._closest.matches))
        others = [match for match, item in listed if not isinstance(parse_command(item.text), Forget)]
        if len(others) < len(listed):
            others = [match for match in others if not match.by_assistant]
        return any(match.has_all_words or match.means_the_same for match in others)

    def menu(self, seconds: float) -> Menu:
        """What the model picks within `seconds`, and what it did not see but has the words. Else what search found."""
        matches = self._closest.matches
        picks = ask_model(self._services, self._conversation, self._query, self._closest.positions, seconds)
        if picks is None:
            return self._menu(matches, self._first(matches))
        # A model that finds nothing does not overrule the request's very words.
        unjudged = [
            match
            for match in matches
            if (match.has_all_words and not picks.entries) or (match.found_by_words and match.key not in picks.settled)
        ]
        picked = list(map(self._closest.match_of, picks.entries))
        # What cannot be counted has the first right to a line.
        shown = {match.key for match in sorted(picked, key=lambda match: match.has_all_words)[: self._picked]}
        shown |= {match.key for match in self._first(unjudged)[: self._picked - len(shown)]}
        matches = sorted(picked + unjudged, key=lambda match: (not match.is_memory, match.by_assistant))
        menu = self._menu(matches, [match for match in matches if match.key in shown])
        findings = menu.findings.model_copy(update={"clauses": picks.clauses, "cleared": sorted(picks.cleared)})
        return replace(menu, may_be_more=menu.may_be_more or picks.is_cut_short, findings=findings)

    def _menu(self, matches: Sequence[Match], shown: Sequence[Match]) -> Menu:
        keys = {match.key for match in shown}
        unseen = [match for match in matches if match.key not in keys]
        # Everyday words say too little to delete what the person has not seen.
        counted = [_choice(match) for match in unseen if match.has_all_words and self._query.keywords]
        items = [item for _, item in self._with_items(shown)]
        findings = Offer(action="forget", words=_request_words(self._query), last_seq=self._last_seq)
        return Menu(items, counted, may_be_more=len(counted) < len(unseen), findings=findings)

    def _first(self, matches: Sequence[Match]) -> list[Match]:
        memories, messages = ([m for m in matches if m.is_memory is wanted] for wanted in (True, False))
        return memories[: self._listed] + messages[: self._listed]

    def _with_items(self, matches: Sequence[Match]) -> list[tuple[Match, Item]]:
        unread = [match.found.seq for match in matches if isinstance(match.found, Holder)]
        texts = each_said(self._services, self._conversation, unread)
        if self._conversation.hides_traces:
            texts = (said.without_trace() for said in texts)
        read = {said.seq: self._closest.item(said) for said in texts}
        items = [read.get(match.found.seq) if isinstance(match.found, Holder) else match.found for match in matches]
        return [(match, item) for match, item in zip(matches, items, strict=True) if item]


def forget_picked(
    services: Services, conversation: Conversation, offer: Offer, numbers: Collection[int] | None, outages: Outages
) -> int:
    """Forgets the choices with these numbers, or with None all of the offer. Returns how many were still there."""
    picked = offer.choices + offer.counted if numbers is None else [offer.choices[n - 1] for n in sorted(set(numbers))]
    return forget_matter(services, conversation, picked, outages, offer=offer)


def list_or_forget(
    services: Services, conversation: Conversation, text: str | None, ids: Sequence[str] | None, listed: int
) -> Candidates:
    """For a program: without ids, lists what `text` may mean; with them, forgets those as a pick does."""
    if not ids:
        menu = ForgetSearch(services, conversation, text or "", Outages(), listed=listed, picked=2 * listed).menu(
            PICK_SECONDS
        )
        return Candidates(items=menu.items, more=bool(menu.counted) or menu.may_be_more)
    choices = [Choice(kind="message", id=id) for id in ids]
    choices += [Choice(kind="note", id=id) for id in ids if _MEMORY_ID.fullmatch(id)]
    words = _request_words(parse_query(text, conversation.zone, conversation.accepted_at, None)) if text else []
    offer = Offer(action="forget", words=words)
    return Candidates(items=[], deleted=forget_matter(services, conversation, choices, Outages(), offer=offer))


def _request_words(query: Query) -> list[int]:
    return distinctive_terms(query) if query.keywords else []


def _choice(match: Match) -> Choice:
    return Choice(kind="note" if match.is_memory else "message", id=match.id)
