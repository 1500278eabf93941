"""API keys, by their hashes."""

from threadkeep.store.subject import Subject


class KeysStore(Subject):
    pass
