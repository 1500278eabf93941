"""All that is kept in Postgres, by subject."""

from functools import cached_property
from typing import TYPE_CHECKING

from threadkeep.store.attempts import AttemptsStore
from threadkeep.store.forgetting import ForgettingStore
from threadkeep.store.health import HealthStore
from threadkeep.store.memories import MemoriesStore
from threadkeep.store.postgres import Database
from threadkeep.store.recall import RecallStore
from threadkeep.store.turns import TurnsStore
from threadkeep.store.usage import UsageStore

if TYPE_CHECKING:
    from threadkeep.store.chat_context import ChatContextStore
    from threadkeep.store.chat_events import ChatEventsStore
    from threadkeep.store.embedding import EmbeddingStore
    from threadkeep.store.extraction import ExtractionStore
    from threadkeep.store.history import HistoryStore
    from threadkeep.store.keys import KeysStore
    from threadkeep.store.scopes import ScopesStore
    from threadkeep.store.sweeping import SweepingStore
    from threadkeep.store.transfer import TransferStore
    from threadkeep.store.users import UsersStore


class Store:
    """The only way to the database. Subjects that recall and storing a turn do without are imported on first use."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.attempts = AttemptsStore(db)
        self.forgetting = ForgettingStore(db)
        self.health = HealthStore(db)
        self.memories = MemoriesStore(db)
        self.recall = RecallStore(db)
        self.turns = TurnsStore(db)
        self.usage = UsageStore(db)

    @cached_property
    def chat_context(self) -> "ChatContextStore":
        from threadkeep.store.chat_context import ChatContextStore

        return ChatContextStore(self._db)

    @cached_property
    def chat_events(self) -> "ChatEventsStore":
        from threadkeep.store.chat_events import ChatEventsStore

        return ChatEventsStore(self._db)

    @cached_property
    def embedding(self) -> "EmbeddingStore":
        from threadkeep.store.embedding import EmbeddingStore

        return EmbeddingStore(self._db)

    @cached_property
    def extraction(self) -> "ExtractionStore":
        from threadkeep.store.extraction import ExtractionStore

        return ExtractionStore(self._db)

    @cached_property
    def history(self) -> "HistoryStore":
        from threadkeep.store.history import HistoryStore

        return HistoryStore(self._db)

    @cached_property
    def keys(self) -> "KeysStore":
        from threadkeep.store.keys import KeysStore

        return KeysStore(self._db)

    @cached_property
    def scopes(self) -> "ScopesStore":
        from threadkeep.store.scopes import ScopesStore

        return ScopesStore(self._db)

    @cached_property
    def sweeping(self) -> "SweepingStore":
        from threadkeep.store.sweeping import SweepingStore

        return SweepingStore(self._db)

    @cached_property
    def transfer(self) -> "TransferStore":
        from threadkeep.store.transfer import TransferStore

        return TransferStore(self._db)

    @cached_property
    def users(self) -> "UsersStore":
        from threadkeep.store.users import UsersStore

        return UsersStore(self._db)

    def identity(self) -> str:
        """A short name for this database, which tells apart deployments that share one cache."""
        return self._db.identity()

    def close(self) -> None:
        self._db.close()
