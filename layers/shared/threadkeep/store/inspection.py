"""Look at a database that may not have been migrated, without changing it."""

from pathlib import Path

import psycopg

from threadkeep.api.fields import Json
from threadkeep.errors import DatabaseUnavailable
from threadkeep.store.connection_faults import open_connection


def inspect_database(url: str) -> Json:
    with open_connection(url) as connection:
        try:
            facts: Json = connection.execute((Path(__file__).parent / "setup/inspect.sql").read_bytes()).fetchall()[0][
                0
            ]
        except psycopg.Error as error:
            raise DatabaseUnavailable(f"The database failed ({type(error).__name__}). Try again.") from None
    return facts
