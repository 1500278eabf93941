"""The collaborators that use cases work with. Each is imported and built when it is first asked for."""

from functools import cached_property
from typing import TYPE_CHECKING

from threadkeep.adapters.models.providers import chat_model_for, embedder_for
from threadkeep.errors import Misconfigured, NoModel, QueueUnavailable
from threadkeep.runtime import variables
from threadkeep.runtime.settings import BotSettings, EmbeddingSettings, ModelSettings

if TYPE_CHECKING:
    from threadkeep.adapters.cache import Cache
    from threadkeep.adapters.queue import Queue
    from threadkeep.domain.chat_model import ChatModel
    from threadkeep.domain.embedder import Embedder
    from threadkeep.store.store import Store


class Services:
    @cached_property
    def bot(self) -> BotSettings:
        return BotSettings()

    @cached_property
    def embedding(self) -> EmbeddingSettings | None:
        return EmbeddingSettings.load()

    @property
    def embedding_label(self) -> str | None:
        return self.embedding.label if self.embedding else None

    @cached_property
    def store(self) -> "Store":
        from threadkeep.store.postgres import Database
        from threadkeep.store.store import Store

        return Store(Database(variables.DATABASE_URL.required))

    @cached_property
    def cache(self) -> "Cache | None":
        url, token = variables.REDIS_URL.value(), variables.REDIS_TOKEN.value()
        if not url:
            return None
        from threadkeep.adapters.cache import Cache

        return Cache(url, token or "", namespace=self.store.identity())

    @cached_property
    def jobs(self) -> "Queue":
        from threadkeep.adapters.queue import Queue

        if not (url := variables.JOBS_QUEUE_URL.value()):
            raise Misconfigured("THREADKEEP_JOBS_QUEUE_URL is not set.")
        return Queue(url)

    @cached_property
    def chat_queue(self) -> "Queue":
        from threadkeep.adapters.queue import Queue

        if not (url := variables.CHAT_QUEUE_URL.value()):
            raise QueueUnavailable("There is no chat queue. Deploy with this platform turned on.")
        return Queue(url)

    @cached_property
    def embedder(self) -> "Embedder | None":
        return embedder_for(self.embedding) if self.embedding else None

    @cached_property
    def model(self) -> "ChatModel | None":
        return chat_model_for(ModelSettings.load())

    def required_model(self) -> "ChatModel":
        if self.model is None:
            raise NoModel("No chat model is set. Set OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server.")
        return self.model

    def close(self) -> None:
        if "store" in self.__dict__:
            self.store.close()
