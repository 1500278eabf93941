"""An export of ChatGPT or Claude. It is read twice, to check it and to send it, and never whole."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from threadkeep.api.records import Record
from threadkeep.text.cleaning import storable
from threadkeep_cli.output import counted, progress
from threadkeep_cli.transfer.chats import chatgpt, claude
from threadkeep_cli.transfer.chats.conversation import Conversation, as_dict, as_id, as_list
from threadkeep_cli.transfer.chats.files import File, files_in, has_conversations_name, is_container, on_disk
from threadkeep_cli.transfer.chats.json_stream import Unreadable, entries
from threadkeep_cli.transfer.chats.records import memory_records, message_records
from threadkeep_cli.transfer.people import NO_USER
from threadkeep_cli.transfer.rows import BadFile, Choices, UnknownFile, reading

_TELLING_KEY = re.compile(r'"(?:mapping|chat_messages|conversations_memory|project_memories|memory_files)"\s*:')
_HEAD_BYTES = 1 << 20
_FIRST_ENTRIES = 20
_MOST_STRAYS = 10_000
_MEGABYTE = 1_000_000
_STRAYS = "entries that are no conversation"
_WHOSE = "it is one person's history. Give --scope to say whose, such as --scope user:ana."
_MANIFEST = "it only lists the parts of Claude's export. Download the zips that it links to, and give their folder."


class _Memory(NamedTuple):
    account: str
    text: str
    time: Any


@dataclass
class Findings:
    """What a reading of the whole export found."""

    users: set[str] = field(default_factory=set)
    conversations: Counter[str] = field(default_factory=Counter)  # By service.
    unlearned: int = 0
    messages: int = 0
    memories: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def remarks(self) -> list[str]:
        lines = [f"Read {counted(n, 'conversation')} of {service}." for service, n in self.conversations.items()]
        lines += [f"Left out, {sort}: {number:,}." for sort, number in self.left_out.most_common() if number]
        if self.unlearned:
            lines.append(f"Conversations with memory turned off, from which no facts are learned: {self.unlearned:,}.")
        return lines


class ChatExport:
    def __init__(self, files: list[File], choices: Choices) -> None:
        self._files = files
        self._choices = choices
        self._with_memories = choices.memories

    def check(self) -> Findings:
        found = Findings()
        remembered: set[str] = set()
        chatgpt_folders: set[str] = set()
        with progress("Megabytes read", sum(file.size for file in self._files) // _MEGABYTE) as advance:
            for file, item in self._items(found, advance):
                if isinstance(item, _Memory):
                    remembered.add(self._user(item))
                    found.memories += 1
                    continue
                found.users.add(self._user(item))
                found.conversations[item.service] += 1
                found.messages += len(item.said)
                found.unlearned += item.learn is False
                if not item.account and not self._choices.scope:
                    raise BadFile(_WHOSE)
                if item.service == chatgpt.NAME:  # Its conversations do not say whose they are.
                    chatgpt_folders.add(file.folder)
        if len(chatgpt_folders) > 1 or len(found.conversations) > 1:
            raise BadFile("it holds several exports, which may be several people's. Import one at a time.")
        # Claude rewords its memories, so a later export's could bring back what was forgotten here.
        self._with_memories |= not found.conversations
        if self._with_memories:
            found.users |= remembered
        else:
            found.left_out["memories that Claude saved (--memories takes them as facts)"] = found.memories
            found.memories = 0
        if len(found.users) > 1 and self._choices.scope:
            found.users.discard(NO_USER)
        if len(found.users) == 1 and not (self._choices.scope or self._choices.prefix):
            raise BadFile(_WHOSE)
        return found

    def records(self) -> Iterator[Record]:
        for _, item in self._items(Findings(), lambda _: None):
            if isinstance(item, Conversation):
                yield from message_records(item, self._user(item))
            elif self._with_memories:
                yield from memory_records(item.text, item.time, self._user(item))

    def _user(self, item: Conversation | _Memory) -> str:
        """A team's export holds the conversations of all its members."""
        return storable(item.account) or NO_USER

    def _items(self, found: Findings, advance: Callable[[int], None]) -> Iterator[tuple[File, Conversation | _Memory]]:
        for file in self._files:
            where = f"{file.name}: " if file.name else ""
            try:
                for number, entry in enumerate(_entries(file, self._choices.encoding, advance), 1):
                    if isinstance(entry, Unreadable):
                        found.problems.append(f"{where}conversation {number:,}: {entry.cause}.")
                    else:
                        yield from ((file, item) for item in _read(as_dict(entry), found.left_out))
                    if found.left_out[_STRAYS] + len(found.problems) > _MOST_STRAYS:
                        raise UnknownFile(f"over {_MOST_STRAYS:,} of its entries are no conversation.")
            except BadFile as error:
                raise BadFile(f"{where}{error}") from None


