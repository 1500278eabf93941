"""Tell whether a row is still live in the system that it comes from."""

import re
from functools import lru_cache

from threadkeep_cli.transfer import cells
from threadkeep_cli.transfer.fields import Fields
from threadkeep_cli.transfer.rows import LeftOut, plain, words

_DELETED = (
    "delet(?:e|ed|ion|ing)|remov(?:ed|al)|eras(?:ed|ure)|forgotten|purged|trash(?:ed)?|discarded|destroyed|redacted|"
    "retracted|withdrawn|revoked|unsent|tombstoned?|replaced|superseded"
)
# An archived chat was still said, but an archived memory is no longer to be used.
_RETIRED = (
    f"{_DELETED}|archived|paused|inactive|disabled|deactivated|hidden|expired|outdated|obsolete|stale|deprecated|"
    "invalid(?:ated)?|rejected"
)
_LIVE = {
    *("active", "current", "live", "enabled", "valid", "ok", "200", "success", "new", "created", "added", "updated"),
    *("edited", "saved", "stored", "confirmed", "verified", "approved", "accepted", "published", "pinned", "done"),
    *("completed", "processed", "open", "closed", "resolved", "sent", "delivered", "received", "read", "unread"),
}
# These may be about something else, so only a word for "deleted" counts in them.
_MAYBE_STATE = re.compile(
    "(?:metadata|record|row|item|entry|fact|note|lifecycle)(?:state|status)|event|action|operation"
)
_GONE = "deleted, forgotten or replaced"


def check_live(fields: Fields, *, is_memory: bool) -> str | None:
    """Raises LeftOut for a row that is not. Returns a message's state if nothing is known of it."""
    gone = _RETIRED if is_memory else _DELETED
    meant = {column for columns in fields.columns.values() for column in columns}
    marks = fields.columns.get("deleted", []) + [c for c in fields.cells if c not in meant and _is_mark(c, gone)]
    switches, states = fields.columns.get("active", []), fields.columns.get("status", [])
    fields.used.update(marks, switches, states)
    if any(fields.cell(c, cells.is_set) for c in marks) or any(fields.cell(c, cells.flag) is False for c in switches):
        raise LeftOut(_GONE)
    unknown = None
    for column in states + [c for c in fields.cells if c not in meant and _MAYBE_STATE.fullmatch(plain(c))]:
        state = (fields.cell(column, str) or "").strip().lower()
        choice = fields.choices.states.get(state)
        if not state or choice == "keep" or (choice is None and state in _LIVE):
            continue
        said = words(str(fields.cells[column]))
        if choice == "skip" or ("not" not in said and any(re.fullmatch(f"(?:soft|hard)?(?:{gone})", w) for w in said)):
            raise LeftOut(_GONE)
        if column in states:
            unknown = f"{column} {state[:40]!r}"
    if unknown and is_memory:
        raise ValueError(f"{unknown} is unknown; add --state VALUE=keep or VALUE=skip, or --ignore-column")
    return unknown


@lru_cache(maxsize=4096)
def _is_mark(column: str, gone: str) -> bool:
    """Whether it is named like `is_removed`, `archived_at` or `metadata.deleted`."""
    pattern = f"(?:is|was|date|marked)?(?:soft)?(?:{gone})(?:at|on|by|date|time|flag)?"
    return bool(re.fullmatch(pattern, plain(column.removeprefix("metadata."))))
