"""Find the messages and memories that hold certain words, whether or not recall searches them."""

from collections.abc import Sequence

from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.time_budgets import QUEUE_SECONDS
from threadkeep.runtime.deadline import Deadline
from threadkeep.search.holders import Holder, Said
from threadkeep.search.words import term_ids
from threadkeep.services import Services


def find_holders(services: Services, conversation: Conversation, terms: Sequence[int]) -> list[Holder]:
    """Newest first."""
    scope, deadline = conversation.scope, conversation.deadline
    while terms:
        rows = services.db.call(
            "term_holders", seconds=deadline.left(keep=QUEUE_SECONDS), scope=scope.digest, terms=list(terms)
        )
        if rows is not None:
            return list(map(Holder._make, rows))
        add_missing_terms(services, scope, deadline)
    return []


def read_said(services: Services, conversation: Conversation, seqs: Sequence[int]) -> list[Said]:
    if not seqs:
        return []
    seconds = conversation.deadline.left(keep=QUEUE_SECONDS)
    rows = services.db.call("read_said", seconds=seconds, scope=conversation.scope.digest, seqs=list(seqs))
    return [Said.model_validate(row) for row in rows]


def add_missing_terms(services: Services, scope: Scope | None, deadline: Deadline) -> None:
    """Works out the terms of messages that were hidden, or stored without them, in one scope or in all."""
    digest = scope.digest if scope else None
    while rows := services.db.call("messages_without_terms", seconds=deadline.left(keep=QUEUE_SECONDS), scope=digest):
        done = [{"scope_id": scope_id, "seq": seq, "terms": term_ids(content)} for scope_id, seq, content in rows]
        services.db.call("store_terms", seconds=deadline.left(keep=QUEUE_SECONDS), rows=done)
