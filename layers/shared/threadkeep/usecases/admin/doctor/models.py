"""Check each model with one tiny call, made the way the service makes it."""

from collections.abc import Iterator

from threadkeep.api.answers import ChatMessage
from threadkeep.api.findings import Verdict
from threadkeep.domain.chat_model import ModelRequest
from threadkeep.domain.time_budgets import DOCTOR_MODEL_SECONDS
from threadkeep.errors import EmbeddingsUnavailable
from threadkeep.runtime import settings, variables
from threadkeep.runtime.settings import LOCAL_EMBEDDING_MODELS
from threadkeep.services import Services

_SCHEMA = {
    "type": "object",
    "properties": {"ready": {"type": "boolean"}},
    "required": ["ready"],
    "additionalProperties": False,
}


def check_chat_model(services: Services) -> Iterator[Verdict]:
    name = settings.ModelSettings.load().chat_model
    if services.model is None:
        yield Verdict(
            "warning", "None is set, so there are no replies and no facts. Set OPENAI_API_KEY or OPENAI_BASE_URL."
        )
        return
    # Shaped like a reply's prompt, whose second system message some servers refuse.
    front = [ChatMessage(role="system", content=text) for text in ("This is a test.", "Be brief.")]
    request = ModelRequest([*front, ChatMessage(role="user", content="Say OK.")])
    services.model.complete(request, DOCTOR_MODEL_SECONDS).reply_text()
    yield Verdict("ok", f"{name} answers.")


def check_extraction_model(services: Services) -> Iterator[Verdict]:
    chosen = settings.ModelSettings.load()
    if services.model is None:
        return
    question = ChatMessage(role="user", content='Answer with the JSON {"ready": true}.')
    request = ModelRequest.for_extraction([question], "check", _SCHEMA)
    if "{" in services.model.complete(request, DOCTOR_MODEL_SECONDS).complete_text():
        yield Verdict("ok", f"{chosen.extract_model} answers in JSON.")
    else:
        fix = "Set THREADKEEP_EXTRACT_MODEL to one with structured output."
        yield Verdict("fault", f"{chosen.extract_model} did not answer in JSON. {fix}")


def check_embeddings(services: Services) -> Iterator[Verdict]:
    chosen = services.embedding
    if chosen is None or services.embedder is None:
        yield Verdict("ok", "Off, so recall goes by words.")
    elif chosen.model in LOCAL_EMBEDDING_MODELS and not variables.EMBEDDING_URL.value():
        yield Verdict("warning", "Not checked: only a running `threadkeep dev` serves the model `local`.")
    elif chosen.base_url == settings.OPENAI_URL and not chosen.key:
        yield Verdict("fault", f"{chosen.model} needs a key. Set OPENAI_API_KEY, or THREADKEEP_EMBEDDING_MODEL=none.")
    else:
        try:
            services.embedder.embed(["A short test."], DOCTOR_MODEL_SECONDS).result()
            yield Verdict("ok", f"{chosen.model} answers.")
        except EmbeddingsUnavailable as error:
            fix = "Check THREADKEEP_EMBEDDING_MODEL, its URL and its key. Until then, recall goes by words."
            yield Verdict("fault", f"{error.message} {fix}")
