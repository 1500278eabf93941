"""Decide what a transcript adds to its thread: what is new, what is resent, and what is asked again."""

import hashlib
import json
from dataclasses import dataclass

from threadkeep.api.fields import Json
from threadkeep.api.ids import new_id
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.time_budgets import ATTEMPT_SECONDS
from threadkeep.services import Services
from threadkeep.store.attempts import Attempt
from threadkeep.usecases.commands.incoming import commands_are_on
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.proxy.questions import find_question
from threadkeep.usecases.proxy.transcript import Transcript, command_indexes

LOOK_BACK = 20  # How many stored user messages a resent history is compared with.


@dataclass(frozen=True)
class NewMessages:
    """What a request adds to its thread."""

    id: str  # Of the last user message.
    earlier: dict[str, str]  # By id, the user messages that came before the last one with no answer in between.
    regenerates: bool  # The last one was answered before, and the client wants another answer.
    resumes: bool = False  # The last one is stored already, and still waits for its answer.


def find_new_messages(
    services: Services,
    conversation: Conversation,
    transcript: Transcript,
    parameters: Json,
    *,
    is_retry: bool,
    message_id: str | None,
) -> NewMessages:
    """Compare a transcript with its thread. `parameters` is the rest of the request; `message_id` is the caller's."""
    if not conversation.store:  # Not even the attempt is recorded.
        return NewMessages(message_id or new_id(), earlier={}, regenerates=False)
    *earlier, last = transcript.unanswered
    before = [*transcript.answered, *earlier][-1:]
    open_id = _open_question(services, conversation, last) if transcript.awaits_tools else None
    attempt = Attempt(message_id=open_id or new_id())
    with Outages().tolerated("begin attempt"):
        attempt = services.store.attempts.begin_attempt(
            seconds=conversation.deadline.left(at_most=ATTEMPT_SECONDS),
            scope=conversation.scope.digest,
            thread=conversation.thread,
            request=_fingerprint(conversation, parameters, transcript),
            new_id=attempt.message_id,
            retry=is_retry,
            look_back=LOOK_BACK if before else 1,
        )
    known = attempt.recent_hashes
    if not transcript.awaits_tools and before != [last] and known[:1] == [_digest(last)]:
        open_id = _open_question(services, conversation, last)
    if open_id:
        return NewMessages(message_id or open_id, earlier={}, regenerates=False, resumes=True)
    # Some clients resend their messages without our answers. All up to one that we know, or to a command, is old.
    commands = command_indexes(transcript.unanswered) if commands_are_on(services, conversation) else set()
    old = max((n + 1 for n, text in enumerate(earlier) if _digest(text) in known or n in commands), default=0)
    id, unknown = message_id or attempt.message_id, [] if attempt.scope_was_erased else earlier[old:]
    # A second real "yes" comes after the first; the same one comes after what the first came after.
    repeats = before not in ([], [last]) and known[:2] == [_digest(last), _digest(before[0])]
    return NewMessages(
        id=id,
        earlier={_digest(f"{id}\n{n}\n{text}")[:32]: text for n, text in enumerate(unknown)},
        regenerates=repeats and message_id is None,
    )


def _open_question(services: Services, conversation: Conversation, text: str) -> str | None:
    """The id under which this author's message waits in the thread for its answer."""
    if (question := find_question(services, conversation, lambda stored: stored == text)) is None:
        return None
    message, is_answered = question
    return None if is_answered or message.forgotten or message.author != conversation.author else message.id


def _fingerprint(conversation: Conversation, parameters: Json, transcript: Transcript) -> str:
    # A message's items are as the client sent them, with no secret masked.
    messages = [message | {"items": None} if "items" in message else message for message in transcript.messages]
    return _digest(json.dumps([conversation.thread, conversation.author, parameters, messages]))[:32]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
