"""Save what someone asked to have remembered."""

from threadkeep.api.answers import Memory
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.time_budgets import EMBEDDING_SECONDS, NUDGE_SECONDS, QUEUE_SECONDS
from threadkeep.domain.turns import Note, Turn
from threadkeep.domain.writes import WorkLeft
from threadkeep.errors import SecretRefused
from threadkeep.runtime.deadline import Deadline
from threadkeep.search.needs import is_standing_need
from threadkeep.services import Services
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.learning.embed import embed_batch
from threadkeep.usecases.outages import Outages


def refuse_secret(text: str) -> None:
    if mask_secrets(text) != text:
        raise SecretRefused(
            "text: it holds a password, key, card or identity number. Save where the secret is kept instead."
        )


def save_note(
    services: Services, conversation: Conversation, text: str, pinned: bool, *, may_write_shared: bool = True
) -> Memory:
    """Saves a note that a program sends. With no message to queue it with, it fails while Postgres is down."""
    refuse_secret(text)
    note = Note(
        text=text.strip(),
        author=conversation.author,
        pinned=pinned,
        may_write_shared=may_write_shared,
        accepted_at=conversation.accepted_at,
    )
    saved = services.store.memories.save_note(conversation.scope, note, seconds=conversation.deadline.left())
    embed_memories(services, saved.scope_id, conversation.deadline, Outages())
    return saved.memory


def write_note(services: Services, scope: Scope, note: Note, turn: Turn, seconds: float) -> WorkLeft:
    """Stores a note together with the turn that asked for it."""
    # Extraction never reads a command, so no model will pin a standing need for us.
    return services.store.memories.save_commanded_note(
        scope, note, turn, standing_need=note.may_pin and is_standing_need(note.text), seconds=seconds
    )


def embed_memories(services: Services, scope_id: int, deadline: Deadline, outages: Outages) -> None:
    """Gives the scope's new memories their vectors now, or else leaves that to the worker.

    It cannot wait, because people test a note by asking about it in their next message.
    """
    with outages.tolerated("embed note"):
        share = Deadline(deadline.left(at_most=EMBEDDING_SECONDS, keep=QUEUE_SECONDS))
        if not embed_batch(services, scope_id, share, memories_only=True):
            return
    learn_jobs.wait_until_sent(learn_jobs.send(services, scope_id, deadline.left(at_most=NUDGE_SECONDS)), outages)
