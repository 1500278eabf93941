"""Keep memory true to a chat in which messages are edited or deleted, and groups renamed."""

from collections.abc import Sequence
from dataclasses import replace

from threadkeep.api.requests import MemoryChange
from threadkeep.chat import notices
from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.chat.platforms.outbound import Answer
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.time_budgets import CHAT_EDIT_WAIT_SECONDS, MANAGING_SECONDS
from threadkeep.domain.turns import Turn
from threadkeep.errors import DatabaseUnavailable, Erased, Unavailable
from threadkeep.services import Services
from threadkeep.store.chat_events import Claim, MessageVersion
from threadkeep.text.commands import Remember, reminder_in
from threadkeep.text.quotes import is_own_wording
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.commands import notes
from threadkeep.usecases.commands.corrections import change_memory
from threadkeep.usecases.commands.deleting import delete_messages
from threadkeep.usecases.commands.dispatch import run_command
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on, exchange_state
from threadkeep.usecases.commands.outcome import Kind
from threadkeep.usecases.commands.reminders import NoteRequest, note_in_chat
from threadkeep.usecases.conversation import caching, turns
from threadkeep.usecases.outages import Outages


def apply_change(services: Services, conversation: Conversation, event: ChatEvent, claim: Claim) -> Answer | None:
    """Applies an edit, a deletion or a group's new name to what is stored.

    There is an answer only if a note could not be changed. Raises Unavailable if it has to be tried again.
    """
    if event.kind == "move":
        _move(services, conversation, event.text)
        return None
    versions = services.store.chat_events.chat_message_versions(conversation.scope, event.message_id)
    may_wait = claim.age < CHAT_EDIT_WAIT_SECONDS
    if event.kind == "deletion":
        # A late delivery of the message itself is then ignored.
        services.store.chat_events.finish_chat_event(replace(event, kind="message").key, seconds=MANAGING_SECONDS)
        if event.scope == event.scope_alias and may_wait:
            raise Unavailable("Whose message was deleted is not known yet.", retry_after=_next_try_in(claim))
        _delete(services, conversation, [event.message_id, *(version.id for version in versions)])
        return None
    if not versions:
        _drop_outdated_quotes(services, conversation, event.message_id)
        if may_wait:
            raise Unavailable("The edited message is not stored yet.", retry_after=_next_try_in(claim))
        return None
    try:
        return _edit(services, conversation, event, versions, claim.admitted)
    except Erased:
        return None


def _next_try_in(claim: Claim) -> float:
    """Seconds until a change looks for its message again. The pauses grow as it waits."""
    return 2 + 3 * claim.age


def _delete(services: Services, conversation: Conversation, ids: Sequence[str]) -> None:
    delete_messages(services, conversation, ids, Outages())


def _drop_outdated_quotes(services: Services, conversation: Conversation, message_id: str) -> None:
    """For a message that the bot has not heard, but may have been shown."""
    scope = conversation.scope
    if version := services.store.chat_context.drop_outdated_quotes(scope, message_id, conversation.accepted_at):
        caching.purge(services, scope, version, Outages())


def _edit(
    services: Services, conversation: Conversation, event: ChatEvent, versions: list[MessageVersion], admitted: bool
) -> Answer | None:
    """Stores the new version and then deletes the old ones, so that a worker's death loses neither."""
    incoming = Incoming.read(event.text, f"{event.message_id}@{event.revision}", event.had_secret)
    earlier = [version for version in versions if version.id != incoming.id]
    if not earlier or earlier[0].content == incoming.text:
        return None
    old = earlier[0]
    note = _note_saved_by_tool(services, conversation, old)
    still_said = note if note and is_own_wording(note, incoming.text) else None
    # Fixing a typo in something that was forgotten must not bring it back.
    if not old.forgotten and (
        refusal := _store_edit(services, conversation, event, incoming, old, admitted, still_said)
    ):
        return Answer(notices.note_unchanged(refusal))
    _delete(services, conversation, [version.id for version in earlier])
    asks_anew = incoming.reminder or isinstance(incoming.command, Remember)
    return Answer(notices.NOTE_WITHDRAWN) if note and not (still_said or asks_anew) else None


