"""What the store's subjects share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadkeep.store.postgres import Database


class Subject:
    """One part of the store. Each method calls the routine of the same name in `sql/entry/`, in one round trip."""

    def __init__(self, db: "Database") -> None:
        self._db = db
