"""Ask the model for a reply, and carry out the tools that it calls on the way."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import TypeVar

from threadkeep.api.answers import ChatMessage
from threadkeep.domain.chat_model import Answer, ModelMessage, ModelRequest, TextDelta, Tool, ToolResult
from threadkeep.domain.limits import BYTES_PER_TOKEN, TOOL_CALLS_A_ROUND, TOOL_ROUNDS
from threadkeep.domain.time_budgets import MEMORY_SECONDS, SHORTEST_MODEL_SECONDS
from threadkeep.errors import ContextOverflow, ModelFailed, ToolsRefused
from threadkeep.prompts.notices import with_notice
from threadkeep.prompts.tools import FORGET, TOO_MANY_CALLS, results_as_notice
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services
from threadkeep.text.cleaning import size
from threadkeep.usecases.commands.incoming import Incoming
from threadkeep.usecases.commands.outcome import CommandOutcome
from threadkeep.usecases.conversation.notices import notice_for
from threadkeep.usecases.conversation.recall import Recollection
from threadkeep.usecases.conversation.tools import MemoryTools

T = TypeVar("T")
Writing = Generator[str, None, T]  # Yields the model's words if they are streamed, and returns a T.


class _BrokenOff(ModelFailed):
    """A call failed after some of its words were shown, so neither another call nor a note's report can finish it."""


class Asking:
    """The model calls for one message: one, and one more after each round of tools."""

    def __init__(
        self,
        services: Services,
        found: Recollection,
        incoming: Incoming,
        system: str,
        time_limit: Deadline,
        stream: bool,
    ) -> None:
        self._services, self._found, self._incoming, self._time_limit = services, found, incoming, time_limit
        self._model = services.required_model()
        self._system = ChatMessage(role="system", content=system)
        self._prompt = found.prompt(services.bot.prompt_tokens)
        self._rounds: list[ModelMessage] = []  # The model's calls so far, and their results.
        self._stream = stream
        self._shown: list[str] = []  # What the model wrote beside its calls, if that was streamed.
        self.tools = MemoryTools(services, found, incoming, time_limit)

    def answer(self) -> Writing[str | CommandOutcome]:
        """The model's answer, or the menu that it opened. Empty if it asked for a note and then gave no answer."""
        try:
            answer = yield from (self._with_tools() if self._model.takes_tools else self._without_tools())
        except ModelFailed as error:
            if self.tools.note is None or isinstance(error, _BrokenOff):
                raise
            log_failure("answer after a note", error)
            answer = ""
        return answer if isinstance(answer, CommandOutcome) else "\n\n".join(filter(None, [*self._shown, answer]))

    def _with_tools(self) -> Writing[str | CommandOutcome]:
        for _ in range(TOOL_ROUNDS):
            started = time.monotonic()
            try:
                answer = yield from self._complete(self.tools.offered)
            except ContextOverflow:
                break
            except ToolsRefused as error:
                log_failure("offer tools", error)
                text = yield from self._without_tools()
                # Only now is it clear that the tools were the cause. A server that has called one does take them.
                if error.is_lasting and not self._rounds:
                    self._model.takes_tools = False
                return text
            if not answer.tool_calls:
                return answer.reply_text()
            if self._stream:
                self._shown.append(answer.text)
            if menu := self._run_calls(answer):
                return menu
            # Another round must leave time for the answer, which takes longer to write than a call.
            if self._seconds_left() < 3 * (time.monotonic() - started):
                break
        return (yield from self._without_tools())

    def _run_calls(self, answer: Answer) -> CommandOutcome | None:
        results = []
        # A menu ends the turn, so a note that is asked for beside it must come first.
        for number, call in sorted(enumerate(answer.tool_calls), key=lambda one: one[1].name == FORGET.name):
            result = self.tools.run(call) if number < TOOL_CALLS_A_ROUND else TOO_MANY_CALLS
            if isinstance(result, CommandOutcome):
                return result
            results.append(ToolResult(call.id, result))
        self._rounds += [answer.as_message(), *results]
        return None

    def _without_tools(self) -> Writing[str]:
        """Asks with any results as plain text, since not every server obeys `tool_choice` or takes them back."""
        return (yield from self._complete(())).reply_text()

    def _complete(self, tools: Sequence[Tool]) -> Writing[Answer]:
        notice = notice_for(self._services, self._found, self._incoming, can_forget=FORGET in tools)
        rounds = self._rounds if tools else []
        results = [] if tools else list(dict.fromkeys(m.content for m in self._rounds if isinstance(m, ToolResult)))
        while True:
            prompt = with_notice(self._prompt, results_as_notice(results) + notice)
            try:
                request = ModelRequest([self._system, *prompt, *rounds], tools=tools)
                return (yield from self._call(request, max(SHORTEST_MODEL_SECONDS, self._seconds_left())))
            except ContextOverflow:
                # The model's context is smaller than our setting says; a long message must not block its thread.
                shorter = self._found.prompt(sum(size(m.content) for m in self._prompt) // BYTES_PER_TOKEN // 3)
                if shorter != self._prompt:
                    self._prompt = shorter
                elif results:
                    results = results[: len(results) // 2]
                else:
                    raise

    def _call(self, request: ModelRequest, seconds: float) -> Writing[Answer]:
        if not self._stream:
            return self._model.complete(request, seconds)
        has_begun = False
        try:
            with closing(self._model.stream(request, seconds)) as events:
                for event in events:
                    if isinstance(event, TextDelta):
                        yield event.text if has_begun or not any(self._shown) else f"\n\n{event.text}"
                        has_begun = True
        except ModelFailed as error:
            if has_begun:
                raise _BrokenOff(error.message) from error
            raise
        assert isinstance(event, Answer)
        return event

    def _seconds_left(self) -> float:
        return self._time_limit.left(keep=MEMORY_SECONDS)
