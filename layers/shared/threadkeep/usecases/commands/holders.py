"""Find the messages and memories that contain certain words, whether or not recall searches them."""

from collections.abc import Iterator, Sequence

from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.time_budgets import QUEUE_SECONDS
from threadkeep.domain.writes import MessageTerms
from threadkeep.runtime.deadline import Deadline
from threadkeep.search.holders import Holders, Said, TermSearch
from threadkeep.search.words import term_ids
from threadkeep.services import Services

_READ_AT_ONCE = 8


def find_holders(services: Services, conversation: Conversation, search: TermSearch) -> Holders:
    """The messages and memories that the search asks for."""
    scope, deadline = conversation.scope, conversation.deadline
    while search.terms:
        holders = services.store.forgetting.term_holders(scope, search, seconds=deadline.left(keep=QUEUE_SECONDS))
        if holders is not None:
            return holders
        add_missing_terms(services, scope, deadline)
    return Holders([], set())


def read_said(services: Services, conversation: Conversation, seqs: Sequence[int]) -> list[Said]:
    """The whole messages and memories that have these numbers in the scope."""
    if not seqs:
        return []
    seconds = conversation.deadline.left(keep=QUEUE_SECONDS)
    return services.store.forgetting.read_said(conversation.scope, seqs, seconds=seconds)


def each_said(services: Services, conversation: Conversation, seqs: Sequence[int]) -> Iterator[Said]:
    """As `read_said`, but a few at a time, so that many long messages are not in memory at once."""
    for first in range(0, len(seqs), _READ_AT_ONCE):
        yield from read_said(services, conversation, seqs[first : first + _READ_AT_ONCE])


def add_missing_terms(services: Services, scope: Scope | None, deadline: Deadline) -> None:
    """Works out the terms of messages that were hidden, or stored without them, in one scope or in all."""
    store = services.store.forgetting
    while messages := store.messages_without_terms(scope, seconds=deadline.left(keep=QUEUE_SECONDS)):
        terms = [MessageTerms(message.scope_id, message.seq, term_ids(message.content)) for message in messages]
        store.store_terms(terms, seconds=deadline.left(keep=QUEUE_SECONDS))
