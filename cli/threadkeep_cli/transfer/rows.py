"""The fields that a row of another system's file may have, and the column names that mean them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

# Of two columns for one field, the one that is named first here counts.
FIELDS = {
    "scope": "scope userid user uid useruuid customerid customer ownerid accountid username useremail email phone "
    "phonenumber telegramid profileid memberid clientid channelid channel",
    "agent": "agentid",
    "run": "runid",
    "thread": "thread threadid conversationid sessionid chatid threadts conversation session",
    "id": "id messageid uuid",
    "role": "role sender speaker",
    "fact": "memory fact facttext factcontent",
    "note": "note notetext",
    "content": "content message text body messagetext messagecontent",
    "kind": "kind type",
    "author": "author actorid authorid createdby name",
    "created_at": "createdat timestamp created insertedat sentat datetime date time ts",
    "updated_at": "updatedat",
    "expires_at": "expiresat expirationdate",
    "pinned": "pinned ispinned",
    "deleted": "deletedat deleted isdeleted forgotten",
    "active": "active isactive",
    "status": "status",
    "command": "command",
    "rows": "results messages memories facts notes chathistory usermemoryfacts history data rows items records",
}
TEXT_FIELDS = ("fact", "note", "content")


class BadFile(Exception):
    """The message names the cause and, where there is one, the line."""


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]  # By the file's own column names.
    conversation: int = 0  # Which of the file's lists it stood in.
    problem: str | None = None


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`userId`, `User ID` and `user_id` are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


@dataclass(frozen=True)
class Choices:
    """What the command line says about a file."""

    scope: str | None
    prefix: str
    kind: str | None
    columns: list[str]
    timezone: str
    time_format: str | None
    encoding: str

    @cached_property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise BadFile("--timezone is not a time zone. Use an IANA name such as Europe/Lisbon.") from None

    @cached_property
    def named(self) -> dict[str, str]:
        """Fields by the plain name of the column that --column gives them."""
        pairs = [column.partition("=") for column in self.columns]
        if any(field not in FIELDS or not plain(name) for field, _, name in pairs):
            raise BadFile(f"--column takes FIELD=COLUMN, where FIELD is one of: {', '.join(FIELDS)}.")
        return {plain(name): field for field, _, name in pairs}

    @cached_property
    def _meanings(self) -> dict[str, tuple[int, str]]:
        known = {
            name: (rank, field)
            for field, names in FIELDS.items()
            if field not in self.named.values()
            for rank, name in enumerate(names.split())
        }
        return known | {name: (0, field) for name, field in self.named.items()}

    def columns_by_field(self, names: Iterable[str]) -> dict[str, str]:
        meant = [(*self._meanings[plain(name)], name) for name in names if plain(name) in self._meanings]
        return {field: name for _, field, name in sorted(meant, reverse=True)}

    def scope_for(self, name: str | None) -> str:
        return self.prefix + (self.scope or name or "")
