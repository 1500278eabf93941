"""Each provider's rules, met by the adapter behind an address that it does not know."""

import json

import pytest
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

from tests.fakes import providers
from tests.fakes.model import DEFAULT_ANSWER, Calls, Raw, Reasoned, Stream
from threadkeep.adapters.models.address import key_headers, url_of
from threadkeep.adapters.models.message_order import in_strict_turns
from threadkeep.adapters.models.providers import embedder_for
from threadkeep.adapters.models.reasons import error_in, reason_for
from threadkeep.api.answers import ChatMessage
from threadkeep.domain.chat_model import ModelRequest, TextDelta, ToolResult, Usage
from threadkeep.errors import ModelFailed
from threadkeep.prompts import extract, pick
from threadkeep.prompts.tools import SEARCH_MEMORY
from threadkeep.runtime import known_providers
from threadkeep.runtime.settings import EmbeddingSettings

PATIENCE = 30
CHAT = "/chat/completions"
WITH_TOOLS = [
    providers.OpenAI,
    providers.Azure,
    providers.Gemini,
    providers.Mistral,
    providers.Anthropic,
    providers.DeepSeek,
    providers.QwenOnVllm,
    providers.Ollama,
]


def said(*texts):
    """Each text starts with the first letter of its role."""
    roles = {"s": "system", "u": "user", "a": "assistant"}
    return [{"role": roles[text[0]], "content": text} for text in texts]


def prompt(*texts):
    return [ChatMessage(**message) for message in said(*texts)]


UNTIDY = ("s: persona", "s: profile", "a: a window's first", "u: unanswered", "u: new")


def whole(model, request):
    return model.complete(request, PATIENCE)


def streamed(model, request):
    *deltas, answer = model.stream(request, PATIENCE)
    assert "".join(delta.text for delta in deltas if isinstance(delta, TextDelta)) == answer.text
    return answer


def tool_round(ask, model, script):
    script.then(Calls(("search_memory", {"query": "coat"})), "A red one.")
    first = ask(model, ModelRequest(prompt(*UNTIDY), tools=[SEARCH_MEMORY]))
    (call,) = first.tool_calls
    following = [*prompt(*UNTIDY), first.as_message(), ToolResult(call.id, "Red")]
    return ask(model, ModelRequest(following, tools=[SEARCH_MEMORY])).text


@pytest.mark.parametrize("provider", [*WITH_TOOLS, providers.GemmaOnVllm])
def test_every_kind_of_call_works_and_is_refused_only_the_first_time(connect, provider):
    server, model = connect(provider)
    server.pick.always({"numbers": [1]})

    def use():
        for ask in (whole, streamed):
            assert ask(model, ModelRequest(prompt(*UNTIDY))).text == DEFAULT_ANSWER
            assert all(text in str(server.chat_requests[-1]["messages"]) for text in UNTIDY)
            if provider in WITH_TOOLS:
                script = server.responses if provider is providers.OpenAI else server.chat
                assert tool_round(ask, model, script) == "A red one."
        for name, schema, answer in (("facts", extract.SCHEMA, []), ("pick", pick.SCHEMA, [1])):
            request = ModelRequest.for_extraction(prompt("s: task", "u: text"), name, schema)
            assert list(json.loads(whole(model, request).text).values()) == [answer]
        assert any(server.extract_requests[-1].get(field) for field in server.length_fields)
        clients = {"model": server.model_name, "messages": said(*UNTIDY), "user": "7", "safety_identifier": "7"}
        assert model.forward(CHAT, [clients | {"temperature": 0}], PATIENCE).body["choices"]
        assert server.chat_requests[-1]["temperature"] == 0
        assert list(model.forward_stream(CHAT, [clients | {"stream_options": {"include_usage": True}}], PATIENCE))

    use()
    server.refusals.clear()
    use()
    assert server.refusals == []


def test_a_known_address_is_not_refused_even_once(connect, monkeypatch):
    monkeypatch.setitem(known_providers._BY_HOST, "127.0.0.1", known_providers.provider_at("https://api.mistral.ai/v1"))
    server, model = connect(providers.Mistral)
    assert (whole(model, ModelRequest(prompt("u: hi"))).text, server.refusals) == (DEFAULT_ANSWER, [])


