"""The service at providers other than OpenAI, set up with a URL, a key and a model name."""

import pytest

from tests.fakes import providers
from tests.fakes.model import DEFAULT_ANSWER, Raw
from tests.harness.talk import SCOPE, bot, fact, flush, note, ok, say, store, texts
from threadkeep.errors import Misconfigured


def use(service, provider):
    server = service.enter_context(provider(service.model._embedder))
    service.configure(OPENAI_BASE_URL=server.url, THREADKEEP_CHAT_MODEL=server.model_name)
    if server.has_embeddings:
        service.configure(THREADKEEP_EMBEDDING_URL=server.url)
    return server


@pytest.mark.parametrize("provider", [providers.Gemini, providers.Mistral, providers.DeepSeek, providers.GemmaOnVllm])
def test_facts_are_learned_and_reach_replies_and_completions(service, provider):
    server = use(service, provider)
    note(service, "Allergic to peanuts", pinned=True)
    store(service, bot("Welcome!"), "I live in Porto.")
    server.extract.then({"facts": [fact("Lives in Porto", "I live in Porto")]})
    flush(service)
    assert "Lives in Porto" in texts(service)

    reply = say(service, "What shall I cook?")
    assert (reply["reply"], reply["degraded"]) == (DEFAULT_ANSWER, [])
    assert "peanuts" in str(server.chat_requests[-1])
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "And tomorrow?"}]
    ok(service.post("/v1/chat/completions", model=server.model_name, user=SCOPE, messages=messages))
    assert "peanuts" in str(server.chat_requests[-1]) and "And tomorrow?" in str(server.chat_requests[-1])


def test_a_refusals_reason_is_logged_without_the_chat_and_not_shown_to_the_caller(service, caplog):
    message = f"Region blocked for {service.model.key}: my sourdough died"
    service.model.chat.always(Raw({"error": {"message": message}}, 403))
    answer = service.post("/v1/reply", scope=SCOPE, message="Help, my sourdough died")
    assert answer.status == 502 and "Region" not in answer.text
    (logged,) = {record.provider_said for record in caplog.records if hasattr(record, "provider_said")}
    assert logged.startswith("Region blocked") and "sourdough" not in logged and service.model.key not in logged


def test_a_deploy_stops_if_the_provider_lacks_the_default_embedding_model(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL=None)
    service.model.embeddings.then(Raw({"error": {"message": "No such model here"}}, 404), 503)
    with pytest.raises(Misconfigured, match=r"text-embedding-3-small\. Set EmbeddingModel .*No such model here"):
        service.migrate()
    service.migrate()
    assert len(service.model.embedding_requests) == 2
