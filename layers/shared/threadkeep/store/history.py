"""Pages of a scope's messages, memories and threads."""

from threadkeep.store.subject import Subject


class HistoryStore(Subject):
    pass
