"""Look at a database that may not have been migrated, without changing it."""

from pathlib import Path

import psycopg

from threadkeep.api.fields import Shape
from threadkeep.errors import DatabaseUnavailable
from threadkeep.store.connection_problems import open_connection

_QUERY = Path(__file__).parent / "setup/inspect.sql"


class DatabaseFacts(Shape):
    version: int  # Postgres's major version.
    encoding: str
    read_only: bool
    megabytes: int
    may_create: bool  # Whether this user may create our schema.
    may_use: bool | None  # Whether it may use our schema; None if there is none yet.
    open_to: list[str]  # Supabase's public roles that may use it too.
    pgvector: str | None  # The installed version.
    pgvector_available: str | None
    has_vectors: bool  # Whether our tables have their vector columns.


def inspect_database(url: str) -> DatabaseFacts:
    with open_connection(url) as connection:
        try:
            ((facts,),) = connection.execute(_QUERY.read_bytes()).fetchall()
        except psycopg.Error as error:
            raise DatabaseUnavailable(f"The database failed ({type(error).__name__}). Try again.") from None
    return DatabaseFacts.model_validate(facts)
