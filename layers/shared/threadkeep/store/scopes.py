"""Scopes, their settings and their backlog."""

from threadkeep.store.subject import Subject


class ScopesStore(Subject):
    pass
