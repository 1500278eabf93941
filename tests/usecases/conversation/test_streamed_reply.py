"""`stream: true` in /v1/reply."""

from contextlib import closing

import pytest

from tests.fakes.model import DEFAULT_ANSWER, Calls, Stream, chunk
from tests.harness.dev import eventually
from tests.harness.streams import HeldAnswer, events, say_streamed
from tests.harness.talk import SCOPE, history, note, prompt_text, say, texts
from threadkeep import Client
from threadkeep.errors import Conflict, ModelFailed


def said(service, scope=SCOPE):
    return [message["content"] for message in history(service, scope)]


@pytest.fixture
def client(service):
    with Client(service.stream_url, service.key) as client:
        yield client


def test_the_first_words_arrive_while_the_model_writes_and_the_turn_is_stored_after_the_last(service, client):
    held = HeldAnswer("Lentil ", "soup.")
    service.model.chat.then(held.stream)

    stream = client.reply(SCOPE, "What should I cook?", stream=True)
    assert next(iter(stream)) == "Lentil "
    assert service.sql("select from messages") == []
    held.go_on()

    assert list(stream) == ["soup."]
    assert (stream.result().reply, stream.result().stored) == ("Lentil soup.", True)
    assert said(service) == ["What should I cook?", "Lentil soup."]


def test_a_stream_ends_with_what_a_whole_reply_gives_and_only_it_asks_the_model_for_a_stream(service):
    note(service, "The gate code is on the fridge")
    service.drain()

    whole = say(service, "Where is the gate code?", store=False)
    assert whole["items"] and say_streamed(service, "Where is the gate code?", store=False) == whole
    assert [bool(request.get("stream")) for request in service.model.chat_requests] == [False, True]


def test_commands_and_repeated_ids_are_streamed_without_the_model(service, client):
    say_streamed(service, "remember that the van is red")
    assert texts(service) == ["the van is red"]
    first, again = (say_streamed(service, "Hello", id="1")["reply"] for _ in range(2))
    assert first == again == DEFAULT_ANSWER and len(service.model.chat_requests) == 1
    with pytest.raises(Conflict):
        client.reply(SCOPE, "Another text", id="1", stream=True)


def test_what_the_model_writes_beside_its_tools_is_part_of_the_reply(service):
    looking = Calls(("search_memory", {"query": "van"}), text="Let me look.")
    service.model.chat.then(looking, Calls(("remember", {"text": "my van is red"})), "Nothing yet.")

    reply = say_streamed(service, "Do you know my van? Please keep in mind my van is red")["reply"]

    assert reply.startswith("Let me look.\n\nNothing yet.\n\nNoted")
    assert said(service)[-1] == reply and texts(service) == ["my van is red"]


def test_a_menu_follows_the_models_words_and_is_the_reply(service):
    note(service, "The gate is blue")
    service.model.chat.then(Calls(("forget", {"query": "the gate"}), text="One moment."))

    *deltas, (_, done) = events(service.post("/v1/reply", scope=SCOPE, message="Olvida the gate", stream=True))

    assert "The gate is blue" in done["reply"]
    assert "".join(data["delta"] for _, data in deltas) == f"One moment.\n\n{done['reply']}"


def test_a_secret_that_the_model_repeats_in_pieces_is_masked_in_what_is_stored(service):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    service.model.chat.then(f"Use {secret} there.")
    say_streamed(service, "Which token?")
    assert secret not in said(service)[-1] and said(service)[-1].startswith("Use ")


@pytest.mark.parametrize("before", [[], [Calls(("remember", {"text": "I keep bees"}))]], ids=["plain", "after a note"])
def test_an_answer_that_breaks_off_ends_in_an_error_and_stores_nothing(service, client, before):
    service.model.chat.then(*before, Stream(chunk(content="Half an ans")))
    pieces = []

    with pytest.raises(ModelFailed) as raised:
        pieces.extend(client.reply(SCOPE, "Keep in mind: I keep bees", id="1", stream=True))

    assert (pieces, raised.value.status) == (["Half an ans"], 502)
    assert said(service) == texts(service) == []
    assert say_streamed(service, "Keep in mind: I keep bees", id="1")["reply"] == DEFAULT_ANSWER


@pytest.mark.parametrize("store", [True, False])
def test_a_caller_who_leaves_keeps_their_message_and_gets_a_whole_answer_for_its_id(service, store):
    with closing(service.open_stream("/v1/reply", scope=SCOPE, message="I keep bees", id="1", store=store)) as body:
        assert b"delta" in next(iter(body))
    assert said(service) == ["I keep bees"] * store

    assert say(service, "I keep bees", id="1")["reply"] == DEFAULT_ANSWER
    assert said(service) == ["I keep bees", DEFAULT_ANSWER]
    assert prompt_text(service).count("I keep bees") == 1


def test_dev_streams_and_notices_a_caller_who_leaves(dev):
    held, endless = HeldAnswer("One ", "two."), HeldAnswer("On ", *["and on "] * 2000)
    dev.model.chat.then(held.stream, endless.stream)
    with Client(dev.url, dev.key) as client:
        stream = client.reply("streaming", "Count", stream=True)
        assert next(iter(stream)) == "One "
        held.go_on()
        assert stream.result().reply == "One two."

        client.reply("streaming", "Go on", stream=True).close()
        endless.go_on()
        eventually(lambda: len(said(dev, "streaming")) > 2)
        assert said(dev, "streaming") == ["Count", "One two.", "Go on"]
        assert client.reply("streaming", "Still there?").reply == DEFAULT_ANSWER


def test_an_emoji_that_is_split_between_chunks_arrives_whole(service):
    service.model.chat.then(Stream(chunk(content="Ants \ud83d"), chunk(content="\udc1c \udc1c"), chunk("stop")))
    assert say_streamed(service, "Hello")["reply"] == "Ants 🐜 \ufffd"


def test_an_answer_that_opens_with_a_blank_line_is_not_sent_twice_before_a_notes_report(service):
    service.model.chat.then(Calls(("remember", {"text": "my van is red"})), "\n\nA fine colour.")
    assert say_streamed(service, "So you know, my van is red")["reply"].count("A fine colour.") == 1


def test_neither_an_aborted_answer_nor_thinking_that_was_cut_off_is_a_reply(service):
    for steps in ([chunk(content="Take two"), chunk("abort")], [chunk(content="<think>They are"), chunk("length")]):
        service.model.chat.then(Stream(*steps))
        answer = service.post("/v1/reply", scope=SCOPE, message="Hello", stream=True)
        assert '"error"' in answer.text and "They are" not in answer.text
    assert service.sql("select from messages") == []
