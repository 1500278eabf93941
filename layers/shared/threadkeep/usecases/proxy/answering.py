"""Answer a request in one of OpenAI's protocols with memory, whole or streamed."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from threadkeep.api.answers import Reply
from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import BROKE_OFF, Forwarded, ForwardedStream, ServerEvent
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.time_budgets import MEMORY_SECONDS, SHORTEST_MODEL_SECONDS
from threadkeep.errors import ModelFailed
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure, metric
from threadkeep.services import Services
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on
from threadkeep.usecases.conversation.notices import notice_for
from threadkeep.usecases.conversation.recall import Recollection, gather
from threadkeep.usecases.conversation.reply import as_reply, consult_memory
from threadkeep.usecases.proxy.background import is_background_call
from threadkeep.usecases.proxy.keeping import Kept, OpenTurn, keep_answer
from threadkeep.usecases.proxy.novelty import find_new_messages
from threadkeep.usecases.proxy.protocol import ClientRequest, Remembered, Said
from threadkeep.usecases.proxy.traces import trace_of, with_dropped_traces
from threadkeep.usecases.proxy.transcript import Transcript


@dataclass(frozen=True)
class Call:
    """A client's request, and what the caller says about it."""

    conversation: Conversation
    request: ClientRequest
    time_limit: Deadline
    is_retry: bool = False
    message_id: str | None = None
    shows_recalled: bool = False


class Streamed(NamedTuple):
    events: Generator[ServerEvent, None, None]  # Close it when the client leaves.
    headers: dict[str, str]


class _Question(NamedTuple):
    """A request that the model has to answer."""

    transcript: Transcript
    found: Recollection | None  # None for a front end's background call, which memory stays out of.
    turn: OpenTurn | None  # None if the model is to go on with its own answer, or to speak first.


def answer_whole(services: Services, call: Call) -> Forwarded:
    """Answer a request and store its turn."""
    request = call.request
    if isinstance(question := _consult(services, call), Reply):
        return Forwarded(_own_answer(call, question), {})
    requests = _with_memory(services, request, question)
    with call.conversation.deadline.paused():
        forwarded = services.required_model().forward(request.path, requests, _model_seconds(call))
    answer, said = request.read_answer(forwarded.body, question.transcript)
    kept = _keep(services, question, said)
    if kept.first_answer is not None:
        answer = request.own_answer(kept.first_answer)
    return Forwarded(answer | {"threadkeep": _report(call, kept, question.found)}, forwarded.headers)


def answer_streamed(services: Services, call: Call) -> Streamed:
    """Start an answer whose events come as the model writes. The turn is stored after its last word."""
    request = call.request
    if isinstance(question := _consult(services, call), Reply):
        return Streamed((event for event in request.as_events(_own_answer(call, question))), {})
    requests = _with_memory(services, request, question)
    with call.conversation.deadline.paused():
        stream = services.required_model().forward_stream(request.path, requests, _model_seconds(call))
    return Streamed(_passed_on(services, call, question, stream), stream.headers)


def _passed_on(
    services: Services, call: Call, question: _Question, stream: ForwardedStream
) -> Generator[ServerEvent, None, None]:
    answer, has_begun = call.request.read_stream(question.transcript), False
    try:
        with call.conversation.deadline.paused(), closing(stream):
            for event in chain.from_iterable(map(answer.take, stream)):
                has_begun = True
                yield event
        if answer.said is None:
            raise ModelFailed(BROKE_OFF)
    except GeneratorExit:  # The client left. Half an answer is never stored.
        _keep(services, question, answer.said or Said("", calls_tools=False))
        raise
    except ModelFailed as error:
        if not has_begun:  # It can still be an error answer, which clients retry.
            raise
        if answer.said is None:
            log_failure("stream", error)
            metric("Errors")
            yield answer.fail(error)
            return
    yield from answer.close(_report(call, _keep(services, question, answer.said), question.found))


def _consult(services: Services, call: Call) -> Reply | _Question:
    """Read the conversation and recall for it. For a command, or a message answered before, return the whole reply."""
    conversation, request = call.conversation, call.request
    had_commands = commands_are_on(services, replace(conversation, store=True))  # Earlier turns may have been kept.
    with conversation.deadline.paused():  # Masking a long history must not use up memory's time.
        transcript = Transcript.read(request.messages, commands=had_commands, is_chained=request.is_chained)
        trace = trace_of(transcript.turn)
    if is_background_call(request):
        return _Question(transcript, None, None)
    if not transcript.unanswered:
        return _Question(transcript, gather(services, conversation, "".join(transcript.answered[-1:])), None)

    news = find_new_messages(
        services, conversation, transcript, request, is_retry=call.is_retry, message_id=call.message_id
    )
    conversation = replace(conversation, position=news.position)
    if request.wants_structure:  # A command's answer is plain text, which the client could not parse.
        conversation = replace(conversation, commands=False)
    incoming = replace(Incoming.read(transcript.unanswered[-1], news.id, transcript.had_secret), trace=trace)
    if transcript.awaits_tools:
        incoming = replace(incoming, command=None)
    consulted = consult_memory(services, conversation, incoming)
    if not isinstance(consulted, Recollection):
        return as_reply(consulted)
    return _Question(transcript, consulted, OpenTurn(transcript, news, incoming))


def _with_memory(services: Services, request: ClientRequest, question: _Question) -> list[Json]:
    """The request for the provider, and a shorter one to try if that overflows the model's context."""
    transcript, found, turn = question
    if found is None:
        return [request.for_provider(transcript, Remembered([], [], "", ""))]
    notice = notice_for(services, found, turn.incoming) if turn else ""
    window = request.not_in_chain(found.snapshot.window)
    unsent = transcript.unsent(window, repeats_last=bool(turn and turn.news.is_in_window))
    unsent = with_dropped_traces(unsent, window, transcript)
    requests = []
    # The client fits its own messages to the model's context, and our window must not be what overflows it.
    for window in [unsent, []] if unsent else [unsent]:
        shown = replace(found, message="", snapshot=found.snapshot.model_copy(update={"window": window}))
        *front, opening = shown.prompt(services.bot.prompt_tokens)
        preamble, gap, speaker = opening.content.rpartition("\n\n")
        profile_size = sum(message.role == "system" for message in front)
        remembered = Remembered(front[:profile_size], front[profile_size:], notice + preamble + gap, speaker)
        requests.append(request.for_provider(transcript, remembered))
    return requests


def _model_seconds(call: Call) -> float:
    return max(SHORTEST_MODEL_SECONDS, call.time_limit.left(keep=MEMORY_SECONDS))


def _keep(services: Services, question: _Question, said: Said) -> Kept:
    if question.found is None:
        return Kept(False, [])
    if question.turn is None:
        return Kept(False, question.found.outages.names())
    return keep_answer(services, question.found, question.turn, said)


def _own_answer(call: Call, reply: Reply) -> Json:
    return call.request.own_answer(reply.reply) | {
        "threadkeep": _report(call, Kept(reply.stored, reply.degraded), None)
    }


def _report(call: Call, kept: Kept, found: Recollection | None) -> Json:
    """The answer's field `threadkeep`."""
    report: Json = {"stored": kept.stored, "degraded": kept.degraded}
    if call.shows_recalled:
        report["items"] = [item.model_dump(mode="json") for item in found.selection.items] if found else []
        report["profile"] = [entry.model_dump(mode="json") for entry in found.profile.entries] if found else []
    return report