def find_export(path: Path, choices: Choices) -> ChatExport | None:
    """None for a file that may be of another format."""
    if is_container(path):
        files = files_in(path)
        if not any(_is_of_export(file, choices.encoding) for file in files):
            if all(has_conversations_name(file.name) and file.size <= len("[ ]\r\n") for file in files):
                raise BadFile("the export holds no conversations.")
            raise UnknownFile(f"{files[0].name} in it is no export of ChatGPT or Claude. Give the file itself.")
        return ChatExport([file for file in files if _is_to_read(file, choices.encoding)], choices)
    # --column says that the file is to be read as a table.
    if path.is_file() and not choices.columns and _is_of_export(file := on_disk(path), choices.encoding):
        return ChatExport([file], choices)
    return None


def _is_to_read(file: File, encoding: str) -> bool:
    """A part that is named like conversations is read even if it is damaged, so that its loss is not silent."""
    return has_conversations_name(file.name) or _is_of_export(file, encoding)


def _is_of_export(file: File, encoding: str) -> bool:
    with file.open() as stream:
        head = stream.read(_HEAD_BYTES).decode(encoding, "replace").lstrip()
    if not file.name and head.startswith("{") and '"data_files"' in head and '"export_url"' in head:
        raise BadFile(_MANIFEST)
    if not head.startswith(("[", "{")) or not _TELLING_KEY.search(head):
        return False
    try:
        return any(
            isinstance(entry, Unreadable) or _is_known(as_dict(entry))
            for entry in islice(_entries(file, encoding, lambda _: None), _FIRST_ENTRIES)
        )
    except BadFile:
        return True  # Reading it names the damage.


def _is_known(entry: dict[str, Any]) -> bool:
    return chatgpt.is_conversation(entry) or claude.is_conversation(entry) or claude.is_memories(entry)


def _entries(file: File, encoding: str, advance: Callable[[int], None]) -> Iterator[Any]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    with reading(), file.open() as stream:

        def read(count: int) -> str:
            before = stream.tell()
            while not (text := decoder.decode(data := stream.read(count))) and data:
                pass  # Those bytes were only the start of a character.
            advance(stream.tell() // _MEGABYTE - before // _MEGABYTE)
            return text

        for entry in entries(read):
            yield from as_list(as_dict(entry).get("conversations")) or [entry]


def _read(entry: dict[str, Any], left_out: Counter[str]) -> Iterator[Conversation | _Memory]:
    if claude.is_memories(entry):
        yield from (_Memory(as_id(entry.get("account_uuid")), *memory) for memory in claude.memories(entry))
    elif not _is_known(entry):
        left_out[_STRAYS] += 1
    else:
        conversation = (chatgpt.read if chatgpt.is_conversation(entry) else claude.read)(entry, left_out)
        conversation.said = [said for said in conversation.said if said.text.strip()]
        if conversation.said:
            yield conversation
        else:
            left_out["conversations without text"] += 1
