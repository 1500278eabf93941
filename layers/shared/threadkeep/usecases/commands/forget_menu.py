"""List what someone may mean to forget, and forget what they then pick."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from threadkeep.api.answers import Candidates, Item
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import MENU_ENTRIES
from threadkeep.domain.offers import Choice, Offer
from threadkeep.search.closest import Closest, Match, distinctive_terms, sought_terms
from threadkeep.search.holders import Holder
from threadkeep.search.query import Query, parse_query
from threadkeep.services import Services
from threadkeep.text.commands import Forget, parse_command
from threadkeep.usecases.commands.forget_matter import forget_matter
from threadkeep.usecases.commands.holders import find_holders, read_said
from threadkeep.usecases.conversation.recall import search_alone
from threadkeep.usecases.outages import Outages

_MEMORY_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Menu:
    """What a request to forget may mean, for its author to pick from."""

    items: list[Item]
    counted: list[Choice]  # Not shown, but "all" takes them too. Each has all the request's distinctive words.
    may_be_more: bool
    matches_closely: bool  # Something that is stored has all of the request's words, or means nearly the same.
    words: list[int]  # The ids of the request's distinctive terms.

    def offer(self, command_id: str) -> Offer:
        """What is kept until the pick. `command_id` is the message that asked for this menu."""
        choices = [Choice(kind=item.kind, id=item.id) for item in self.items]
        return Offer(action="forget", choices=choices, counted=self.counted, words=self.words, command_id=command_id)


def find_to_forget(
    services: Services, conversation: Conversation, text: str, outages: Outages, *, listed: int = MENU_ENTRIES
) -> Menu:
    """Lists up to `listed` memories and as many messages, from this scope alone."""
    query, found = search_alone(services, conversation, text, outages)
    closest = Closest(query, found, find_holders(services, conversation, sought_terms(query)))
    memories, messages = ([m for m in closest.matches if m.is_memory is wanted] for wanted in (True, False))
    shown, unseen = memories[:listed] + messages[:listed], memories[listed:] + messages[listed:]
    unread = [match.found.seq for match in shown if isinstance(match.found, Holder)]
    read = {said.seq: closest.item(said) for said in read_said(services, conversation, unread)}
    items = [read.get(match.found.seq) if isinstance(match.found, Holder) else match.found for match in shown]
    with_items = [(match, item) for match, item in zip(shown, items, strict=True) if item]
    # Everyday words say too little to delete what the person has not seen.
    counted = [_choice(match) for match in unseen if match.has_all_words and query.keywords]
    return Menu(
        [item for _, item in with_items],
        counted,
        may_be_more=len(counted) < len(unseen),
        matches_closely=_matches_closely(with_items),
        words=_request_words(query),
    )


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
        menu = find_to_forget(services, conversation, text or "", Outages(), listed=listed)
        return Candidates(items=menu.items, more=bool(menu.counted) or menu.may_be_more)
    choices = [Choice(kind="message", id=id) for id in ids]
    choices += [Choice(kind="note", id=id) for id in ids if _MEMORY_ID.fullmatch(id)]
    words = _request_words(parse_query(text, conversation.zone, conversation.accepted_at, None)) if text else []
    offer = Offer(action="forget", words=words)
    return Candidates(items=[], deleted=forget_matter(services, conversation, choices, Outages(), offer=offer))


def _matches_closely(listed: Sequence[tuple[Match, Item]]) -> bool:
    """Whether anything listed is a close match.

    An earlier "forget the diet" that went to the model as chat is none. If one is listed, nor are the bot's messages.
    """
    others = [match for match, item in listed if not isinstance(parse_command(item.text), Forget)]
    if len(others) < len(listed):
        others = [match for match in others if not match.by_assistant]
    return any(match.has_all_words or match.means_the_same for match in others)


def _request_words(query: Query) -> list[int]:
    return distinctive_terms(query) if query.keywords else []


def _choice(match: Match) -> Choice:
    return Choice(kind="note" if match.is_memory else "message", id=match.id)
