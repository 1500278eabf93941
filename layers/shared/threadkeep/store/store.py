"""All that is kept in Postgres, by subject."""

from threadkeep.store.attempts import AttemptsStore
from threadkeep.store.chat_events import ChatEventsStore
from threadkeep.store.embedding import EmbeddingStore
from threadkeep.store.extraction import ExtractionStore
from threadkeep.store.forgetting import ForgettingStore
from threadkeep.store.health import HealthStore
from threadkeep.store.history import HistoryStore
from threadkeep.store.keys import KeysStore
from threadkeep.store.memories import MemoriesStore
from threadkeep.store.postgres import Database
from threadkeep.store.recall import RecallStore
from threadkeep.store.scopes import ScopesStore
from threadkeep.store.sweeping import SweepingStore
from threadkeep.store.transfer import TransferStore
from threadkeep.store.turns import TurnsStore


class Store:
    def __init__(self, db: Database) -> None:
        self.attempts = AttemptsStore(db)
        self.chat_events = ChatEventsStore(db)
        self.embedding = EmbeddingStore(db)
        self.extraction = ExtractionStore(db)
        self.forgetting = ForgettingStore(db)
        self.health = HealthStore(db)
        self.history = HistoryStore(db)
        self.keys = KeysStore(db)
        self.memories = MemoriesStore(db)
        self.recall = RecallStore(db)
        self.scopes = ScopesStore(db)
        self.sweeping = SweepingStore(db)
        self.transfer = TransferStore(db)
        self.turns = TurnsStore(db)
