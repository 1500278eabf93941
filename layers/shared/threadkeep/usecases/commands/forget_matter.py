"""Forget memories and messages together with all that repeats them, and nothing else."""

from collections.abc import Sequence

from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.offers import Choice, Offer
from threadkeep.domain.time_budgets import (
    BULK_CHOICES_PER_SECOND,
    BULK_SECONDS,
    CACHE_SECONDS,
    LAST_QUEUE_SECONDS,
    QUEUE_SECONDS,
)
from threadkeep.domain.turns import Turn
from threadkeep.search.matter import Matter, Picked, Plan, said_beside
from threadkeep.search.words import term_ids
from threadkeep.services import Services
from threadkeep.usecases.commands.deleting import delete_messages
from threadkeep.usecases.commands.holders import find_holders, read_said
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages

_TRIES = 3


def forget_matter(
    services: Services,
    conversation: Conversation,
    choices: Sequence[Choice],
    outages: Outages,
    *,
    offer: Offer | None = None,
) -> int:
    """Forgets the choices and what repeats them. Returns how many of the choices the scope had.

    If they were picked from an `offer`, the messages that say the same are deleted. Otherwise they are hidden from
    prompts, and stay in scroll-back.
    """
    deadline, scope = conversation.deadline, conversation.scope
    deadline.extend(min(BULK_SECONDS, len(choices) // BULK_CHOICES_PER_SECOND))
    message_ids = [choice.id for choice in choices if choice.kind == "message"]
    for tries_left in reversed(range(_TRIES)):
        picked = services.store.forgetting.read_picked(
            scope,
            memory_ids=[choice.id for choice in choices if choice.kind != "message"],
            message_ids=message_ids,
            command_id=offer.command_id if offer else None,
            seconds=deadline.left(keep=QUEUE_SECONDS),
        )
        if not picked.count:
            # They may be waiting on the queue.
            return delete_messages(services, conversation, message_ids, outages) if message_ids else 0
        # None if an extraction has finished since the reading: it may have learned from a repeat, so plan again.
        purge_version = services.store.forgetting.forget_matter(
            scope,
            _plan(services, conversation, picked, offer),
            delete=offer is not None,
            even_if_outdated=not tries_left,
            at=conversation.accepted_at,
            seconds=deadline.left(keep=QUEUE_SECONDS),
        )
        if purge_version is not None:
            break
    seconds = deadline.left(at_most=CACHE_SECONDS, keep=LAST_QUEUE_SECONDS)
    caching.purge(services, scope, purge_version, outages, seconds)
    return picked.count


def _plan(services: Services, conversation: Conversation, picked: Picked, offer: Offer | None) -> Plan:
    matter = Matter(picked, offer)
    suspects = matter.suspects(find_holders(services, conversation, matter.search))
    return matter.plan(read_said(services, conversation, suspects))


def with_remainders(services: Services, scope: Scope, turn: Turn) -> Turn:
    """A queued turn, with what each message says beside the things that were forgotten while it waited."""
    terms = {term for message in turn.messages if message.role == "user" for term in term_ids(message.content)}
    gone = services.store.forgetting.words_forgotten_since(scope, terms, turn.accepted_at)
    if not gone:
        return turn
    messages = [
        message.model_copy(update={"remainder": said_beside(message.content, gone)})
        if message.role == "user"
        else message
        for message in turn.messages
    ]
    return turn.model_copy(update={"messages": messages})