def test_a_server_that_ignores_the_schema_gets_it_in_the_prompt_from_then_on(connect):
    class Gateway(providers.Anthropic):
        model_name = "a-model"

    _, model = connect(Gateway)
    request = ModelRequest.for_extraction(prompt("u: text"), "facts", extract.SCHEMA)
    assert [whole(model, request).text for _ in range(2)] == [DEFAULT_ANSWER, '{"facts": []}']


def test_a_refusal_that_only_mentions_a_field_teaches_nothing(connect):
    server, model = connect(providers.Ollama)
    server.chat.then(*[Raw({"error": {"message": "'store' is not a valid stop word"}}, 400)] * 2)
    asked = {"model": "a-model", "messages": said("u: hi")}
    with pytest.raises(ModelFailed):
        model.forward(CHAT, [asked], PATIENCE)
    model.forward(CHAT, [asked], PATIENCE)
    assert [request.get("store") for request in server.chat_requests] == [False, None, False]


def test_a_clients_own_choices_are_refused_in_the_providers_words(connect):
    _, model = connect(providers.Mistral)
    with pytest.raises(ModelFailed) as refusal:
        model.forward(CHAT, [{"model": "a-model", "messages": said("u: hi"), "store": True}], PATIENCE)
    assert refusal.value.fields["message"] == "body.store: Extra inputs are not permitted"


def test_the_length_field_that_the_owner_set_is_used(connect, monkeypatch):
    monkeypatch.setenv("THREADKEEP_MAX_TOKENS_FIELD", "max_completion_tokens")
    server, model = connect(providers.Ollama)
    whole(model, ModelRequest(prompt("u: hi"), max_tokens=9))
    assert server.chat_requests[0].keys() == {"model", "messages", "store", "max_completion_tokens"}


def test_strict_turns_keep_pictures_and_tool_rounds():
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    calling = {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}, {"id": "2"}]}
    results = [{"role": "tool", "tool_call_id": id, "content": id} for id in "12"]
    given = [*said("s1", "u1"), {"role": "user", "content": [picture]}, *said("a1"), calling, *results, *said("s2")]
    assert in_strict_turns(given, system_role=True) == [
        *said("s1\n\ns2"),
        {"role": "user", "content": [{"type": "text", "text": "u1"}, picture]},
        calling | {"content": "a1"},
        *results,
    ]


@pytest.mark.parametrize("ask", [whole, streamed])
def test_openais_newer_models_reason_across_tool_rounds(connect, ask):
    server, model = connect(providers.OpenAI)
    server.responses.then(Reasoned(Calls(("search_memory", {"query": "coat"}), text="I'll look.")), "A red one.")
    first = ask(model, ModelRequest(prompt("u: which?"), tools=[SEARCH_MEMORY]))
    assert (first.text, first.finish_reason, first.usage) == ("I'll look.", "tool_calls", Usage(1, 1))
    rounds = [first.as_message(), ToolResult(first.tool_calls[0].id, "Red")]
    assert ask(model, ModelRequest([*prompt("u: which?"), *rounds], tools=[SEARCH_MEMORY])).text == "A red one."

    sent = server.responses.requests[-1]
    shape = TypeAdapter(ResponseCreateParamsNonStreaming)
    checked = shape.validate_python(sent | {"stream": False})
    assert len([*checked["input"], *checked["tools"]]) == 6  # Its lists are checked as they are read.
    assert (sent["store"], sent["reasoning"], server.chat_requests) == (False, {"effort": "low"}, [])
    _, reasoning, _, call, result = sent["input"]
    assert (reasoning["encrypted_content"], result["call_id"]) == ("sealed", call["call_id"])


def test_a_response_that_fails_or_stops_gives_no_answer(connect):
    server, model = connect(providers.OpenAI)
    failed = {"type": "response.failed", "response": {"status": "failed", "error": {"message": "Overloaded"}}}
    for ending in ([], [failed], [{"type": "error", "message": "Overloaded"}]):
        server.responses.then(Stream({"type": "response.output_text.delta", "delta": "A"}, *ending))
        with pytest.raises(ModelFailed):
            streamed(model, ModelRequest(prompt("u: which?"), tools=[SEARCH_MEMORY]))


