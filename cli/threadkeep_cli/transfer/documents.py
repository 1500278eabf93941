"""Rows from JSON or JSON Lines, each with the line on which it starts."""

import json
import json.decoder
import json.scanner
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from threadkeep_cli.transfer.rows import TEXT_FIELDS, BadFile, Choices, Row, UnknownFile, plain

_NEXT_VALUE = re.compile(r"[^ \t\r\n\ufeff]")
_NOT_A_LIST = "must be a JSON list; if it is one text, name it with --column fact=NAME, note=NAME or content=NAME"
_INHERITED = ("scope", "agent", "run", "thread", "created_at", "deleted", "active", "status")


class _Located(dict[str, Any]):
    line = 1


def json_rows(text: str) -> Iterator[Row]:
    for line, value in _values(text):
        yield Row(line, {"rows": value}) if isinstance(value, list) else _row(value, line, {}, "content")


def unpack(rows: Iterator[Row], choices: Choices) -> Iterator[Row]:
    """Puts its entries in the place of each row that holds a list, such as mem0's `results` or a chat's `messages`."""
    conversations = count(1)

    def entries(row: Row) -> Iterator[Row]:
        row = row._replace(cells=_flattened(row.cells, choices))
        columns = choices.columns_by_field(row.cells)
        name = next((name for name in columns.get("rows", []) if row.cells[name] is not None), None)
        if row.problem or name is None:
            yield row
            return
        listed = _parsed(row.cells[name])
        if texts := [column for field in TEXT_FIELDS for column in columns.get(field, [])]:
            lists = [column for column in columns["rows"] if _holds_texts(_parsed(row.cells[column]), choices)]
            both = lists and f"it has both {texts[0]} and the list {lists[0]}; leave one out with --ignore-column"
            yield row._replace(problem=both or None)
            return
        if isinstance(listed, str):
            yield row._replace(problem=f"{name} {_NOT_A_LIST}")
            return
        # Columns of no known meaning come along too: one of them may be the person.
        own = {column for field, names in columns.items() if field not in _INHERITED for column in names}
        inherited = {column: value for column, value in row.cells.items() if column not in own}
        # Under another name, since it may be the user's, or a title, but is not each entry's author.
        inherited |= {f"outer.{column}": row.cells[column] for column in columns.get("author", [])}
        text_field = {"facts": "fact", "memories": "fact", "notes": "note"}.get(name.lower())
        conversation = next(conversations)
        for entry in listed if isinstance(listed, list) else [listed]:
            yield from entries(_row(entry, row.line, inherited, text_field)._replace(conversation=conversation))
        # An object may hold several lists, such as `messages` beside `facts`.
        rest = {column: value for column, value in row.cells.items() if column != name}
        if any(rest[column] is not None for column in columns["rows"] if column != name):
            yield from entries(row._replace(cells=rest))

    for row in rows:
        yield from entries(row)


def _flattened(cells: dict[str, Any], choices: Choices) -> dict[str, Any]:
    """Makes a column such as `metadata.user_id` of each value in an object that has no meaning of its own."""
    if not (nested := [name for name, value in cells.items() if isinstance(value, dict)]):
        return cells
    meant = {name for field, names in choices.columns_by_field(nested).items() if field != "reply" for name in names}
    flat = dict(cells)
    for name in nested:
        if name not in meant and plain(name) not in choices.ignored:
            flat |= _flattened({f"{name}.{key}": value for key, value in flat.pop(name).items()}, choices)
    return flat


def _parsed(cell: Any) -> Any:
    """A table's cell may hold JSON."""
    if isinstance(cell, str):
        with suppress(ValueError):
            return json.loads(cell) if cell.strip() else []
    return cell


def _holds_texts(listed: Any, choices: Choices) -> bool:
    return isinstance(listed, list) and any(
        isinstance(entry, dict) and choices.columns_by_field(entry).keys() & set(TEXT_FIELDS) for entry in listed
    )


def _row(value: Any, line: int, inherited: dict[str, Any], text_field: str | None) -> Row:
    if isinstance(value, dict):
        return Row(getattr(value, "line", line), inherited | value)
    if isinstance(value, list):
        return Row(line, inherited | {"rows": value})
    return Row(line, inherited | {text_field or "content": value})


def _values(text: str) -> Iterator[tuple[int, Any]]:
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]

    def parse_object(place: tuple[str, int], *rest: Any) -> tuple[_Located, int]:
        value, end = json.decoder.JSONObject(place, *rest)  # type: ignore[attr-defined]
        located = _Located(value)
        located.line = bisect_right(starts, place[1] - 1)
        return located, end

    # Only the scanner that is written in Python lets us see where an object starts.
    decoder: Any = json.JSONDecoder()
    decoder.parse_object = parse_object
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    position = 0
    while found := _NEXT_VALUE.search(text, position):
        line = bisect_right(starts, found.start())
        try:
            value, position = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            where = f"line {bisect_right(starts, error.pos)}, column {error.colno}"
            raise (BadFile if position else UnknownFile)(f"{where}: it is not valid JSON ({error.msg}).") from None
        except ValueError:
            raise BadFile(f"line {line}: a number is too long.") from None
        yield line, value
