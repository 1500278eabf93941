"""The requests of OpenAI clients, kept for a few minutes so that a retry is known."""

from threadkeep.store.subject import Subject


class AttemptsStore(Subject):
    pass