def test_a_key_that_is_restricted_to_chat_completions_keeps_its_tools(connect):
    server, model = connect(providers.OpenAI)
    server.responses.always(Raw({"error": {"message": "Missing scopes: api.responses.write."}}, 401))
    assert tool_round(whole, model, server.chat) == "A red one."
    assert len(server.responses.requests) == 1


@pytest.mark.parametrize("tools", [[], [SEARCH_MEMORY]])
def test_each_turn_can_read_what_the_last_wrote_to_openais_cache(connect, tools):
    server, model = connect(providers.OpenAI)

    def cached_prefixes(window):
        whole(model, ModelRequest(prompt("s: persona", "s: profile", *window, "u: recalled, and new"), tools=tools))
        messages = server.responses.requests[-1]["input"] if tools else server.chat_requests[-1]["messages"]
        marked = [n for n, message in enumerate(messages) if "prompt_cache_breakpoint" in str(message)]
        assert len(marked) <= 4 and all(messages[n]["role"] != "assistant" for n in marked)
        return {("s: persona", "s: profile", *window, "new")[: n + 1] for n in marked}

    window = [f"{role}: {n}" for n in range(8) for role in "ua"]
    written = cached_prefixes(window[:-2])
    assert max(written & cached_prefixes(window), key=len)[-1] == "u: 6"
    assert max(written & cached_prefixes(window[2:]), key=len)[-1] == "s: profile"


def test_embeddings_without_an_index_keep_their_order(connect):
    server, _ = connect(providers.Ollama)
    first, second = {"embedding": [1.0, 0.0]}, {"embedding": [0.0, 1.0]}
    for rows in ([first, second | {"index": 1}], [second | {"index": 1}, first], [first, second]):
        server.embeddings.then(Raw({"data": rows}))
        assert embedder_for(EmbeddingSettings.load()).embed(["a", "b"], PATIENCE).result() == ["[1.0,0.0]", "[0.0,1.0]"]


def test_the_default_embedding_model_is_the_providers_own(monkeypatch):
    defaults = {
        "https://api.openai.com/v1": "text-embedding-3-small@512",
        "https://generativelanguage.googleapis.com/v1beta/openai/": "gemini-embedding-001@native",
        "https://api.mistral.ai/v1": "mistral-embed@native",
        "https://api.anthropic.com/v1/": None,
        "https://api.deepseek.com": None,
    }
    monkeypatch.setenv("THREADKEEP_EMBEDDING_MODEL", "text-embedding-3-small")  # As the template passes it.
    for url, label in defaults.items():
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        assert getattr(EmbeddingSettings.load(), "label", None) == label
    monkeypatch.setenv("THREADKEEP_EMBEDDING_URL", "https://api.openai.com/v1")
    assert EmbeddingSettings.load().model == "text-embedding-3-small"


def test_azures_older_addresses_keep_their_query_and_get_their_key_header():
    base = "https://azure.example/openai/deployments/ours"
    assert url_of(f"{base}/?api-version=1", CHAT) == f"{base}/chat/completions?api-version=1"
    assert key_headers(base, "k")["api-key"] == "k"
    assert key_headers("https://azure.example/openai/v1", "k") == {"Authorization": "Bearer k"}


@pytest.mark.parametrize(
    ("body", "for_logs"),
    [
        ({"error": {"message": "Unsupported value: 'seed' is too large."}}, "Unsupported value: 'seed' is too large."),
        ([{"error": {"message": "Region blocked"}}], "Region blocked"),
        ({"error": "model 'llama9' not found"}, "model 'llama9' not found"),
        ({"detail": [{"loc": ["body", "seed"], "msg": "Forbidden", "input": "Åsa"}]}, "body.seed: Forbidden"),
        ({"message": "Flagged: Åsa has DIABETES, call 0701"}, "Flagged: … has …"),
        ({"message": "Flagged: \\u00c5sa has diab"}, "Flagged: … has …"),
        ({"message": 'Cannot parse \'her blood sugar\' in {"note": "insulin"}'}, "Cannot parse … in …"),
        ({"message": "Wrong key hidden-provider-key at https://u:p@host/v1"}, "Wrong key [key] at [address]"),
    ],
)
def test_a_reason_is_logged_without_chat_text_or_the_key(body, for_logs):
    sent = said("u: Åsa has diabetes, call 0701")
    assert reason_for(error_in(json.dumps(body).encode()), "hidden-provider-key", sent).for_logs == for_logs
