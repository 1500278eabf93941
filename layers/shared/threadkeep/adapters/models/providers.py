"""Choose the provider of each model from the settings.

To add a provider, implement `ChatModel` or `Embedder` in a file beside this one, and return it here. Import it inside
the function, so that a cold start loads only the library that it uses.
"""

from typing import TYPE_CHECKING

from threadkeep.runtime.known_providers import BEDROCK
from threadkeep.runtime.settings import EmbeddingSettings, ModelSettings

if TYPE_CHECKING:
    from threadkeep.domain.chat_model import ChatModel
    from threadkeep.domain.embedder import Embedder


def chat_model_for(settings: ModelSettings) -> "ChatModel | None":
    """None if no provider is set up."""
    if not settings.key and not settings.base_url:
        return None
    from threadkeep.adapters.models.openai_chat import OpenAIChatModel

    if settings.base_url == BEDROCK:
        from threadkeep.adapters.models.bedrock_server import BedrockServer

        return OpenAIChatModel(settings, BedrockServer())
    return OpenAIChatModel(settings)


def embedder_for(settings: EmbeddingSettings) -> "Embedder":
    if settings.base_url == BEDROCK:
        from threadkeep.adapters.models.bedrock_embedder import BedrockEmbedder

        return BedrockEmbedder(settings)
    from threadkeep.adapters.models.openai_embedder import OpenAIEmbedder

    return OpenAIEmbedder(settings)
