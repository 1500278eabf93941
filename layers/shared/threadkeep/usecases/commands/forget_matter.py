"""Forget memories and messages together with all that repeats them, and nothing else."""

from collections.abc import Sequence

from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.offers import Choice, Offer
from threadkeep.domain.time_budgets import BULK_CHOICES_PER_SECOND, BULK_SECONDS, CACHE_SECONDS, QUEUE_SECONDS
from threadkeep.domain.turns import Turn
from threadkeep.search.matter import Matter, Picked, Plan, said_beside
from threadkeep.search.words import term_ids
from threadkeep.services import Services
from threadkeep.usecases.commands.forgetting import purge_cache, withdraw
from threadkeep.usecases.commands.holders import find_holders, read_said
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
    """Returns how many of the choices the scope had.

    If they were picked from an `offer`, the messages that hold the matter are deleted. Otherwise they are hidden from
    prompts, and stay in scroll-back.
    """
    deadline, scope = conversation.deadline, conversation.scope
    deadline.extend(min(BULK_SECONDS, len(choices) // BULK_CHOICES_PER_SECOND))
    message_ids = [choice.id for choice in choices if choice.kind == "message"]
    for tries_left in reversed(range(_TRIES)):
        row = services.db.call(
            "read_picked",
            seconds=deadline.left(keep=QUEUE_SECONDS),
            scope=scope.digest,
            memories=[choice.id for choice in choices if choice.kind != "message"],
            messages=message_ids,
            command_id=offer and offer.command_id,
        )
        picked = Picked.model_validate(row)
        if not picked.count:
            # They may be waiting on the queue.
            return withdraw(services, conversation, message_ids, outages) if message_ids else 0
        # Null if an extraction has committed since the reading: it may have learned from a repeat.
        purge = services.db.call(
            "forget_matter",
            plan=_plan(services, conversation, picked, offer),
            seconds=deadline.left(keep=QUEUE_SECONDS),
            scope=scope.digest,
            delete=offer is not None,
            anyway=not tries_left,
            at=conversation.accepted_at,
        )
        if purge is not None:
            break
    purge_cache(services, scope, purge, outages, deadline.left(at_most=CACHE_SECONDS, keep=QUEUE_SECONDS / 2))
    return picked.count


def _plan(services: Services, conversation: Conversation, picked: Picked, offer: Offer | None) -> Plan:
    matter = Matter(picked, offer.words if offer else ())
    suspects = matter.suspects(find_holders(services, conversation, matter.term_ids))
    return matter.plan(
        read_said(services, conversation, suspects),
        passed_over={choice.id for choice in offer.choices + offer.counted} if offer else (),
        with_commands=offer is not None,
    )


def with_remainders(services: Services, scope: Scope, turn: Turn) -> Turn:
    """A queued turn, with what each message says beside the matters that were forgotten while it waited."""
    terms = {term for message in turn.messages if message.role == "user" for term in term_ids(message.content)}
    gone = set(services.db.call("words_forgotten_since", scope=scope.digest, terms=list(terms), at=turn.accepted_at))
    if not gone:
        return turn
    messages = [
        message.model_copy(update={"remainder": said_beside(message.content, gone)})
        if message.role == "user"
        else message
        for message in turn.messages
    ]
    return turn.model_copy(update={"messages": messages})
