"""What the passing of time, or a lost job, has left to do."""

from threadkeep.store.subject import Subject


class SweepingStore(Subject):
    pass
