import json
import threading

import pytest
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from tests.fakes.model import HEADERS, Calls, Raw, Reasoned, ScriptedModel, Stream, chunk
from threadkeep.adapters.models.providers import chat_model_for
from threadkeep.api.answers import ChatMessage
from threadkeep.domain.chat_model import ModelRequest, TextDelta, Tool, ToolCall, ToolCallDelta, ToolResult, Usage
from threadkeep.errors import AnswerCutOff, BadModelAnswer, ContextOverflow, ModelFailed, PathMissing
from threadkeep.runtime.settings import ModelSettings

PATIENCE = 30
QUESTION = ChatMessage(role="user", content="Do I need a coat?")
ASKED = ModelRequest([QUESTION])
WEATHER = Tool("weather", "Today's weather", {"type": "object", "properties": {"city": {"type": "string"}}})


@pytest.fixture
def server():
    with ScriptedModel(embedder=None) as server:
        yield server


@pytest.fixture
def model(server, monkeypatch):
    monkeypatch.delenv("THREADKEEP_SECRETS_PATH", raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", server.key)
    monkeypatch.setenv("THREADKEEP_EXTRACT_MODEL", "reader")
    return chat_model_for(ModelSettings.load())


@pytest.fixture(params=["whole", "streamed"])
def ask(request, model):
    def streamed(asked):
        *deltas, answer = model.stream(asked, PATIENCE)
        assert "".join(delta.text for delta in deltas if isinstance(delta, TextDelta)) == answer.text
        for call in answer.tool_calls:
            pieces = [delta for delta in deltas if isinstance(delta, ToolCallDelta) and delta.id == call.id]
            assert {piece.name for piece in pieces} == {call.name}
            assert ("".join(piece.arguments for piece in pieces) or "{}") == call.arguments
        return answer

    return streamed if request.param == "streamed" else lambda asked: model.complete(asked, PATIENCE)


def test_tools_are_called_and_their_results_go_back(server, ask):
    server.chat.then(Calls(("weather", {"city": "Tromsø"}), ("weather", ""), text="I'll look."), "Yes, a warm one.")
    first = ask(ModelRequest([QUESTION], tools=[WEATHER], tool_choice="required"))
    assert (first.text, first.finish_reason) == ("I'll look.", "tool_calls")
    assert [json.loads(call.arguments) for call in first.tool_calls] == [{"city": "Tromsø"}, {}]

    results = [ToolResult(call.id, "Snow") for call in first.tool_calls]
    second = ask(ModelRequest([QUESTION, first.as_message(), *results], tools=[WEATHER]))
    assert (second.reply_text(), second.finish_reason, second.usage) == ("Yes, a warm one.", "stop", Usage(1, 1))

    opening, following = server.chat_requests
    function = {"name": "weather", "description": "Today's weather", "parameters": WEATHER.parameters}
    assert (opening["tools"], opening["tool_choice"]) == ([{"type": "function", "function": function}], "required")
    _, called, *answered = following["messages"]
    assert called["tool_calls"][1]["function"] == {"name": "weather", "arguments": "{}"}
    assert answered == [{"role": "tool", "tool_call_id": c["id"], "content": "Snow"} for c in called["tool_calls"]]


def test_a_schema_goes_to_the_extraction_model(server, ask):
    server.extract.then({"coat": True})
    answer = ask(ModelRequest.for_extraction([QUESTION], "advice", {"type": "object"}))
    (sent,) = server.extract_requests
    assert json.loads(answer.complete_text()) == {"coat": True}
    assert (sent["model"], sent["response_format"]["json_schema"]["name"]) == ("reader", "advice")
    assert "tools" not in sent


def test_thinking_is_left_out_and_nothing_else(server, ask):
    kept = ["<thin", "<b>Yes</b>", "  Yes", "Write <think>a</think> there.", "<think>never closed"]
    for said, text in {"\n <think>It is cold.</think>\n\n  Yes.": "Yes.", **{text: text for text in kept}}.items():
        server.chat.then(said)
        assert ask(ASKED).text == text


def test_a_refused_request_is_reported_in_our_words(server, ask):
    server.chat.then(Raw({"error": {"message": "Over the context length: coat"}}, 400), 401)
    with pytest.raises(ContextOverflow) as overflow:
        ask(ASKED)
    assert "coat" not in overflow.value.message
    with pytest.raises(ModelFailed, match="Check OPENAI_API_KEY"):
        ask(ASKED)


def test_a_piece_arrives_before_the_next_is_written(server, model):
    was_read, waits = threading.Event(), []
    server.chat.then(Stream(chunk(content="Ye"), lambda: waits.append(was_read.wait(PATIENCE)), chunk("length")))
    events = model.stream(ASKED, 2 * PATIENCE)
    assert next(events) == TextDelta("Ye")
    was_read.set()
    (answer,) = events
    assert (waits, answer.usage) == ([True], None)
    with pytest.raises(AnswerCutOff):
        answer.complete_text()


def test_streamed_calls_are_told_apart_by_index_or_by_id(server, model):
    def piece(arguments, name=None, **fields):
        return chunk(tool_calls=[fields | {"function": {"name": name, "arguments": arguments}}])

    interleaved = [piece("{", "a", id="1", index=0), piece("{", "b", id="2", index=1)]
    interleaved += [piece("}", index=0), piece("}", index=1)]
    without_index = [piece("{", "a", id="1"), piece("}"), piece({}, "b", id="2")]
    for pieces in (interleaved, without_index):
        server.chat.then(Stream(*pieces, chunk("stop")))
        *_, answer = model.stream(ASKED, PATIENCE)
        assert answer.tool_calls == (ToolCall("1", "a", "{}"), ToolCall("2", "b", "{}"))
        assert answer.finish_reason == "tool_calls"


def test_whole_calls_without_ids_stay_apart(server, model):
    calls = [chunk(tool_calls=[{"id": "", "function": {"name": name, "arguments": "{}"}}]) for name in "ab"]
    server.chat.then(Stream(*calls, chunk("stop")))
    *_, answer = model.stream(ASKED, PATIENCE)
    assert answer.tool_calls == (ToolCall("call_0", "a", "{}"), ToolCall("call_1", "b", "{}"))


@pytest.mark.real_clock
@pytest.mark.parametrize("stalls", [False, True])
def test_the_provider_sees_us_hang_up(server, model, stalls):
    connections, released, accept = [], threading.Event(), server._server.get_request

    def note_connection():
        connections.append(accept())
        return connections[-1]

    server._server.get_request = note_connection
    server.chat.then(Stream(chunk(content="Ye"), lambda: released.wait(PATIENCE)))
    stream = model.forward_stream("/chat/completions", [{"model": "any", "messages": []}], PATIENCE)
    events = iter(stream)
    assert next(events).data == chunk(content="Ye")
    if stalls:
        deadline = stream._stream._deadline
        deadline.extend(0.05 - deadline.left())
        with pytest.raises(BadModelAnswer, match="in time"):
            next(events)
    stream.close()
    ((connection, _),) = connections
    connection.settimeout(PATIENCE)
    assert connection.recv(1) == b""
    released.set()


def test_a_stream_that_breaks_off_gives_no_answer(server, model):
    for ending in ([], [{"error": {"message": "Failed at: coat"}}], [["no chunk"]]):
        server.chat.then(Stream(chunk(content="Ye"), *ending))
        events = model.stream(ASKED, PATIENCE)
        assert next(events) == TextDelta("Ye")
        with pytest.raises(ModelFailed) as failure:
            next(events)
        assert "coat" not in failure.value.message


def test_a_stream_that_stalls_is_given_up(server, model):
    released = threading.Event()
    server.chat.then(Stream(chunk(content="Ye"), lambda: released.wait(PATIENCE), chunk("stop")))
    with pytest.raises(BadModelAnswer, match="in time"):
        list(model.stream(ASKED, 0.3))
    released.set()


def test_a_clients_request_is_forwarded_whole_and_streamed(server, model):
    server.responses.always(Reasoned(Calls(("weather", {"city": "Oslo"}), text="I'll look.")))
    asked = {"model": "any", "input": "Do I need a coat?"}
    whole = model.forward("/responses", [asked], PATIENCE)
    assert (Response.model_validate(whole.body).output_text, whole.headers) == ("I'll look.", HEADERS)

    following = asked | {"previous_response_id": whole.body["id"]}
    events = model.forward_stream("/responses", [following], PATIENCE)
    read = TypeAdapter(ResponseStreamEvent).validate_python
    names = [event.name for event in events if read(event.data).type == event.name]
    assert (names[0], names[-1], events.headers) == ("response.created", "response.completed", HEADERS)
    assert server.responses.requests == [asked, following | {"stream": True}]


def test_a_missing_api_is_told_from_a_missing_model(server, model):
    no_model = Raw({"error": {"message": "The model `x` does not exist."}}, 404)
    for answer in (Raw("404 page not found", 404), Raw({"detail": "Not Found"}, 404), Raw("", 405), no_model):
        server.responses.then(answer)
        with pytest.raises(ModelFailed) as failure:
            model.forward_stream("/responses", [{"model": "x", "input": "Hi"}], PATIENCE)
        assert isinstance(failure.value, PathMissing) == (answer is not no_model)
