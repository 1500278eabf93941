"""The one statement that a recall makes."""

from threadkeep.store.subject import Subject


class RecallStore(Subject):
    pass
