"""Check each model with one tiny call, made the way the service makes it."""

from collections.abc import Iterator

from threadkeep.api.answers import ChatMessage
from threadkeep.api.findings import Verdict
from threadkeep.domain.chat_model import ModelRequest
from threadkeep.domain.time_budgets import DOCTOR_MODEL_SECONDS
from threadkeep.errors import EmbeddingRefused, EmbeddingsUnavailable, Misconfigured, ToolsRefused
from threadkeep.prompts.tools import SEARCH_MEMORY
from threadkeep.runtime import settings, variables
from threadkeep.runtime.settings import LOCAL_EMBEDDING_MODELS
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services

_NO_SUCH_MODEL = (400, 404, 405, 422, 501)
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
    # Shaped like a reply's request, with a second system message and a tool.
    front = [ChatMessage(role="system", content=text) for text in ("This is a test.", "Be brief.")]
    request = ModelRequest([*front, ChatMessage(role="user", content="Say OK.")])
    try:
        answer = services.model.complete(request._replace(tools=[SEARCH_MEMORY]), DOCTOR_MODEL_SECONDS)
        if not answer.tool_calls:
            answer.reply_text()
        yield Verdict("ok", f"{name} answers.")
    except ToolsRefused as error:
        services.model.complete(request, DOCTOR_MODEL_SECONDS).reply_text()
        yield Verdict("warning", f"{name} answers, but without memory tools. {error.with_providers_words()}")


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
        yield _embeddings_off()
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
            yield Verdict("fault", f"{error.with_providers_words()} {fix}")


def _embeddings_off() -> Verdict:
    if variables.EMBEDDING_MODEL.value() == "none":
        return Verdict("ok", "Off, so recall goes by words.")
    fix = "To recall by meaning too, set THREADKEEP_EMBEDDING_URL and THREADKEEP_EMBEDDING_KEY for another provider."
    return Verdict("warning", f"The provider has no embeddings, so recall goes by words. {fix}")


def require_default_embedding_model(services: Services) -> None:
    """Stop a deploy if nobody chose the embedding model, and the provider says that it has none by our name."""
    chosen = services.embedding
    is_default = variables.EMBEDDING_MODEL.value() == variables.EMBEDDING_MODEL.default
    if not is_default or chosen is None or services.embedder is None or chosen.base_url == settings.OPENAI_URL:
        return
    try:
        services.embedder.embed(["A short test."], DOCTOR_MODEL_SECONDS).result()
    except EmbeddingsUnavailable as error:
        if isinstance(error, EmbeddingRefused) and error.answered in _NO_SUCH_MODEL:
            raise Misconfigured(
                f"The provider refuses the default embedding model, {chosen.model}. Set EmbeddingModel "
                f"(THREADKEEP_EMBEDDING_MODEL) to one that it has, or to none. {error.with_providers_words()}"
            ) from error
        log_failure("check the embedding model", error)  # An outage is no reason to stop.
