"""Streamed answers in both protocols: when their events leave, and what is stored if they end early."""

import threading
from contextlib import closing

import openai
import pytest

from tests.fakes import responses_api
from tests.fakes.model import Stream, chunk
from tests.harness.talk import SCOPE
from tests.usecases.proxy.chatting import completion, events_in, stored, user
from threadkeep.domain.chat_model import ServerEvent
from threadkeep.usecases.proxy.completions import CompletionCall

QUESTION, ANSWER = "I keep ants", "How many?"


class Chat:
    def __init__(self, service):
        self.path, self.body, self.script = "/v1/chat/completions", {"messages": [user(QUESTION)]}, service.model.chat
        self.start, self.rest = [chunk(role="assistant", content="How ")], [chunk(content="many?"), chunk("stop")]

    def stream(self, sdk):
        return sdk.chat.completions.create(model="m", user=SCOPE, stream=True, **self.body)

    def words_in(self, event):
        return event.choices[0].delta.content


class Responses:
    def __init__(self, service):
        self.path, self.body, self.script = "/v1/responses", {"input": QUESTION}, service.model.responses
        whole = responses_api.response({}, responses_api.output_items({"content": ANSWER}))
        events = responses_api.events(whole, lambda _: ["How ", "many?"])
        self.start, self.rest = events[:5], events[5:]

    def stream(self, sdk):
        return sdk.responses.create(model="m", user=SCOPE, stream=True, **self.body)

    def words_in(self, event):
        return getattr(event, "delta", None)


@pytest.fixture(params=[Chat, Responses])
def protocol(service, request):
    return request.param(service)


@pytest.fixture
def sdk(service):
    with openai.OpenAI(base_url=f"{service.stream_url}/v1", api_key=service.key, max_retries=0, timeout=20) as client:
        yield client


@pytest.fixture
def go_on():
    event = threading.Event()
    yield event
    event.set()


def test_the_first_words_arrive_while_the_model_holds_back_the_rest(service, sdk, protocol, go_on):
    protocol.script.then(Stream(*protocol.start, go_on.wait, *protocol.rest))
    words = filter(None, map(protocol.words_in, protocol.stream(sdk)))
    assert next(words) == "How " and not service.sql("select from messages")
    go_on.set()
    assert list(words) == ["many?"] and stored(service) == [QUESTION, ANSWER]


def test_a_client_that_leaves_keeps_its_message_and_may_ask_again(service, sdk, protocol, go_on):
    protocol.script.then(Stream(*protocol.start, go_on.wait, *protocol.rest), ANSWER)
    with closing(service.open_stream(protocol.path, user=SCOPE, **protocol.body)) as chunks:
        assert any(b"How " in piece for piece in chunks)
    assert stored(service) == [QUESTION]
    list(protocol.stream(sdk))
    assert stored(service) == [QUESTION, ANSWER] and str(protocol.script.requests[-1]).count(QUESTION) == 1


def test_a_provider_that_breaks_off_gives_an_error_and_nothing_is_stored(service, sdk, protocol):
    refusal = {"error": {"message": "Overloaded.", "type": "server_error"}}
    protocol.script.then(Stream(*protocol.start), Stream(*protocol.start, refusal), Stream(refusal))
    for reason in ("broke off", "Overloaded"):
        events = protocol.stream(sdk)
        with pytest.raises(openai.APIError, match=reason):
            list(events)
    with pytest.raises(openai.InternalServerError, match="Overloaded"):
        protocol.stream(sdk)
    assert not stored(service)


def test_last_words_that_come_with_the_finish_do_not_wait_for_the_store():
    answer = CompletionCall({"messages": []}).read_stream(None)
    (now,) = answer.take(ServerEvent(None, chunk("stop", content="<think>Hm.</think>Yes") | {"usage": {"n": 1}}))
    (later,) = answer.close({"stored": True})
    assert now.data == chunk(content="<think>Hm.</think>Yes") and answer.said == ("Yes", False)
    assert later.data["choices"][0]["finish_reason"] == "stop" and not later.data["choices"][0]["delta"]
    assert (later.data["usage"], later.data["threadkeep"]) == ({"n": 1}, {"stored": True})


def test_an_answer_that_the_provider_could_not_finish_is_an_error_and_is_not_stored(service):
    second = {"choices": [{"index": 1, "delta": {"content": "Wh"}}]}
    asked = {"user": SCOPE, "messages": [user(QUESTION)]}
    for rest in ([chunk("error")], [chunk("abort", content="ma")], [second, chunk("stop"), {"error": "Overloaded"}]):
        service.model.chat.then(Stream(chunk(content="How "), *rest))
        assert "error" in events_in(service.post("/v1/chat/completions", stream=True, **asked))[-1]
    service.model.chat.then(completion("insufficient_system_resource", content="How "))
    assert service.post("/v1/chat/completions", **asked).status == 502
    assert service.sql("select from messages") == []


def test_an_emoji_that_is_split_between_chunks_is_stored_whole(service):
    service.model.chat.then(Stream(chunk(content="Ants \ud83d"), chunk(content="\udc1c"), chunk("stop")))
    service.post("/v1/chat/completions", stream=True, user=SCOPE, messages=[user(QUESTION)])
    assert stored(service) == [QUESTION, "Ants 🐜"]
