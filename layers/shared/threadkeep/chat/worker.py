"""Take up one queued event: claim it, save its answer, post that, and mark it sent."""

import time
from dataclasses import replace
from datetime import UTC, datetime

from threadkeep.api.fields import DEFAULT_TENANT
from threadkeep.chat import notices, senders
from threadkeep.chat.aliases import link_alias, resolve_alias
from threadkeep.chat.changes import apply_change
from threadkeep.chat.delivery import deliver
from threadkeep.chat.event_record import EventRecord
from threadkeep.chat.platforms.events import ChatEvent, digest
from threadkeep.chat.platforms.outbound import CALL_SECONDS, Answer, PlatformError, Sender
from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep.chat.responses import answers_an_offer, respond
from threadkeep.domain.conversation import Conversation, Scope, now
from threadkeep.domain.time_budgets import CHAT_CHANGE_SECONDS, CHAT_EVENT_SECONDS, CHAT_REPLY_SECONDS, MEMORY_SECONDS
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
        if prepared := event if event.kind == "move" else sender.prepare(event):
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
            learn=False if event.forwarded else None,
            accepted_at=datetime.fromtimestamp(event.accepted_at, UTC),
            deadline=Deadline(CHAT_CHANGE_SECONDS if event.is_change else MEMORY_SECONDS),
        )

    def run(self) -> None:
        if (claim := self._claim()) is None:
            return
        if claim.busy_for is not None:
            raise Unavailable("Another worker holds this event.", retry_after=claim.busy_for)
        try:
            self._answer(claim)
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
        counted = self.allowed and event.kind in ("message", "edit")
        # A deletion applies even if the bot has yet to answer in the thread.
        only_in_thread = None if event.addressed or event.kind in ("deletion", "move") else event.thread
        try:
            limits = senders.limits() if counted else (0, 0)
            return self.record.claim(event.conversation, only_in_thread, limits, self.conversation.accepted_at)
        except DatabaseUnavailable as error:
            if event.is_change:
                raise _until_postgres_is_back(event, error.message) from error
            log_failure("claim chat event", error)
        with self.conversation.deadline.paused():
            joined = event.addressed or self.sender.has_joined(event)
        if joined is None:
            raise _until_postgres_is_back(event, "Only Postgres knows if the bot is in this thread.")
        return Claim(admitted=counted and senders.admit_without_database(event.sender)) if joined else None

    def _answer(self, claim: Claim) -> None:
        if (posts := claim.posts) is None:
            started = now()
            if (answer := self._write(claim)) is None:
                return
            if hint := self.sender.how_to_reply(self.event, answer):
                answer = replace(answer, text=f"{answer.text}\n{hint}")
            posts = self.sender.compose(self.event, answer)
            # Word of an erasure is the one answer that may be kept after it.
            self.record.save(posts, now() if answer.reports_erasure else started)
        deliver(self.sender, self.event, posts, claim.posted, self.record, self.time_limit)

    def _write(self, claim: Claim) -> Answer | None:
        event = self.event
        if claim.admitted:
            with self.conversation.deadline.paused():
                event = replace(event, text=self.sender.name_people(event.text))
        if event.is_change:
            answer = apply_change(self.services, self.conversation, event, claim)
            return answer if answer and (claim.admitted or self._may_warn()) else None
        seconds = self.time_limit.left(at_most=CHAT_REPLY_SECONDS, keep=CALL_SECONDS)
        if self.allowed and (answer := respond(self.services, self.conversation, event, claim, seconds)):
            return answer
        refusal = notices.OVER_LIMIT if self.allowed else notices.not_allowed(event.sender)
        return Answer(refusal) if self._may_warn() else None

    def _may_warn(self) -> bool:
        return self.sender.answer_within is not None or self.record.may_warn()
