"""Write an export: a header, one record a line, and an end line that tells a whole file from a cut one."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from threadkeep import Client
from threadkeep.api.records import ExportPage
from threadkeep.errors import InvalidInput, NotFound, Unavailable
from threadkeep_local.private_files import write_private

Advance = Callable[[int], None]
# JSON leaves these bare, but terminals act on them and some readers end a line at them.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def export_to_stdout(client: Client, scope: str | None, prefix: str | None, advance: Advance) -> Counter[str]:
    counts: Counter[str] = Counter()
    for page in client.export(scope, prefix=prefix):
        _write_page(sys.stdout.buffer, page, counts, advance)
    return counts


def export_to_file(
    client: Client, scope: str | None, prefix: str | None, advance: Advance, path: Path, resume: bool
) -> Counter[str]:
    """The file gets its name only once it is whole. Until then, a bookmark beside it says where to resume."""
    if path.exists() and not path.is_file():
        raise InvalidInput(f"{path} is not a file. Give a file's name, or - for standard output.")
    partial, bookmark, lock = (path.with_name(f"{path.name}.{suffix}") for suffix in ("partial", "resume", "lock"))
    if not path.parent.is_dir():
        raise InvalidInput(f"The folder {path.parent} does not exist. Create it first.")
    asked = [client.url, scope, prefix]
    try:
        with FileLock(lock, blocking=False):
            if resume:
                cursor, size, counts = _read_bookmark(bookmark, partial, asked)
                advance(counts["message"] + counts["memory"])
            else:
                cursor, size, counts = None, 0, Counter()
                bookmark.unlink(missing_ok=True)
                partial.unlink(missing_ok=True)
            with open(partial, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.truncate(size)
                for page in client.export(scope, prefix=prefix, cursor=cursor):
                    _write_page(file, page, counts, advance)
                    os.fsync(file.fileno())
                    if page.cursor:
                        write_private(bookmark, json.dumps([asked, page.cursor, file.tell(), counts]))
            partial.replace(path)
            bookmark.unlink(missing_ok=True)
    except Timeout:
        raise InvalidInput(f"Another export is writing {path}. Wait for it, or give another name.") from None
    except BaseException as error:
        if not bookmark.exists():
            partial.unlink(missing_ok=True)
        elif isinstance(error, Unavailable):
            error.message += " Add --resume to go on from here."
        lock.unlink(missing_ok=True)
        raise
    lock.unlink(missing_ok=True)
    return counts


def _read_bookmark(bookmark: Path, partial: Path, asked: list[str | None]) -> tuple[str | None, int, Counter[str]]:
    try:
        begun, cursor, size, counts = json.loads(bookmark.read_text("utf-8"))
        if begun == asked and partial.stat().st_size >= size:
            return cursor, size, Counter(counts)
    except (FileNotFoundError, ValueError):
        pass
    raise InvalidInput("--resume: this file has no unfinished export of these scopes and this service. Leave it out.")


def _write_page(file: BinaryIO, page: ExportPage, counts: Counter[str], advance: Advance) -> None:
    if not page.records and not counts:
        raise NotFound("There is nothing to export: no scope matches.")
    file.write("".join(f"{line.translate(_ESCAPES)}\n" for line in _lines(page, counts)).encode())
    file.flush()
    advance(sum(record.type in ("message", "memory") for record in page.records))


def _lines(page: ExportPage, counts: Counter[str]) -> Iterator[str]:
    if not counts:
        yield json.dumps({"type": "export", "version": page.version, "exported_at": page.exported_at.isoformat()})
    for record in page.records:
        counts[record.type] += 1
        yield record.model_dump_json(exclude_none=True)
    if page.cursor is None:
        yield json.dumps({"type": "end"})
