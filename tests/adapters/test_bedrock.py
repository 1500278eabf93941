"""Amazon Bedrock as the only provider. tests/stack/test_artifact.py runs it from the built layer."""

import json
import re
import threading

import openai
import pytest

from tests.fakes.bedrock import ANSWER, Bedrock, Refusal, use
from tests.harness.deployment import ALL_PLATFORMS, Deployment
from tests.harness.talk import fact, flush, note, ok, recall, say, store, texts
from threadkeep import Client
from threadkeep.adapters.models.providers import chat_model_for, embedder_for
from threadkeep.api.answers import ChatMessage
from threadkeep.api.openai import ProviderError
from threadkeep.domain.chat_model import ModelRequest, TextDelta
from threadkeep.errors import BadModelAnswer, ContextOverflow, EmbeddingRefused, ModelFailed
from threadkeep.runtime.settings import EmbeddingSettings, ModelSettings
from threadkeep_local.aws import LocalAws
from threadkeep_local.template import load_application

NOVA, TITAN = "global.amazon.nova-2-lite-v1:0", "amazon.titan-embed-text-v2:0"
HELLO = ModelRequest([ChatMessage(role="user", content="Hello")])
THOUGHT = {"reasoningContent": {"reasoningText": {"text": "I should look.", "signature": "c2ln"}}}
WEATHER = {"type": "function", "function": {"name": "weather"}}


@pytest.fixture
def hosted(service, servers, remembering_embedder):
    """The service, with nothing set for its models but the one word."""
    with Bedrock(remembering_embedder, servers.environment()) as server:
        unset = ("OPENAI_API_KEY", "THREADKEEP_EMBEDDING_MODEL", "THREADKEEP_EMBEDDING_URL", "THREADKEEP_EMBEDDING_KEY")
        service.configure(
            **dict.fromkeys(unset), OPENAI_BASE_URL="bedrock", AWS_ENDPOINT_URL_BEDROCK_RUNTIME=server.url
        )
        service.migrate()
        yield server


@pytest.fixture
def bedrock(monkeypatch, refusing_url):
    """Bedrock for the adapters alone."""
    credentials = LocalAws().environment(refusing_url)
    with Bedrock(None, credentials) as server:
        for name, value in (credentials | {"AWS_ENDPOINT_URL": server.url, "OPENAI_BASE_URL": "bedrock"}).items():
            monkeypatch.setenv(name, value)
        yield server


def chat_model():
    return chat_model_for(ModelSettings.load())


def forward(**body):
    asked = {"model": NOVA, "messages": [{"role": "user", "content": "Hello"}]} | body
    return chat_model().forward("/chat/completions", [asked], 5).body


def test_a_fact_is_extracted_embedded_and_recalled_by_meaning(service, hosted):
    store(service, "We adopted a beagle")
    facts = json.dumps({"facts": [fact("Has a beagle.", "adopted a beagle")]})
    hosted.then(Refusal("This model doesn't support the outputConfig field."), [{"text": f"```json\n{facts}\n```"}])
    flush(service)
    with_schema, in_words = hosted.chats
    assert "facts" in with_schema["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"]
    assert "outputConfig" not in in_words and "JSON schema" in in_words["system"][0]["text"]
    assert texts(service) == ["Has a beagle."]
    found = recall(service, "pet dog")
    assert found["degraded"] == [] and "Has a beagle." in found["context"]
    assert hosted.calls == {("converse", NOVA), ("invoke", TITAN)}
    hosted.then(*[[{"text": '{"ready": true}'}]] * 2)
    findings = ok(service.post("/v1/doctor"))["findings"]
    assert {f["level"] for f in findings if NOVA in f["message"] or TITAN in f["message"]} == {"ok"}
    used = {row["purpose"]: row for row in service.get("/v1/status").json["usage"]}
    assert used["embedding"]["input_tokens"] == 4 * used["embedding"]["calls"] > 0
    extraction = used["extraction"]  # With the doctor's call.
    assert (extraction["calls"], extraction["input_tokens"], extraction["cached_tokens"]) == (2, 24, 10)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_reply_uses_a_tool_and_hands_the_signed_reasoning_back(service, hosted, streamed):
    note(service, "The hives face south.")
    calls = [use("search_memory", query="hives"), use("search_memory", "tooluse_2", query="bees")]
    hosted.then([THOUGHT, *calls], [{"text": "They face "}, {"text": "south."}])
    with Client(service.stream_url, service.key) as client:
        if streamed:
            with client.reply("user:42", "Which way?", stream=True) as stream:
                assert list(stream) == ["They face ", "south."]
        else:
            assert say(service, "Which way?")["reply"] == "They face south."
    *_, called, results = hosted.chats[-1]["messages"]
    assert called["content"] == [THOUGHT, *calls]
    assert "face south" in results["content"][0]["toolResult"]["content"][0]["text"]


