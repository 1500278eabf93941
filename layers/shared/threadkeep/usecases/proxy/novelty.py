"""Decide what a transcript adds to its thread: what is new, what is resent, and what is asked again."""

import hashlib
import json
from dataclasses import dataclass, field

from threadkeep.api.fields import Json
from threadkeep.api.ids import new_id
from threadkeep.domain.branches import Branch, as_exchanges, digest_of
from threadkeep.domain.conversation import Conversation, Position
from threadkeep.domain.time_budgets import ATTEMPT_SECONDS
from threadkeep.services import Services
from threadkeep.store.attempts import Attempt
from threadkeep.usecases.commands.incoming import commands_are_on
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.proxy.following import follow_client
from threadkeep.usecases.proxy.protocol import ClientRequest
from threadkeep.usecases.proxy.questions import find_question
from threadkeep.usecases.proxy.transcript import Transcript, command_indexes

LOOK_BACK = 20  # How many stored user messages a resent history is compared with.


@dataclass(frozen=True)
class NewMessages:
    """What a request adds to its thread."""

    id: str  # Of the last user message.
    earlier: dict[str, str]  # By id, the user messages that came before the last one with no answer in between.
    position: Position = field(default_factory=Position)
    is_in_window: bool = False  # The last one is there already, maybe with an answer that the model must not see.
    resumes: bool = False  # The last one is stored already, and still waits for its answer.


def find_new_messages(
    services: Services,
    conversation: Conversation,
    transcript: Transcript,
    request: ClientRequest,
    *,
    is_retry: bool,
    message_id: str | None,
) -> NewMessages:
    """Compare a transcript with its thread, and make the thread follow an edit. `message_id` is the caller's."""
    if not conversation.store:  # Not even the attempt is recorded.
        return NewMessages(message_id or new_id(), earlier={})
    *earlier, last = transcript.unanswered
    before = [*transcript.answered, *earlier][-1:]
    open_id = _open_question(services, conversation, last) if transcript.awaits_tools else None
    attempt = Attempt(message_id=open_id or new_id())
    with Outages().tolerated("begin attempt"):
        attempt = services.store.attempts.begin_attempt(
            seconds=conversation.deadline.left(at_most=ATTEMPT_SECONDS),
            scope=conversation.scope.digest,
            thread=conversation.thread,
            request=_fingerprint(conversation, request.parameters, transcript),
            new_id=attempt.message_id,
            retry=is_retry,
            look_back=LOOK_BACK if before else 1,
        )
    known, id, stored = attempt.recent_hashes, message_id or attempt.message_id, as_exchanges(attempt.thread)
    is_stored = any(message.id == id for message in attempt.thread)  # By an attempt before this one.
    branch = Branch()
    if not transcript.awaits_tools and not is_stored:
        branch = follow_client(services, conversation, request, transcript, stored)
    position = Position(
        follows=branch.follows, wants_data=request.wants_structure, awaits_tools=transcript.awaits_tools
    )
    if branch.repeats and not branch.repeats.answers and not branch.repeats.question.forgotten:
        open_id = branch.repeats.question.id
    elif not transcript.awaits_tools and before != [last] and known[:1] == [_digest(last)]:
        open_id = _open_question(services, conversation, last)
    if open_id:
        return NewMessages(message_id or open_id, earlier={}, position=position, is_in_window=True, resumes=True)
    # Some clients resend their messages without our answers. All up to one that we know, or to a command, is old.
    commands = command_indexes(transcript.unanswered) if commands_are_on(services, conversation) else set()
    old = max((n + 1 for n, text in enumerate(earlier) if _digest(text) in known or n in commands), default=0)
    unknown = [] if attempt.was_erased else earlier[old:]
    shown = [
        exchange for exchange in stored if not exchange.question.withdrawn and exchange.question not in branch.withdraw
    ]
    asked = (digest_of(last), conversation.author)
    latest = next((e for e in shown[-1:] if (e.question.digest, e.question.author) == asked), None)
    repeats = branch.repeats
    if latest and not repeats and latest.question.id != branch.follows and message_id is None and not is_stored:
        repeats = latest if _asks_again(transcript, [exchange.question.digest for exchange in shown]) else None
    if repeats and not unknown:
        position = position.model_copy(update={"repeats": repeats.question.id})
    # Whether a second agent was asked the same shows only in the answer, so the store decides that.
    follows_check = latest is not None and before != [last] and latest.has_words == request.wants_structure
    return NewMessages(
        id=id,
        earlier={_digest(f"{id}\n{n}\n{text}")[:32]: text for n, text in enumerate(unknown)},
        position=position,
        is_in_window=position.repeats is not None or follows_check,
    )


def _asks_again(transcript: Transcript, stored_digests: list[str]) -> bool:
    """Whether a message that says the same as the thread's last is that one, where the history does not place it."""
    *before, last = map(digest_of, [*transcript.answered, *transcript.unanswered][-2:])
    if transcript.awaits_tools:  # The loop's first step would have stored a new one.
        return True
    if not before:
        return len(stored_digests) == 1 and not transcript.is_chained
    # A second real "yes" comes after the first; the same one comes after what the first came after.
    return before != [last] and stored_digests[-2:-1] == before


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
