"""Correct, pin or unpin a memory."""

from datetime import date

from threadkeep.api.answers import Memory
from threadkeep.api.requests import MemoryChange
from threadkeep.domain.conversation import Conversation
from threadkeep.services import Services
from threadkeep.usecases.commands.notes import embed_memories, refuse_secret
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages


def change_memory(
    services: Services, conversation: Conversation, memory_id: str, change: MemoryChange, on: date | None = None
) -> Memory:
    """Applies the change and returns the memory as it now is. `on` and the conversation's author must be its own."""
    if change.text is not None:
        refuse_secret(change.text)
    updated = services.store.memories.update_memory(
        conversation.scope,
        memory_id,
        text=None if change.text is None else change.text.strip(),
        author=conversation.author,
        on=on,
        pinned=change.pinned,
        if_text=change.if_text,
        at=conversation.accepted_at,
        seconds=conversation.deadline.left(),
    )
    outages = Outages()
    caching.purge(services, conversation.scope, updated.purge_version, outages)
    if change.text is not None:
        embed_memories(services, updated.scope_id, conversation.deadline, outages)
    return updated.memory
