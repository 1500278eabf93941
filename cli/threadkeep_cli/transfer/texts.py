"""Decide what each text of a row is: a message, a fact or a note. A row that leaves this in doubt is a bad row."""

from typing import NamedTuple

from threadkeep_cli.transfer import cells
from threadkeep_cli.transfer.fields import Fields
from threadkeep_cli.transfer.rows import TEXT_FIELDS, LeftOut, plain

MEMORY_KINDS = ("fact", "note")
WITHOUT_TEXT = "without text"


class Text(NamedTuple):
    kind: str  # A memory's kind or a message's role. Until that is decided, the column's field.
    column: str
    text: str


def read_texts(fields: Fields) -> list[Text]:
    """Raises LeftOut for a row that is not for keeping, and ValueError for a bad one."""
    role = fields.role()
    if role == "skip":
        raise LeftOut("by --role")
    if not fields.columns.keys() & set(TEXT_FIELDS):
        if role in ("assistant", "system"):
            raise LeftOut(WITHOUT_TEXT)
        raise ValueError("it has no content, message, text, fact, memory or note; name it with --column content=NAME")
    if not (filled := _filled(fields, role)):
        raise LeftOut(WITHOUT_TEXT)
    said = [text for text in filled if text.kind not in MEMORY_KINDS]
    is_exchange = any(text.kind == "reply" for text in said) and not fields.choices.kind
    if said and (role or is_exchange) and fields.word("kind") not in MEMORY_KINDS:
        # What stands beside a message is more often a remark of the staff than something that the user said.
        beside = [text for text in filled if text not in said and fields.is_named(text.column)]
        texts = _messages(fields, role or "user", said) + beside
    else:
        texts = [_memory(fields, role, filled)]
    fields.used.update(text.column for text in texts)
    return texts


def _filled(fields: Fields, role: str | None) -> list[Text]:
    """The row's texts, without copies. A lone or spoken "None" is a text; beside another it is an empty cell."""
    found: dict[tuple[bool, str], Text] = {}
    for field in (*TEXT_FIELDS, "reply"):
        for column in fields.columns.get(field, []):
            text = (fields.cell(column, cells.text, literal=field != "reply") or "").strip()
            if not text or found.setdefault((field == "reply", text), Text(field, column, text)).column != column:
                fields.used.add(column)
    texts = list(found.values())
    spoken = next((text for text in texts if text.kind == "content" and role), None)
    return [text for text in texts if text is spoken or not cells.is_empty(text.text)] or texts[:1]


def _messages(fields: Fields, role: str, said: list[Text]) -> list[Text]:
    if role == "system":
        raise LeftOut("from the system or a tool")
    if role == "unknown":
        raise ValueError(
            f"role {fields.word('role')[:40]!r} is unknown; add --role VALUE=user, VALUE=assistant or VALUE=skip"
        )
    if role == "assistant" and (column := _marks_internal(fields)):
        raise LeftOut(f"the staff's internal remarks (--ignore-column {column} keeps them)")
    messages = [text._replace(kind="assistant" if text.kind == "reply" else role) for text in said]
    for speaker in ("user", "assistant"):
        _refuse_two([message for message in messages if message.kind == speaker])
    return messages


def _marks_internal(fields: Fields) -> str | None:
    """The column by which a help desk says that the customer never saw this row."""
    for column in fields.cells:
        if (name := plain(column)) in ("public", "private", "internal", "isinternal"):
            fields.used.add(column)
            if fields.cell(column, cells.is_set) is (name != "public"):
                return column
    return None


def _memory(fields: Fields, role: str | None, filled: list[Text]) -> Text:
    filled = [text for text in filled if fields.is_named(text.column)] or filled
    _refuse_two(filled)
    (text,) = filled
    stated = fields.word("kind") if fields.word("kind") in MEMORY_KINDS else None
    among_messages = {"role", "content"} <= fields.columns.keys() and (role or text.kind == "note")
    is_copy = any(str(fields.cells[column]).strip() == text.text for column in fields.columns.get("content", []))
    if among_messages and not (stated or is_copy or fields.choices.kind or fields.is_named(text.column)):
        raise ValueError(
            f"it has no message, and {text.column} may be a remark about the user; add --ignore-column {text.column}, "
            f"or --column {text.kind}={text.column} to keep it as a memory"
        )
    if (kind := stated or fields.choices.kind or text.kind) not in MEMORY_KINDS:
        raise ValueError("it has no role; give it user or assistant, or add --kind fact or --kind note")
    word = fields.word("role") or str(fields.cells.get("metadata.role", ""))
    if fields.role_for(word) == "assistant" and (fields.user() or fields.choices.scope):
        raise LeftOut(f"the assistant's memories (--role {word[:40]}=user makes them the user's)")
    return text._replace(kind=kind)


def _refuse_two(texts: list[Text]) -> None:
    if len(texts) > 1:
        raise ValueError(
            f"it has two texts, {texts[0].column} and {texts[1].column}; leave one out with --ignore-column"
        )
