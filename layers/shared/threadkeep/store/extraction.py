"""Batches of messages on their way to becoming memories."""

from threadkeep.store.subject import Subject


class ExtractionStore(Subject):
    pass
