"""Rows from a CSV file."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from threadkeep_cli.transfer.rows import TEXT_FIELDS, BadFile, Choices, Row, UnknownFile, plain

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20


def csv_rows(text: str, choices: Choices) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    lines = io.StringIO(text, newline=None).readlines()
    skipped, delimiter, header = _find_header(lines, choices)
    names = [plain(name) for name in header if plain(name)]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise BadFile(f"line {skipped}: two columns are called {repeated}. Rename or remove one.")
    reader = csv.reader(lines[skipped:], delimiter=delimiter, strict=True, skipinitialspace=True)
    width = max(index for index, name in enumerate(header, 1) if name)
    columns = [name or f"column {index}" for index, name in enumerate(header[:width], 1)]
    line = skipped + 1
    try:
        for cells in reader:
            problem = None
            if len(cells) < width or any(cell.strip() for cell in cells[width:]):
                problem = f"it has {len(cells)} cells where the header has {width}. Quote text that holds {delimiter!r}"
            if any(map(str.strip, cells)) and [cell.strip() for cell in cells] != header:
                yield Row(line, dict(zip(columns, cells, strict=False)), problem=problem)
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise BadFile(f'line {line}: a quote is not closed, or text follows it. Write a " inside text as "".') from None


def _find_header(lines: list[str], choices: Choices) -> tuple[int, str, list[str]]:
    """The first of the lines that name most fields, a text among them: its number, its delimiter and its names."""
    found = []
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
            fields = choices.columns_by_field(names).keys()
            # A lone "Notes" above a table is its title.
            if fields & set(TEXT_FIELDS) or ("rows" in fields and len(fields) > 1):
                found.append((len(fields), (number, delimiter, names)))
    if not found:
        raise UnknownFile(
            "it does not start with [ or { as JSON does, and no header row names a column content, message, text, "
            "fact, memory or note. Remove what stands before the JSON, or name the column with --column content=NAME."
        )
    return max(found, key=lambda candidate: candidate[0])[1]
