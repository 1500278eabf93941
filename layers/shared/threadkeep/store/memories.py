"""Saving notes and correcting memories."""

from threadkeep.store.subject import Subject


class MemoriesStore(Subject):
    pass
