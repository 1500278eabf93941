"""Read a row by what its columns mean, and keep track of the columns that were read."""

from collections.abc import Callable
from typing import Any, TypeVar

from threadkeep_cli.transfer import cells
from threadkeep_cli.transfer.rows import Choices, Row, plain

T = TypeVar("T")

_ROLE_WORDS = {
    "user": "user human customer client visitor guest contact enduser patient inbound incoming",
    "assistant": "assistant ai bot model agent agentbot chatbot gpt operator support staff outbound outgoing",
    "system": "system developer tool function",
}
_ROLES = {word: role for role, names in _ROLE_WORDS.items() for word in names.split()}
# Every column of these is looked at. Of any other field, only the likeliest is.
_EVERY_COLUMN = ("fact", "note", "content", "reply", "deleted", "active", "status", "rows")


class Fields:
    def __init__(self, row: Row, choices: Choices) -> None:
        self.choices = choices
        self.cells = {name: value for name, value in row.cells.items() if plain(name) not in choices.ignored}
        self.columns = choices.columns_by_field(self.cells)
        self.used = {names[0] for field, names in self.columns.items() if field not in _EVERY_COLUMN}

    def get(self, field: str, read: Callable[[Any], T]) -> T | None:
        return self.cell(self.columns[field][0], read) if field in self.columns else None

    def cell(self, column: str, read: Callable[[Any], T], *, literal: bool = False) -> T | None:
        """With `literal`, "None" is something that a person said, and not an empty cell."""
        value = self.cells[column]
        if value is None or (not literal and cells.is_empty(value)):
            return None
        try:
            return read(value)
        except ValueError as error:
            raise ValueError(f"{column} {error}") from None

    def word(self, field: str) -> str:
        return (self.get(field, str) or "").strip().lower()

    def unused(self) -> list[str]:
        return [name for name, value in self.cells.items() if name not in self.used and not cells.is_empty(value)]

    def is_named(self, column: str) -> bool:
        return plain(column) in self.choices.named

    def role(self) -> str | None:
        """`user`, `assistant`, `system` or `skip`; `unknown` for another word, and None for no word."""
        word = self.word("role")
        return self.role_for(word or self.word("kind")) or ("unknown" if word else None)

    def role_for(self, word: str) -> str | None:
        return self.choices.roles.get(word.lower()) or _ROLES.get(plain(word))

    def user_columns(self) -> list[str]:
        """Several only when --column names several, as for ids that each tenant counts from 1."""
        columns = self.columns.get("scope", [])
        return columns if all(map(self.is_named, columns)) else columns[:1]

    def user(self) -> str | None:
        self.used.update(self.user_columns())
        parts = [self.cell(column, cells.name) or "" for column in self.user_columns()]
        return ":".join(parts) if parts and all(parts) else None
