"""Save what someone asked to have remembered."""

import hashlib
import re

from threadkeep.api.answers import Memory
from threadkeep.api.fields import Json
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.domain.time_budgets import EMBEDDING_SECONDS, NUDGE_SECONDS, QUEUE_SECONDS
from threadkeep.domain.turns import Note, Turn
from threadkeep.errors import SecretRefused
from threadkeep.runtime.deadline import Deadline
from threadkeep.search.needs import is_standing_need
from threadkeep.search.passages import memory_passages
from threadkeep.services import Services
from threadkeep.text.cleaning import normalise
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.conversation import turns
from threadkeep.usecases.learning.embed import embed_batch
from threadkeep.usecases.outages import Outages

_FIRST_PERSON = re.compile(r"\b(i|me|my|mine)\b")


def memory_row(text: str, author: str | None) -> Json:
    """A memory's text with what is derived from it. Two texts with one fingerprint are one memory."""
    folded = normalise(text).rstrip(" .!。")
    # "I am on call" says something else from another person.
    speaker = author if author and _FIRST_PERSON.search(folded) else ""
    fingerprint = hashlib.sha256(f"{speaker}\n{folded}".encode()).hexdigest()[:32]
    return {"text": text, "fingerprint": fingerprint, "passages": memory_passages(text, author)}


def refuse_secret(text: str) -> None:
    if mask_secrets(text) != text:
        raise SecretRefused(
            "text: it holds a password, key, card or identity number. Save where the secret is kept instead."
        )


def save_note(
    services: Services, conversation: Conversation, text: str, pinned: bool, *, may_write_shared: bool = True
) -> Memory:
    refuse_secret(text)
    note = Note(
        text=text.strip(),
        author=conversation.author,
        pinned=pinned,
        may_write_shared=may_write_shared,
        accepted_at=conversation.accepted_at,
    )
    saved = write_note(services, conversation.scope, note, None, conversation.deadline.left())
    embed_memories(services, saved["scope_id"], conversation.deadline, Outages())
    return Memory.model_validate(saved["memory"])


def write_note(services: Services, scope: Scope, note: Note, turn: Turn | None, seconds: float) -> Json:
    """Stores the note, with the "remember that …" message that asked for it if there is one."""
    row = note.model_dump() | memory_row(note.text, note.author)
    if turn is None:
        saved = services.db.call("save_note", seconds=seconds, scope=scope.row(), note=row, turn=None)
    else:
        # A command is never extracted, so no model will pin it.
        row["standing_need"] = is_standing_need(note.text)
        command = turns.turn_row(turn)
        saved = services.db.call("save_commanded_note", seconds=seconds, scope=scope.row(), note=row, turn=command)
    return turns.checked(saved)


def embed_memories(services: Services, scope_id: int, deadline: Deadline, outages: Outages) -> None:
    """At once if possible, because people test a note by asking about it in their next message."""
    with outages.tolerated("embed note"):
        share = Deadline(deadline.left(at_most=EMBEDDING_SECONDS, keep=QUEUE_SECONDS))
        if not embed_batch(services, scope_id, share, memories_only=True):
            return
    turns.wait_for_job(turns.send_learn_job(services, scope_id, deadline.left(at_most=NUDGE_SECONDS)), outages)
