"""Decide what the model must know in order not to promise what memory has not done."""

from threadkeep.prompts.notices import NOT_PICKED, NOT_SAVED, forgetting_notice, outage_notice
from threadkeep.services import Services
from threadkeep.text.commands import Remember
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on
from threadkeep.usecases.commands.reminders import NoteRequest, note_in_chat
from threadkeep.usecases.conversation.recall import Recollection


def notice_for(services: Services, found: Recollection, incoming: Incoming, *, can_forget: bool = False) -> str:
    """What opens the prompt's last message. Most need nothing. `can_forget` says that the model has the tool."""
    commands = commands_are_on(services, found.conversation)
    asked = note_asked_for(services, found, incoming)
    keeps_nothing = not found.conversation.store and (incoming.reminder or isinstance(incoming.command, Remember))
    offer = found.exchange.offer if found.exchange else None
    return "".join(
        [
            NOT_SAVED if keeps_nothing or (asked and asked.refusal) else "",
            NOT_PICKED if commands and offer and offer.action == "forget" else "",
            outage_notice(incoming.text) if commands and "database" in found.outages else "",
            "" if can_forget else forgetting_notice(incoming.text, commands=commands),
        ]
    )


def note_asked_for(services: Services, found: Recollection, incoming: Incoming) -> NoteRequest | None:
    """The note that a longer "remember that …" asks for, which needs no tool."""
    return note_in_chat(services, found.conversation, incoming, found.exchange, found.snapshot.shared)
