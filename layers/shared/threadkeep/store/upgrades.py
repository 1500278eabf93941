"""The parts of migrations that need Python. Each runs once, after its migration's SQL and in the same transaction."""

from collections.abc import Callable
from pathlib import Path

from psycopg.types.json import Jsonb

from threadkeep.store.postgres import Connection
from threadkeep.text.folding import first_name

_SQL = Path(__file__).parent / "setup"


def _fold_authors(connection: Connection) -> None:
    """Schema 1 folded authors' names in SQL, where "Søren" did not become the "soren" of a query."""
    authors = connection.execute((_SQL / "authors.sql").read_bytes())
    names = Jsonb({author: first_name(author) for (author,) in authors})
    connection.execute((_SQL / "fold_authors.sql").read_bytes(), {"names": names})


UPGRADES: dict[int, Callable[[Connection], None]] = {2: _fold_authors}
