"""List what someone may mean to forget, and forget what they then pick."""

from collections.abc import Collection
from dataclasses import dataclass

from threadkeep.models import Choice, Conversation, Offer
from threadkeep.schemas import Item
from threadkeep.search.closest import LISTED_MESSAGES, closest, like_patterns
from threadkeep.search.words import terms
from threadkeep.services import Services
from threadkeep.usecases import forgetting
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.recall import STORING_SECONDS, search_alone


@dataclass(frozen=True)
class Menu:
    items: list[Item]
    counted: list[Choice]  # Not shown, but "all" takes them too.
    may_be_more: bool
    matches_closely: bool  # Something that is stored holds all of the request's words.

    def offer(self, command_id: str) -> Offer:
        """What is kept until the pick. `command_id` is the message that asked for this menu."""
        return Offer(action="forget", choices=[Choice(kind=item.kind, id=item.id) for item in self.items])


def find_to_forget(services: Services, conversation: Conversation, text: str, outages: Outages) -> Menu:
    query, found = search_alone(services, conversation, text, outages)
    unlearned = services.db.call(
        "unlearned_messages",
        seconds=conversation.deadline.left(keep=STORING_SECONDS),
        scope=conversation.scope.digest,
        patterns=like_patterns(query),
    )
    items = closest(query, found, unlearned)
    return Menu(
        items,
        counted=[],
        may_be_more=sum(item.kind == "message" for item in items) == LISTED_MESSAGES,
        matches_closely=any(query.terms and query.terms.keys() <= terms(item.text).keys() for item in items),
    )


def forget_picked(
    services: Services, conversation: Conversation, offer: Offer, numbers: Collection[int] | None, outages: Outages
) -> int:
    """Forgets the choices with these numbers, or with None all of the offer. Returns how many were still there."""
    picked = offer.choices if numbers is None else [offer.choices[number - 1] for number in set(numbers)]
    return forgetting.forget(services, conversation, picked, outages)
