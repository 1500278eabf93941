"""Take up one queued event: claim it, save its answer, post that, and mark it sent."""

import time
from dataclasses import asdict, replace
from datetime import UTC, datetime

from threadkeep.api.fields import DEFAULT_TENANT
from threadkeep.chat import notices, parts, senders
from threadkeep.chat.aliases import link_alias, resolve_alias
from threadkeep.chat.changes import apply_change
from threadkeep.chat.delivery import deliver
from threadkeep.chat.event_record import EventRecord
from threadkeep.chat.platforms.events import ChatEvent, digest
from threadkeep.chat.platforms.outbound import CALL_SECONDS, Answer, PlatformError, Sender
from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep.chat.responses import answers_an_offer, respond
from threadkeep.chat.surroundings import Surroundings, link_posts
from threadkeep.domain.conversation import Conversation, Scope, now
from threadkeep.domain.time_budgets import (
    CHAT_CHANGE_SECONDS,
    CHAT_EVENT_SECONDS,
    CHAT_PARTS_OUTAGE_SECONDS,
    CHAT_REPLY_SECONDS,
    MEMORY_SECONDS,
)
from threadkeep.errors import DatabaseUnavailable, Unavailable
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure, metric
from threadkeep.services import Services
from threadkeep.store.chat_events import Claim

_LONGEST_PLATFORM_BACKOFF_SECONDS = 120
_SENDERS = {platform.name: platform.load_sender() for platform in PLATFORMS}


def handle_event(services: Services, event: ChatEvent) -> None:
    """Answers or applies one event. Raises if the queue should deliver it again."""
    time_limit, sender = Deadline(CHAT_EVENT_SECONDS), _SENDERS[event.platform]()
    try:
        if sender.answer_within is not None and _age(event) > sender.answer_within:
            raise PlatformError("The time in which the platform takes an answer has passed.")
        if prepared := event if event.kind == "move" or event.parts_seen else sender.prepare(event):
            _Work(services, sender, _with_own_scope(services, prepared), time_limit).run()
            if event.scope != event.place:  # Only now, as a person's first message starts their scope.
                link_alias(services, event)
    except PlatformError as error:
        if error.retry_after is not None:
            error.retry_after = max(error.retry_after, min(_age(event), _LONGEST_PLATFORM_BACKOFF_SECONDS))
            raise
        log_failure("post", error, platform=event.platform, event=event.key)
        metric("Errors")


def _age(event: ChatEvent) -> float:
    return time.time() - event.accepted_at


def _until_postgres_is_back(event: ChatEvent, reason: str) -> DatabaseUnavailable:
    return DatabaseUnavailable(reason, retry_after=5 + _age(event))


def _with_own_scope(services: Services, event: ChatEvent) -> ChatEvent:
    try:
        return resolve_alias(services, event) if event.scope == event.scope_alias else event
    except DatabaseUnavailable as error:
        raise _until_postgres_is_back(event, error.message) from error


