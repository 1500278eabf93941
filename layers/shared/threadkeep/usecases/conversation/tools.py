"""Carry out a model's calls of the memory tools. What a tool may do is decided here, never by the model."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from threadkeep.api.fields import Shape
from threadkeep.domain.chat_model import Tool, ToolCall
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import SEARCH_PAGES, TOOL_QUERY_CHARS, TOOL_RESULTS_BYTES
from threadkeep.domain.time_budgets import MEMORY_SECONDS, PICK_SECONDS
from threadkeep.prompts import tools as wording
from threadkeep.prompts.tools import FORGET, REMEMBER, SEARCH_MEMORY
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure, metric
from threadkeep.services import Services
from threadkeep.text.cleaning import size, storable
from threadkeep.text.quotes import is_own_wording
from threadkeep.usecases.commands.dispatch import offer_to_forget
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on
from threadkeep.usecases.commands.outcome import CommandOutcome
from threadkeep.usecases.commands.reminders import NoteRequest
from threadkeep.usecases.conversation.memory_search import search_memory
from threadkeep.usecases.conversation.recall import Recollection

# Models often fill a parameter that they do not need with "" or 0.
_Unset = BeforeValidator(lambda given: given or None)
_Trimmed = BeforeValidator(lambda given: storable(given).strip() if isinstance(given, str) else given)


class _Search(Shape):
    query: Annotated[str, Field(max_length=TOOL_QUERY_CHARS), _Trimmed] = ""
    since: Annotated[date | None, _Unset] = None
    until: Annotated[date | None, _Unset] = None
    page: Annotated[Annotated[int, Field(ge=1, le=SEARCH_PAGES)] | None, _Unset] = None

    @model_validator(mode="after")
    def _can_find_something(self) -> Self:
        if not (self.query or self.since or self.until):
            raise ValueError("give a query or a period")
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self


class _Remember(Shape):
    text: Annotated[str, Field(min_length=1), _Trimmed]


class _Forget(Shape):
    query: Annotated[str, Field(min_length=1, max_length=TOOL_QUERY_CHARS), _Trimmed]


class MemoryTools:
    """The tools of one reply. None of them writes a memory: a note waits in `note` until the turn is stored."""

    def __init__(self, services: Services, found: Recollection, incoming: Incoming, time_limit: Deadline) -> None:
        self._services, self._found, self._incoming, self._time_limit = services, found, incoming, time_limit
        may_command = commands_are_on(services, found.conversation) and not incoming.forwarded
        self.offered: Sequence[Tool] = (SEARCH_MEMORY, REMEMBER, FORGET) if may_command else (SEARCH_MEMORY,)
        self.note: NoteRequest | None = None
        self._room = TOOL_RESULTS_BYTES

    def run(self, call: ToolCall) -> str | CommandOutcome:
        """The result for the model or, after `forget`, the whole reply."""
        if call.name not in (tool.name for tool in self.offered):
            return wording.no_such_tool(self.offered)
        try:
            if call.name == FORGET.name:
                return self._forget(_Forget.model_validate_json(call.arguments).query)
            if call.name == REMEMBER.name:
                return self._remember(_Remember.model_validate_json(call.arguments).text)
            return self._search(_Search.model_validate_json(call.arguments))
        except ValidationError as error:
            return wording.bad_arguments([": ".join([*map(str, one["loc"]), one["msg"]]) for one in error.errors()])

    def _search(self, asked: _Search) -> str:
        # The last of the request's time is for storing the turn.
        seconds = self._time_limit.left(at_most=MEMORY_SECONDS, keep=MEMORY_SECONDS)
        if self._room <= 0 or not seconds:
            return wording.TOO_MANY_CALLS
        if "database" in self._found.outages:
            return wording.SEARCH_FAILED
        number = asked.page or 1
        try:
            page = search_memory(
                self._services, self._with_time(seconds), asked.query, since=asked.since, until=asked.until, page=number
            )
        except Exception as error:  # Whatever went wrong, the model can still answer.
            log_failure("search memory", error)
            metric("Errors")
            return wording.SEARCH_FAILED
        self._found.outages.include(page.outages)
        if "database" in page.outages:
            return wording.SEARCH_FAILED
        self._room -= size(page.text)
        return wording.search_page(page.text, number + 1 if page.has_more else None)

    def _remember(self, text: str) -> str:
        found, incoming = self._found, self._incoming
        if not is_own_wording(text, incoming.text):
            return wording.NOT_THEIR_WORDS
        # Two passages are never joined: a model could then build any sentence from the sender's words.
        if self.note and not self.note.refusal and not is_own_wording(self.note.note.text, text):
            return wording.ONE_NOTE
        self.note = asked = NoteRequest.chosen_by_model(
            self._services, found.conversation, text, incoming, shared=bool(found.known_sharing)
        )
        return wording.note_refused(asked.refusal) if asked.refusal else wording.WILL_BE_SAVED

    def _forget(self, query: str) -> CommandOutcome:
        conversation = self._with_time(MEMORY_SECONDS)
        seconds = self._time_limit.left(at_most=PICK_SECONDS, keep=MEMORY_SECONDS)
        return offer_to_forget(self._services, conversation, self._incoming, query, self._found.exchange, seconds)

    def _with_time(self, seconds: float) -> Conversation:
        return replace(self._found.conversation, deadline=Deadline(seconds))