def test_openais_client_streams_its_own_tool_loop_with_memory(service, hosted):
    note(service, "Lives in Porto.", pinned=True)
    hosted.then([use("weather")])
    messages = [{"role": "user", "content": "Is it raining?"}]
    with openai.OpenAI(base_url=f"{service.stream_url}/v1", api_key=service.key, max_retries=0) as sdk:
        asked = {"model": sdk.models.list().data[0].id, "user": "user:42", "tools": [WEATHER]}
        with sdk.chat.completions.stream(**asked, messages=messages, stream_options={"include_usage": True}) as stream:
            first = stream.get_final_completion()
        (call,) = first.choices[0].message.tool_calls
        assert (call.function.name, call.function.arguments, first.usage.prompt_tokens) == ("weather", "{}", 12)
        messages += [first.choices[0].message.to_dict(), {"role": "tool", "tool_call_id": call.id, "content": ""}]
        assert sdk.chat.completions.create(**asked, messages=messages).choices[0].message.content == ANSWER
        with pytest.raises(openai.APIStatusError, match="does not offer the Responses API"):
            sdk.responses.create(model=NOVA, user="user:42", input="Hello")
    assert "Porto" in json.dumps(hosted.chats[0])


def test_any_order_of_messages_is_fitted_to_converses_rules(bedrock):
    call = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": "{broken"}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,cGl4ZWxz"}}
    messages = [
        {"role": "assistant", "content": "Welcome"},
        {"role": "user", "content": " "},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": "Rain"},
        {"role": "developer", "content": "Be brief"},
        {"role": "user", "content": [{"type": "text", "text": "And here?"}, image]},
    ]
    for choice in ("none", "required", WEATHER):
        forward(messages=messages, tools=[WEATHER], tool_choice=choice, stop="END", temperature=0, max_tokens=9)
        sent = bedrock.chats[-1]
        assert all(text in json.dumps(sent) for text in ("Welcome", "Rain", "Be brief", "And here?", "cGl4ZWxz"))
        assert sent["inferenceConfig"] == {"maxTokens": 9, "temperature": 0, "stopSequences": ["END"]}
    choices = [chat.get("toolConfig", {}).get("toolChoice") for chat in bedrock.chats]
    assert choices == [None, {"any": {}}, {"tool": {"name": "weather"}}]


def test_what_converse_cannot_express_is_refused_by_name(bedrock):
    linked = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "https://images.example/a"}}]}]
    for body, named in [
        ({"n": 2}, "`n`"),
        ({"logprobs": True}, "`logprobs`"),
        ({"messages": linked}, "data: URLs"),
        ({"temperature": "warm"}, "inferenceConfig.temperature"),
        ({"tools": [{"type": "function"}]}, "lacks a field"),
    ]:
        with pytest.raises(ProviderError) as refused:
            forward(**body)
        assert refused.value.status == 400 and named in refused.value.fields["message"]
    assert bedrock.chats == []


def test_refusals_become_our_errors_and_never_name_the_account(bedrock):
    denied = Refusal("User: arn:aws:sts::123456789012:assumed-role/r is not authorized", "AccessDeniedException", 403)
    model = chat_model()
    for refusal, error, words in [
        (Refusal("Input is too long for requested model."), ContextOverflow, "too long"),
        (Refusal("Too many input tokens."), ContextOverflow, "too long"),
        (Refusal("Too many requests", "ThrottlingException", 429), ModelFailed, "rate limited"),
        (Refusal("The provided model identifier is invalid."), ModelFailed, "the model's name"),
        (denied, ModelFailed, "the model's name"),
    ]:
        bedrock.then(refusal)
        with pytest.raises(error, match=words):
            model.complete(HELLO, 5)
    bedrock.then(denied)
    with pytest.raises(ProviderError) as refused:
        forward(model="another")
    assert re.fullmatch(r"\D*only its ChatModel\D*not authorized", refused.value.fields["message"])


def test_other_credentials_are_refused(bedrock, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
    with pytest.raises(ModelFailed) as failure:
        chat_model().complete(HELLO, 5)
    assert "signature does not match" in failure.value.with_providers_words()
    with pytest.raises(EmbeddingRefused):
        embedder_for(EmbeddingSettings.load()).embed_unless_refused(["One", "Two"], 5)


@pytest.mark.real_clock
def test_a_stream_that_fails_or_stalls_ends_in_an_error(bedrock):
    released, model = threading.Event(), chat_model()
    for step, seconds, error in [
        (Refusal("Overloaded", "modelStreamErrorException"), 30, ModelFailed),
        (released.wait, 1, BadModelAnswer),
    ]:
        bedrock.then([{"text": "So far"}, step])
        events = model.stream(HELLO, seconds)
        assert next(events) == TextDelta("So far")
        with pytest.raises(error):
            next(events)
    released.set()


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"ModelUrl": "bedrock"},
        {"ModelUrl": "bedrock", "ChatModel": "eu.big", "ExtractModel": "small", "EmbeddingModel": "titan"},
        {"ModelUrl": "bedrock", "ChatModel": "", "EmbeddingModel": "none"},
        {"ModelUrl": "bedrock", "EmbeddingUrl": "https://embeddings.example/v1"},
        {"EmbeddingUrl": "bedrock"},
    ],
)
def test_a_function_may_call_the_models_that_its_settings_name_and_no_others(parameters, monkeypatch):
    deployment = Deployment(**ALL_PLATFORMS, **parameters)
    for name, function in load_application().functions.items():
        for variable, value in deployment.environment(function).items():
            monkeypatch.setenv(variable, str(value))
        chat, embedding, needed = ModelSettings.load(), EmbeddingSettings.load(), set()
        if chat.base_url == "bedrock" and name not in ("chat_webhook", "recall", "sweeper", "migrate"):
            needed |= {chat.chat_model, chat.extract_model}
        if embedding and embedding.base_url == "bedrock" and name != "chat_webhook":
            needed.add(embedding.model)
        assert deployment.callable_models(function) == needed, name
