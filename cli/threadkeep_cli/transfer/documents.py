"""Rows from JSON or JSON Lines, each with the line on which it starts."""

import json
import json.decoder
import json.scanner
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count
from typing import Any

from threadkeep_cli.transfer.rows import TEXT_FIELDS, BadFile, Choices, Row

_NEXT_VALUE = re.compile(r"[^ \t\r\n\ufeff]")
_NOT_A_LIST = "must be a JSON list; if it is one text, name it with --column fact=NAME, note=NAME or content=NAME"
_INHERITED = ("scope", "agent", "run", "thread", "created_at", "deleted", "active")


class _Located(dict[str, Any]):
    line = 1


def json_rows(text: str) -> Iterator[Row]:
    for line, value in _values(text):
        yield Row(line, {"rows": value}) if isinstance(value, list) else _row(value, line, {}, "content")


def unpack(rows: Iterator[Row], choices: Choices) -> Iterator[Row]:
    """Puts its entries in the place of each row that holds a list, such as mem0's `results` or a chat's `messages`."""
    conversations = count(1)

    def entries(row: Row) -> Iterator[Row]:
        columns = choices.columns_by_field(row.cells)
        listed = row.cells.get(columns.get("rows", ""))
        if row.problem or listed is None or columns.keys() & set(TEXT_FIELDS):
            yield row
            return
        if isinstance(listed, str):  # A JSON column of a table.
            try:
                listed = json.loads(listed) if listed.strip() else []
            except ValueError:
                yield row._replace(problem=f"{columns['rows']} {_NOT_A_LIST}")
                return
        inherited = {columns[field]: row.cells[columns[field]] for field in _INHERITED if field in columns}
        text_field = {"facts": "fact", "memories": "fact", "notes": "note"}.get(columns["rows"].lower())
        conversation = next(conversations)
        for entry in listed if isinstance(listed, list) else [listed]:
            yield from entries(_row(entry, row.line, inherited, text_field)._replace(conversation=conversation))
        # An object may hold several lists, such as `messages` beside `facts`.
        rest = {name: value for name, value in row.cells.items() if name != columns["rows"]}
        if "rows" in choices.columns_by_field(rest):
            yield from entries(row._replace(cells=rest))

    for row in rows:
        yield from entries(row)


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
            raise BadFile(f"{where}: it is not valid JSON ({error.msg}).") from None
        except ValueError:
            raise BadFile(f"line {line}: a number is too long.") from None
        yield line, value
