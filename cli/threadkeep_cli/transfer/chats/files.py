"""Find the files to read in a zip or a folder. Entries are read where they are, and never written to disk."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from threadkeep.domain.limits import ARCHIVE_BYTES
from threadkeep_cli.transfer.rows import BadFile, UnknownFile

# An export also holds what the user uploaded, which may be anyone's conversations. Only names tell these apart.
_CONVERSATIONS = re.compile(r"(?i)(?:^|/)conversations[-_ ()\d]*\.json$")
_MEMORIES = re.compile(r"(?i)(?:^|/)memories(?:/[^/]+)?\.json$")
_PART_OF_EXPORT = re.compile(r"(?i)(?:^|/)(?:conversations|memories|data-[^/]*-batch-\d)[^/]*\.zip$")
_ARCHIVE = re.compile(r"(?i)\.(?:zip|gz|tgz|tar|7z|rar)$")
_FOLDER_DEPTH = 3
_ENCRYPTED = 0x1
_UNPACK = "Unpack it, and give the folder."
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, UnicodeDecodeError, NotImplementedError)


class File(NamedTuple):
    name: str  # Within the zip or the folder. Empty for a file that was given alone.
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    folder: str = "."  # The parts of one export lie in one folder.


def is_container(path: Path) -> bool:
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")


def has_conversations_name(name: str) -> bool:
    return bool(_CONVERSATIONS.search(name))


def on_disk(path: Path, name: str = "") -> File:
    return File(name, path.stat().st_size, lambda: path.open("rb"), str(PurePosixPath(name).parent))


def files_in(path: Path) -> list[File]:
    return _in_folder(path) if path.is_dir() else _in_zip(path)


def _chosen(names: list[str]) -> list[str]:
    """The conversations nearest to the top, and the memories. If no file has such a name, the JSON nearest the top."""
    conversations = _topmost([name for name in names if _CONVERSATIONS.search(name)])
    known = conversations + sorted(name for name in names if _MEMORIES.search(name))
    return known or _topmost([name for name in names if name.lower().endswith(".json")])


def _topmost(names: list[str]) -> list[str]:
    depth = min((name.count("/") for name in names), default=0)
    return sorted(name for name in names if name.count("/") == depth)


def _is_litter(name: str) -> bool:
    return any(part == "__MACOSX" or part.startswith("._") for part in name.split("/"))


def _in_folder(top: Path) -> list[File]:
    names = [name for name in _walk(top) if not _is_litter(name)]
    files = [on_disk(top / name, name) for name in _chosen(names)]
    # A large export comes as several zips, which may lie beside each other, or beside what they were unpacked to.
    if not any(_CONVERSATIONS.search(file.name) for file in files):
        for name in _topmost([name for name in names if _PART_OF_EXPORT.search(name)]):
            try:
                inside = _in_zip(top / name)
            except BadFile as error:
                raise BadFile(f"{name}: {error}") from None
            folder = str(PurePosixPath(name).parent)
            files += [file._replace(name=f"{name}/{file.name}", folder=folder) for file in inside]
    if not files:
        raise UnknownFile("it is a folder without conversations.json. Give one export's folder, or a file.")
    return files


def _walk(top: Path) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(top, onerror=refuse):
        within = Path(folder).relative_to(top)
        folders[:] = [name for name in folders if len(within.parts) < _FOLDER_DEPTH and not name.startswith(".")]
        yield from ((within / name).as_posix() for name in names if Path(folder, name).is_file())


def _in_zip(path: Path) -> list[File]:
    try:
        archive = zipfile.ZipFile(path)
    except _DAMAGE:
        raise BadFile("the zip has no readable index, so it was cut short or is damaged. Download it again.") from None
    with archive:
        listed = {entry.filename.replace("\\", "/"): entry for entry in archive.infolist()}
        names = [name for name in listed if not _is_litter(name)]
        chosen = {name: listed[name] for name in _chosen(names)}
        archives = sorted(filter(_ARCHIVE.search, names), key=lambda name: not _PART_OF_EXPORT.search(name))
        if archives and not any(_CONVERSATIONS.search(name) or _MEMORIES.search(name) for name in chosen):
            raise BadFile(f"it holds another archive, {archives[0]}. Unpack the outer one, and give the inner one.")
        if not chosen:
            raise UnknownFile("it is a zip without conversations.json. Unpack it, and give the file to import.")
        _check(archive, list(chosen.values()))
    return [
        File(name, entry.file_size, partial(_opened_entry, path, entry), str(PurePosixPath(name).parent))
        for name, entry in chosen.items()
    ]


def _check(archive: zipfile.ZipFile, chosen: list[zipfile.ZipInfo]) -> None:
    """Refuses what is encrypted, too large or damaged, before any time goes into parsing it."""
    if any(entry.flag_bits & _ENCRYPTED for entry in chosen):
        raise BadFile(f"the zip is encrypted with a password. {_UNPACK}")
    # Python unpacks the other methods with no bound on memory.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in chosen):
        raise BadFile(f"the zip uses a compression method other than Deflate. {_UNPACK}")
    if (size := sum(entry.file_size for entry in chosen)) > ARCHIVE_BYTES:
        raise BadFile(
            f"its conversations unpack to {size:,} bytes, and the limit for a zip is {ARCHIVE_BYTES:,}. "
            "If you trust it, unpack it, and give the folder."
        )
    for entry in chosen:
        try:
            with archive.open(entry) as stream:  # It stops at the stated size, where the checksum must match.
                while stream.read(1 << 20):
                    pass
        except _DAMAGE:
            raise BadFile(
                f"{entry.filename} is damaged, or unpacks to more than the size that the zip states. Download it again."
            ) from None


@contextmanager
def _opened_entry(path: Path, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(entry) as stream:
            yield stream
    except _DAMAGE:
        raise BadFile("the zip changed while it was read. Run this again.") from None
