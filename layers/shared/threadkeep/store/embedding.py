"""Passages that lack a vector, and the models that give them one."""

from threadkeep.store.subject import Subject


class EmbeddingStore(Subject):
    pass