def _note_saved_by_tool(services: Services, conversation: Conversation, old: MessageVersion) -> str | None:
    """The text of the note that the model saved from this message, where no rule of ours would read one."""
    if old.command or reminder_in(old.content):
        return None
    found = (services.store.history.find_memory(conversation.scope.tenant, memory.id) for memory in old.memories)
    notes_of_it = (one.memory.text for one in found if one and one.memory.kind == "note")
    return next((text for text in notes_of_it if is_own_wording(text, old.content)), None)


def _store_edit(
    services: Services,
    conversation: Conversation,
    event: ChatEvent,
    incoming: Incoming,
    old: MessageVersion,
    admitted: bool,
    tool_note: str | None,
) -> str | None:
    """Stores the edited message. Returns the reason, if its new words ask for a note and it is refused."""
    command = incoming.command if commands_are_on(services, conversation) else None
    state = exchange_state(services, conversation, incoming) if incoming.reminder else None
    asked = note_in_chat(services, conversation, incoming, state)
    if tool_note and not asked:
        asked = NoteRequest.chosen_by_model(services, conversation, tool_note, incoming, shared=event.shared)
    if isinstance(command, Remember):
        if refusal := _save_note(services, conversation, incoming) if admitted else notices.OVER_LIMIT:
            return refusal
        _carry_over(services, conversation, event, command.text, old)
    elif asked and admitted and not asked.refusal:
        turn = _in_place_of(old, conversation, incoming)
        saved = notes.write_note(services, conversation.scope, asked.note, turn, conversation.deadline.left())
        notes.embed_memories(services, saved.scope_id, conversation.deadline, Outages())
        _carry_over(services, conversation, event, asked.note.text, old)
    elif asked and old.memories:
        return asked.refusal or notices.OVER_LIMIT
    elif admitted and incoming.text and not (old.command and command):
        turn, deadline = _in_place_of(old, conversation, incoming), conversation.deadline
        stored = services.store.turns.append_turn(conversation.scope, turn, seconds=deadline.left())
        learn_jobs.wait_until_sent(learn_jobs.send_if_needed(services, stored.work, deadline), Outages())
    return None


def _save_note(services: Services, conversation: Conversation, incoming: Incoming) -> str | None:
    """Returns the reason, if the note is refused."""
    outcome = run_command(services, conversation, incoming)
    if outcome is None or "database" in outcome.degraded:
        raise DatabaseUnavailable("The edited note could not be saved yet.")
    if outcome.kind is not Kind.NOTED:
        _delete(services, conversation, [incoming.id])
        return outcome.reply
    return None


def _carry_over(
    services: Services, conversation: Conversation, event: ChatEvent, text: str, old: MessageVersion
) -> None:
    """Gives the edited note the old one's pin, and the new spelling."""
    # Saving keeps an existing note's spelling, so a change of capitals alone has yet to be made.
    change = MemoryChange(text=text, pinned=any(memory.pinned for memory in old.memories) or None)
    for note in services.store.chat_events.chat_message_versions(conversation.scope, event.message_id)[0].memories:
        if change.pinned or note in old.memories:
            change_memory(services, conversation, note.id, change)


def _in_place_of(old: MessageVersion, conversation: Conversation, incoming: Incoming) -> Turn:
    """The new words take the date, the place and the quote of the old."""
    message = turns.said_by_author(conversation, incoming.id, incoming.text, old.created_at, old.quoted)
    turn = turns.new_turn(replace(conversation, accepted_at=old.created_at), [message])
    return turn.model_copy(update={"late": True})


def _move(services: Services, conversation: Conversation, name: str) -> None:
    scope = conversation.scope
    version = services.store.chat_events.rename_scope(scope, name)
    caching.purge(services, scope, version, Outages())
