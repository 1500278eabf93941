"""What the doctor reads of a migrated database."""

from threadkeep.store.subject import Subject


class HealthStore(Subject):
    pass
