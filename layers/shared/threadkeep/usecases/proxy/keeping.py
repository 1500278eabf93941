"""Store what is new in a transcript, once the model has answered."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from threadkeep.api.answers import Degraded
from threadkeep.services import Services
from threadkeep.usecases.commands.incoming import Incoming
from threadkeep.usecases.commands.reminders import save_note_in_chat
from threadkeep.usecases.conversation.recall import Recollection
from threadkeep.usecases.conversation.reply import keep_exchange, keep_trace, keep_unanswered
from threadkeep.usecases.proxy.novelty import NewMessages
from threadkeep.usecases.proxy.protocol import Said
from threadkeep.usecases.proxy.traces import continued
from threadkeep.usecases.proxy.transcript import Transcript


class OpenTurn(NamedTuple):
    """A user's message that waits for the model's answer."""

    transcript: Transcript
    news: NewMessages
    incoming: Incoming


class Kept(NamedTuple):
    stored: bool
    degraded: Sequence[Degraded]
    first_answer: str | None = None  # That of another attempt, if it finished first and differs.


def keep_answer(services: Services, found: Recollection, turn: OpenTurn, said: Said) -> Kept:
    """Store or queue the turn. If nothing was said, only the user's messages and any trace are kept."""
    conversation, news, incoming = found.conversation, turn.news, turn.incoming
    if not conversation.store:
        return Kept(False, found.outages.names())
    if news.position.repeats and (said.calls_tools or not said.text.strip()):  # The old answer stays until a new one.
        return Kept(True, found.outages.names())
    if incoming.trace and turn.transcript.awaits_tools:
        if turn.transcript.is_chained:  # The request has only this step's results.
            held = next((message.trace for message in found.snapshot.window if message.id == incoming.id), None)
            incoming = replace(incoming, trace=continued(held, incoming.trace))
        if news.resumes and (said.calls_tools or not said.text.strip()):
            keep_trace(services, found, incoming)
    if said.calls_tools and turn.transcript.awaits_tools:
        return Kept(news.resumes, found.outages.names())
    # Some tool loops have no next step, and an answer may be cut off, filtered or spoken. The user's words still count.
    if said.calls_tools or not said.text.strip():
        stored = keep_unanswered(services, found, news.earlier | {incoming.id: incoming.text})
        save_note_in_chat(services, conversation, incoming, found.exchange, found.outages)
        return Kept(stored, found.outages.names())
    if news.earlier:
        keep_unanswered(services, found, news.earlier)
    kept = keep_exchange(services, found, incoming, said.text)
    return Kept(kept.stored, kept.degraded, None if kept.reply == said.text else kept.reply)
