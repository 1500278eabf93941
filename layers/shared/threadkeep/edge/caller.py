"""Who is calling in the current request, and how much time it has."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime

from threadkeep.domain.access import Access
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.time_budgets import AFTER_CLEARING_SECONDS, BULK_SECONDS, MANAGING_SECONDS
from threadkeep.runtime.deadline import Deadline


@dataclass(frozen=True)
class Caller:
    access: Access
    accepted_at: datetime
    memory_deadline: Deadline
    time_limit: Deadline  # Of the whole request.

    def conversation(
        self,
        scope: str,
        *,
        write: bool,
        thread: str | None = None,
        author: str | None = None,
        also: Sequence[str] | None = None,
        learn: bool | None = None,
        timezone: str | None = None,
        commands: bool | None = None,
        store: bool | None = None,
    ) -> Conversation:
        """The conversation of a request that a reply is waiting for, with the short deadline of memory calls."""
        return Conversation(
            scope=self.access.scope(scope, write=write),
            thread=thread,
            author=author,
            also=tuple(self.access.scope(name, write=False, field="also") for name in also or ()),
            learn=learn,
            timezone=timezone,
            commands=commands is not False,
            store=store is not False,
            hides_traces=self.access.is_user,
            accepted_at=self.accepted_at,
            deadline=self.memory_deadline,
        )

    def manage(self, scope: str, *, write: bool, author: str | None = None) -> Conversation:
        """The conversation of a request that manages a scope, where finishing matters more than speed."""
        return Conversation(
            scope=self.access.scope(scope, write=write),
            author=author,
            hides_traces=self.access.is_user,
            accepted_at=self.accepted_at,
            deadline=Deadline(self.time_limit.left(at_most=MANAGING_SECONDS)),
        )

    def clearing_deadline(self) -> Deadline:
        """The time in which to delete a scope or a thread, before the worker takes over."""
        return Deadline(self.time_limit.left(at_most=BULK_SECONDS, keep=AFTER_CLEARING_SECONDS))


current: ContextVar[Caller] = ContextVar("caller")


def caller() -> Caller:
    return current.get()
