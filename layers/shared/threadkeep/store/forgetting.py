"""Finding what to forget, forgetting it, and erasing scopes."""

from threadkeep.store.subject import Subject


class ForgettingStore(Subject):
    pass
