"""Open a file for import, and check all of it before any of it is sent."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TextIO

from pydantic import TypeAdapter, ValidationError

from threadkeep.api.fields import MAX_BATCH, MAX_NAME_CHARS, Shape
from threadkeep.api.foreign_history import set_apart
from threadkeep.api.records import PAGE_BYTES, MessageRecord, Record, Time, Version
from threadkeep.text.cleaning import normalise
from threadkeep.text.masking import mask_secrets
from threadkeep_cli.transfer.chats.export import ChatExport, find_export
from threadkeep_cli.transfer.documents import json_rows, unpack
from threadkeep_cli.transfer.fields import Fields
from threadkeep_cli.transfer.foreign import Converter
from threadkeep_cli.transfer.people import NO_USER, no_user
from threadkeep_cli.transfer.rows import FORMATS, BadFile, Choices, LeftOut, UnknownFile, plain, reading
from threadkeep_cli.transfer.sides import Sides
from threadkeep_cli.transfer.tables import csv_rows
from threadkeep_cli.transfer.texts import WITHOUT_TEXT

_HEADER_CHARS = 1000
_SHOWN_NAMES = 20


class _Header(Shape):
    type: Literal["export"]
    version: Version
    exported_at: Time


@dataclass
class Source:
    choices: Choices
    read: Callable[[], Iterable[Record]] = list
    exported_at: datetime | None = None
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    scopes: set[str] = field(default_factory=set)
    count: int = 0
    has_held: bool = False
    has_lasting_ids: bool = False  # A message whose id is taken is then the same message, however it is worded.

    def records(self) -> Iterator[Record]:
        for record in self.read():
            yield record.model_copy(update={"scope": self.choices.scope_for(record.scope)})

    def preview(self) -> Iterator[Record]:
        """The records as the service will keep them."""
        for record in self.records():
            if isinstance(record, MessageRecord) and not self.exported_at:
                record = set_apart(record).model_copy(update={"content": mask_secrets(record.content)})
            yield record

    def pages(self) -> Iterator[list[Record]]:
        page: list[Record] = []
        room = PAGE_BYTES
        for record in self.records():
            needed = len(record.model_dump_json().encode())
            if page and (len(page) == MAX_BATCH or needed > room):
                yield page
                page, room = [], PAGE_BYTES
            page.append(record)
            room -= needed
        yield page

    def tally(self, records: Iterable[Record], likely_users: Iterable[str] = ()) -> None:
        users = set()
        for record in records:
            users.add(record.scope)
            self.count += 1
            self.has_held |= isinstance(record, MessageRecord) and record.extraction == "held"
        self.name_scopes(users, likely_users)

    def name_scopes(self, users: set[str], likely_users: Iterable[str] = ()) -> None:
        if self.choices.scope and len(users) > 1:
            raise BadFile(f"it holds {len(users):,} users, and --scope would mix their memories. Leave --scope out.")
        if NO_USER in users and not self.choices.scope:
            raise no_user(likely_users)
        self.scopes = set(map(self.choices.scope_for, users))
        if any(len(scope) > MAX_NAME_CHARS for scope in self.scopes):
            raise BadFile(f"a scope's name would be over {MAX_NAME_CHARS} characters. Shorten --prefix or --scope.")


def open_source(path: Path, choices: Choices) -> Source:
    if choices.scope == "":
        raise BadFile("--scope is empty. Give it a name, or leave it out.")
    _ = choices.zone, choices.named, choices.roles, choices.states  # A bad option is reported once, not for each row.
    try:
        b"a".decode(choices.encoding, "replace")
    except (LookupError, UnicodeError):
        raise BadFile("--encoding is not the name of an encoding. Try utf-8, cp1252 or utf-16.") from None
    with reading():
        if chats := find_export(path, choices):
            return _open_chats(chats, choices)
    with _opened(path, choices) as file:
        first = file.read(_HEADER_CHARS).lstrip().splitlines()[:1]
    with suppress(ValueError, RecursionError):
        match json.loads("".join(first)):
            case {"type": "export"} as header:
                return _open_export(path, header, choices)
    try:
        return _open_foreign(path, choices)
    except RecursionError:
        raise BadFile("its JSON is nested too deeply.") from None


@contextmanager
def _opened(path: Path, choices: Choices) -> Iterator[TextIO]:
    try:
        with reading():
            if path.exists() and not path.is_file():  # It is read more than once.
                raise BadFile("it is not a file. Save the data to a file, and give that.")
            with path.open(encoding=choices.encoding) as file:
                yield file
    except UnicodeError:
        raise UnknownFile(
            f"it is not {choices.encoding.removesuffix('-sig').upper()} text. Save it as CSV or JSON in UTF-8, "
            "or give its encoding, such as --encoding cp1252 or --encoding utf-16."
        ) from None


def _open_chats(chats: ChatExport, choices: Choices) -> Source:
    found = chats.check()
    source = Source(choices, chats.records, problems=found.problems, remarks=found.remarks(), has_lasting_ids=True)
    source.count, source.has_held = found.messages + found.memories, bool(found.messages)
    source.name_scopes(found.users)
    return source


def _open_export(path: Path, header: dict[str, Any], choices: Choices) -> Source:
    """Read twice and never whole, since a tenant may not fit in memory."""
    try:
        exported_at = _Header.model_validate(header).exported_at
    except ValidationError as error:
        raise BadFile(f"line 1: {_cause(error)}.") from None
    source = Source(choices, lambda: _exported(path, choices, []), exported_at)
    source.tally(_exported(path, choices, source.problems))
    return source


def _exported(path: Path, choices: Choices, problems: list[str]) -> Iterator[Record]:
    adapter: TypeAdapter[Record] = TypeAdapter(Record)
    ended = False
    with _opened(path, choices) as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        number, _ = next(lines)
        for number, line in lines:
            if ended:  # What was forgotten since is judged by the header's time.
                raise BadFile(f"line {number}: more follows the end of the export. Import one export at a time.")
            if not (ended := bool(re.fullmatch(r'\s*\{\s*"type"\s*:\s*"end"\s*\}\s*', line))):
                try:
                    yield adapter.validate_json(line)
                except ValidationError as error:
                    problems.append(f"line {number}: {_cause(error)}.")
    if not ended:
        problems.append(f"line {number}: the export stops here without its end line, so it was cut short.")


def _open_foreign(path: Path, choices: Choices) -> Source:
    with _opened(path, choices) as file:
        text = file.read()
    if not text.strip():
        raise BadFile("it is empty.")
    if "\0" in text[:2]:
        raise UnknownFile("it is not UTF-8 text. Save it in UTF-8, or give --encoding, such as utf-16-le.")
    converter, found, problems = Converter(choices), [], []
    sides = Sides()
    left_out: Counter[str] = Counter()
    names: set[str] = set()
    unused: set[str] = set()
    for row in unpack(json_rows(text) if re.match(r"\s*[\[{]", text) else csv_rows(text, choices), choices):
        fields = Fields(row, choices)
        if row.cells.get("type") == "export" or row.cells.keys() & {"extraction", "standalone", "forgotten_at"}:
            raise BadFile(f"line {row.line}: this is from an export, which needs its header and one record a line.")
        names.update(row.cells)
        sides.see(fields, row.conversation)
        try:
            if row.problem:
                raise ValueError(row.problem)
            found += [(row.line, record) for record in converter.records(fields, row.conversation)]
            unused.update(fields.unused())
        except LeftOut as sort:
            left_out[str(sort)] += 1
            if str(sort) == WITHOUT_TEXT:  # Its text may stand in a column that is not known.
                unused.update(fields.unused())
        except ValueError as error:
            problems.append((row.line, _cause(error)))
    if customer := sides.customer_beside_user():
        return _open_with_user_as_staff(path, choices, customer)
    if names and (absent := choices.named.keys() - set(map(plain, names)) - {plain(n) for n in _lists(choices)}):
        raise BadFile(f"--column: there is no column {min(absent)}. Check its spelling.")
    remarks = converter.people.check()
    if any(record.scope != NO_USER for _, record in found):
        problems += [(line, "it names no user, as other rows do") for line, r in found if r.scope == NO_USER]
        found = [(line, record) for line, record in found if record.scope != NO_USER]

    records = converter.in_order(record for _, record in found)
    source = Source(choices, lambda: records, problems=[f"line {line}: {cause}." for line, cause in sorted(problems)])
    if repeats := len(found) - len(records):
        left_out["the same as another row"] = repeats
    source.remarks = [f"Rows left out, {sort}: {number:,}." for sort, number in left_out.items()] + remarks
    source.remarks += [
        f"Rows kept, with the unknown {state}: {number:,}. --state VALUE=skip leaves them out."
        for state, number in converter.unknown_states.most_common(_SHOWN_NAMES)
    ]
    if unused:
        source.remarks.append(_unused_columns(unused))
    if not records and not left_out:
        source.remarks.append(FORMATS)
    source.tally(records, converter.people.candidates)
    if alike := _names_alike(source.scopes):
        source.remarks.append(f"Users whose names are nearly alike get separate scopes, such as {alike}.")
    return source


def _open_with_user_as_staff(path: Path, choices: Choices, customer: str) -> Source:
    source = _open_foreign(path, replace(choices, role_pairs=[*choices.role_pairs, "user=assistant"]))
    source.remarks.append(
        f"The role user talks with the role {customer}, so it is read as the staff. --role user=user undoes that."
    )
    return source


def _unused_columns(unused: set[str]) -> str:
    shown = ", ".join(name[:40] for name in sorted(unused)[:_SHOWN_NAMES])
    more = f" and {len(unused) - _SHOWN_NAMES:,} more" if len(unused) > _SHOWN_NAMES else ""
    return f"Columns not used: {shown}{more}. If one holds the person or a text, name it with --column FIELD=NAME."


def _names_alike(scopes: set[str]) -> str | None:
    """Ids may differ by case alone, so they are never merged. In a file that was typed, it is a slip."""
    first: dict[str, str] = {}
    for scope in sorted(scopes):
        if (other := first.setdefault(normalise(scope).rstrip("."), scope)) != scope:
            return f"{other!a} and {scope!a}"
    return None


def _lists(choices: Choices) -> list[str]:
    return [name for name, meaning in choices.named.items() if meaning == "rows"]


def _cause(error: ValueError) -> str:
    """Never repeats the value, which may be a secret."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")]))
