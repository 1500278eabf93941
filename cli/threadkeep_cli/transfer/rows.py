"""The fields that a row of another system's file may have, and the column names that mean them."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

# Where a field takes one column and a row has two, the one that is named first here counts.
FIELDS = {
    "scope": "scope userid user uid useruuid customerid customer ownerid accountid username useremail email phone "
    "phonenumber telegramid profileid memberid clientid channelid channel",
    "agent": "agentid",
    "run": "runid",
    "thread": "thread threadid conversationid sessionid chatid threadts conversation session",
    "id": "id messageid uuid",
    "role": "role sender speaker attributedto senderrole sendertype authorrole authortype",
    "fact": "memory fact facttext factcontent",
    "note": "note notetext",
    "content": "content message text body messagetext messagecontent usermessage parts",
    "reply": "reply response answer completion botreply botresponse botmessage airesponse assistantresponse "
    "assistantmessage",
    "kind": "kind type",
    "author": "author actorid authorid createdby name",
    "created_at": "createdat timestamp created insertedat sentat datetime date time ts",
    "updated_at": "updatedat",
    "expires_at": "expiresat expirationdate expiredat",
    "pinned": "pinned ispinned",
    "deleted": "deletedat deleted isdeleted forgotten",
    "active": "active isactive enabled isenabled iscurrent isvalid",
    "status": "status state lifecycle memorystatus memorystate messagestatus messagestate",
    "command": "command",
    "rows": "results messages memories facts notes chathistory usermemoryfacts history data rows items records",
}
TEXT_FIELDS = ("fact", "note", "content")
FORMATS = (
    "These formats are read: Threadkeep's exports; ChatGPT's and Claude's, as a zip, a folder or conversations.json; "
    "mem0's get_all output; OpenAI-style messages; and tables of messages, facts or notes in CSV, JSON or JSON Lines."
)


class BadFile(Exception):
    """The message names the cause and, where there is one, the line."""


class UnknownFile(BadFile):
    """A file that may be of no format that is read."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} {FORMATS}")


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadFile(f"it cannot be read: {error.strerror}.") from None


class LeftOut(Exception):
    """A sound row that is not for keeping. The message says what sort it is."""


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]  # By the file's own column names.
    conversation: int = 0  # Which of the file's lists it stood in.
    problem: str | None = None


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`userId`, `User ID` and `user_id` are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words of `contactId`, `Contact ID` or `contact_id`."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


@dataclass(frozen=True)
class Choices:
    """What the command line says about a file."""

    scope: str | None
    prefix: str
    kind: str | None
    columns: list[str]
    ignored_columns: list[str]
    role_pairs: list[str]
    state_pairs: list[str]
    agents: str | None
    timezone: str
    time_format: str | None
    encoding: str
    memories: bool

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
    def ignored(self) -> set[str]:
        return set(map(plain, self.ignored_columns))

    @cached_property
    def roles(self) -> dict[str, str]:
        return _meanings_of_values("--role", self.role_pairs, ("user", "assistant", "skip"))

    @cached_property
    def states(self) -> dict[str, str]:
        return _meanings_of_values("--state", self.state_pairs, ("keep", "skip"))

    @cached_property
    def _meanings(self) -> dict[str, tuple[int, str]]:
        known = {
            name: (rank, field)
            for field, names in FIELDS.items()
            if field not in self.named.values()
            for rank, name in enumerate(names.split())
        }
        named = {name: (rank, field) for rank, (name, field) in enumerate(self.named.items())}
        return {name: meaning for name, meaning in (known | named).items() if name not in self.ignored}

    def columns_by_field(self, names: Iterable[str]) -> dict[str, list[str]]:
        """All the columns that may mean each field, the likeliest first."""
        found: dict[str, list[str]] = {}
        for _, field, name in sorted((*self._meanings[plain(n)], n) for n in names if plain(n) in self._meanings):
            found.setdefault(field, []).append(name)
        return found

    def scope_for(self, name: str | None) -> str:
        return self.prefix + (self.scope or name or "")


def _meanings_of_values(option: str, pairs: list[str], allowed: Collection[str]) -> dict[str, str]:
    split = [pair.lower().rpartition("=") for pair in pairs]
    if any(not value.strip() or meaning not in allowed for value, _, meaning in split):
        raise BadFile(f"{option} takes VALUE=MEANING, where MEANING is one of: {', '.join(allowed)}.")
    return {value.strip(): meaning for value, _, meaning in split}
