"""Chat platforms' events, and the other names of their scopes."""

from threadkeep.store.subject import Subject


class ChatEventsStore(Subject):
    pass