class _Work:
    """The steps for one event, from its claim to its last post."""

    def __init__(self, services: Services, sender: Sender, event: ChatEvent, time_limit: Deadline) -> None:
        self.services, self.sender, self.event, self.time_limit = services, sender, event, time_limit
        self.allowed = senders.is_allowed(event)
        scope = Scope(DEFAULT_TENANT, event.scope, shared=event.shared)
        self.record = EventRecord(services.store.chat_events, event.key, scope, digest(event.sender))
        self.conversation = Conversation(
            scope,
            thread=event.thread,
            author=event.sender,
            author_name=event.sender_name or None,
            accepted_at=datetime.fromtimestamp(event.accepted_at, UTC),
            deadline=Deadline(CHAT_CHANGE_SECONDS if event.is_change else MEMORY_SECONDS),
        )

    def run(self) -> None:
        if (claim := self._claim()) is None:
            return
        if claim.busy_for is not None:
            raise Unavailable("Another worker holds this event.", retry_after=claim.busy_for)
        try:
            with self.conversation.deadline.paused():
                own_parts = self._gather(claim)
            if own_parts is None:
                return
            self._answer(claim, own_parts)
        except Exception as error:
            if isinstance(error, PlatformError) and error.retry_after is None:
                self.record.mark_done()
            else:
                self.record.release()
            raise
        self.record.mark_done()

    def _claim(self) -> Claim | None:
        event = self.event
        if not (event.addressed or event.is_change or self.allowed):
            return None
        if event.needs_offer and not answers_an_offer(self.services, self.conversation, event):
            return None
        counted = self.allowed and event.kind in ("message", "edit") and not event.only_as_part
        # A deletion applies even if the bot has yet to answer in the thread.
        only_in_thread = None if event.addressed or event.kind in ("deletion", "move") else event.thread
        try:
            limits = senders.limits() if counted else (0, 0)
            return self.record.claim(event.conversation, only_in_thread, limits, self.conversation.accepted_at)
        except DatabaseUnavailable as error:
            if event.is_change or (event.parts_seen and _age(event) < CHAT_PARTS_OUTAGE_SECONDS):
                raise _until_postgres_is_back(event, error.message) from error
            log_failure("claim chat event", error)
        with self.conversation.deadline.paused():
            joined = event.addressed or self.sender.has_joined(event)
        if joined is None:
            raise _until_postgres_is_back(event, "Only Postgres knows if the bot is in this thread.")
        return Claim(admitted=counted and senders.admit_without_database(event.sender)) if joined else None

    def _gather(self, claim: Claim) -> list[ChatEvent] | None:
        """The parts to answer now: the event, and any that have joined it. None if it is not to be answered now."""
        event, held = self.event, parts.held_parts(claim)
        if event.kind != "message" or not self.allowed:
            return [event]
        if held and held[0].key != event.key:
            if parts.continues(held, event) and self.record.hold(held[0].key, asdict(event)):
                return None
            if not event.only_as_part:
                self._answer_first(held)
            held = []
        if event.only_as_part:
            self.record.mark_done()
            return None
        may_wait = event.open_end and claim.admitted and claim.posts is None
        if may_wait and parts.wait_for_more(self.services, self.record, event, held):
            self.record.release()
            return None
        return held or [event]

    def _answer_first(self, held: list[ChatEvent]) -> None:
        """Answers the sender's held parts, which this event would otherwise overtake."""
        handle_event(self.services, replace(held[0], parts_seen=len(held)))
        if self.time_limit.left() < CHAT_REPLY_SECONDS + CALL_SECONDS:
            raise Unavailable("No time is left for another answer.", retry_after=0)

    def _answer(self, claim: Claim, own_parts: list[ChatEvent]) -> None:
        whole, earlier = parts.joined(own_parts)
        if (posts := claim.posts) is None:
            started = now()
            if (answer := self._write(claim, whole, replace(self.conversation, earlier_parts=earlier))) is None:
                return
            if hint := self.sender.how_to_reply(self.event, answer):
                answer = replace(answer, text=f"{answer.text}\n{hint}")
            posts = self.sender.compose(self.event, answer)
            # Word of an erasure is the one answer that may be kept after it.
            self.record.save(posts, now() if answer.reports_erasure else started)
        post_ids = deliver(self.sender, self.event, posts, claim.posted, self.record, self.time_limit)
        if post_ids and claim.admitted and self.record.is_reachable:
            link_posts(self.services, self.conversation.scope, whole, post_ids)

    def _write(self, claim: Claim, event: ChatEvent, conversation: Conversation) -> Answer | None:
        if self.event.parts_seen and not self.record.is_reachable:  # Its other parts are out of reach.
            return Answer(notices.APOLOGY)
        if claim.admitted:
            room = Surroundings(self.services, self.sender, conversation.scope, has_database=self.record.is_reachable)
            with conversation.deadline.paused():
                conversation, event = room.added_to(conversation, event)
        if event.is_change:
            answer = apply_change(self.services, conversation, event, claim)
            return answer if answer and (claim.admitted or self._may_warn()) else None
        seconds = self.time_limit.left(at_most=CHAT_REPLY_SECONDS, keep=CALL_SECONDS)
        if self.allowed and (answer := respond(self.services, conversation, event, claim, seconds)):
            return answer
        refusal = notices.OVER_LIMIT if self.allowed else notices.not_allowed(event.sender)
        return Answer(refusal) if self._may_warn() else None

    def _may_warn(self) -> bool:
        return self.sender.answer_within is not None or self.record.may_warn()
