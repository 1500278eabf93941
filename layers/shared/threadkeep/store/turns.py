"""Storing messages, and what is known of one before it is answered."""

from threadkeep.store.subject import Subject


class TurnsStore(Subject):
    pass
