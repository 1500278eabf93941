"""Find the messages and memories that contain certain words, whether or not recall searches them."""

from collections.abc import Sequence

from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.time_budgets import QUEUE_SECONDS
from threadkeep.domain.writes import MessageTerms
from threadkeep.runtime.deadline import Deadline
from threadkeep.search.holders import Holder, Said
from threadkeep.search.words import term_ids
from threadkeep.services import Services


def find_holders(services: Services, conversation: Conversation, terms: Sequence[int]) -> list[Holder]:
    """The messages and memories that contain any of the terms, newest first."""
    scope, deadline = conversation.scope, conversation.deadline
    while terms:
        holders = services.store.forgetting.term_holders(scope, terms, seconds=deadline.left(keep=QUEUE_SECONDS))
        if holders is not None:
            return holders
        add_missing_terms(services, scope, deadline)
    return []


def read_said(services: Services, conversation: Conversation, seqs: Sequence[int]) -> list[Said]:
    """The whole messages and memories that have these numbers in the scope."""
    if not seqs:
        return []
    seconds = conversation.deadline.left(keep=QUEUE_SECONDS)
    return services.store.forgetting.read_said(conversation.scope, seqs, seconds=seconds)


def add_missing_terms(services: Services, scope: Scope | None, deadline: Deadline) -> None:
    """Works out the terms of messages that were hidden, or stored without them, in one scope or in all."""
    store = services.store.forgetting
    while messages := store.messages_without_terms(scope, seconds=deadline.left(keep=QUEUE_SECONDS)):
        terms = [MessageTerms(message.scope_id, message.seq, term_ids(message.content)) for message in messages]
        store.store_terms(terms, seconds=deadline.left(keep=QUEUE_SECONDS))
