"""Export and import."""

from threadkeep.store.subject import Subject


class TransferStore(Subject):
    pass
