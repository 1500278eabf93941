"""The trace that a caller's tool results leave with their turn: short, masked, and shown only in its thread."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from threadkeep.api.answers import Message
from threadkeep.api.fields import Json
from threadkeep.domain.limits import TRACE_BYTES, TRACE_RESULT_BYTES, TRACE_RESULTS, TRACE_SOURCE_CHARS
from threadkeep.text.cleaning import cut, size, storable
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.proxy.transcript import Transcript, is_final_answer, text_of, user_texts

RESULT_ROLES = ("tool", "function")
_GAP, _SEPARATOR = " … ", " | "
_COMPARED_CHARS = 1000  # The window holds only the start of a long question.


def trace_of(messages: Sequence[Json]) -> str | None:
    """The last tool results among the messages, each after its tool's name. None if there are none with text."""
    names = dict(_called_tools(messages))
    results = [m for m in messages if m["role"] in RESULT_ROLES and text_of(m).strip()][-TRACE_RESULTS:]
    if not results:
        return None
    share = _share(len(results))
    return _SEPARATOR.join(
        _shortened(names.get(str(result.get("tool_call_id"))) or result.get("name"), text_of(result), share)
        for result in results
    )


def continued(earlier: str | None, trace: str) -> str:
    """A loop's trace with a further step's, in the same bounds. A step that is sent again adds nothing."""
    if not earlier:
        return trace
    new = trace.split(_SEPARATOR)
    lines = [*(line for line in earlier.split(_SEPARATOR) if line not in new), *new][-TRACE_RESULTS:]
    return _SEPARATOR.join(_without_middle(line, _share(len(lines))) for line in lines)


def with_dropped_traces(unsent: Sequence[Message], window: Sequence[Message], transcript: Transcript) -> list[Message]:
    """The unsent part of the window, and then the traces of turns that the client resent without their results."""
    shown = {message.id for message in unsent}
    if not any(message.trace and message.id not in shown for message in window):
        return list(unsent)
    resent = {text[:_COMPARED_CHARS] for text in [*transcript.answered, *transcript.unanswered[:-1]]}
    resent_traces = {trace_of(turn) for turn in list(_turns(transcript.history))[-len(window) :]}
    with_results = set(_questions_with_results(transcript.messages))
    dropped, is_resent = [], False
    for message in window:
        if message.role == "user":
            is_resent = message.content[:_COMPARED_CHARS] in resent
            has_results = message.content[:_COMPARED_CHARS] in with_results
        else:
            has_results = message.trace in resent_traces
        if message.trace and is_resent and message.id not in shown and not has_results:
            dropped.append(message.model_copy(update={"role": "assistant", "content": ""}))
    return [*unsent, *dropped]


def _questions_with_results(messages: Sequence[Json]) -> Iterator[str]:
    asked: list[str] = []
    for message in messages:
        if message["role"] == "user":
            asked = user_texts([message])
        elif asked and message["role"] in RESULT_ROLES:
            yield asked[0][:_COMPARED_CHARS]


def _turns(history: Sequence[Json]) -> Iterator[Sequence[Json]]:
    start = 0
    for end, message in enumerate(history, 1):
        if is_final_answer(message):
            yield history[start:end]
            start = end


def _called_tools(messages: Sequence[Json]) -> Iterator[tuple[str, object]]:
    """The id of each call, and its tool's name."""
    for message in messages:
        calls = message.get("tool_calls")
        for call in calls if isinstance(calls, list) else []:
            match call:
                case {"id": str(id), "function": {"name": name}} | {"id": str(id), "custom": {"name": name}}:
                    yield id, name


def _share(results: int) -> int:
    return min(TRACE_RESULT_BYTES, TRACE_BYTES // results - size(_SEPARATOR))


def _shortened(name: object, result: str, max_bytes: int) -> str:
    """A result in one line, with no separator in it."""
    is_whole = len(result) <= TRACE_SOURCE_CHARS
    result = result[:TRACE_SOURCE_CHARS]
    with suppress(ValueError, RecursionError):  # A word that JSON has escaped could not be found by a forget.
        if "\\u" in result:
            result = json.dumps(json.loads(result), ensure_ascii=False)
    masked = mask_secrets(storable(result))  # Before the cut, which could leave a part that looks harmless.
    line = " ".join((f"{storable(str(name))}: {masked}" if name else masked).split())
    line = line.replace(" |", "|")
    return _without_middle(line, max_bytes) if is_whole else cut(line, max_bytes)


def _without_middle(line: str, max_bytes: int) -> str:
    """Of a long line the start and the end stay, where references and totals tend to stand."""
    if size(line) <= max_bytes:
        return line
    encoded, end = line.encode(), max_bytes // 3
    start = max_bytes - end - size(_GAP)
    return encoded[:start].decode(errors="ignore") + _GAP + encoded[-end:].decode(errors="ignore").lstrip("| ")
