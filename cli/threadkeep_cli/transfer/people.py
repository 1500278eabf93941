"""Find the scopes that would hold more than one person, or more than one agent's memories."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from threadkeep_cli.transfer import cells
from threadkeep_cli.transfer.fields import Fields
from threadkeep_cli.transfer.rows import BadFile, Choices, plain, words

# Stands in until it is known whether the file names any user.
NO_USER = "\ufffd"

# Names that mean one person. An account, an owner or a channel may be many.
_SURE = ("scope", "userid", "user", "uid", "useruuid", "customerid")
_ID = "id|uuid|guid|key|ref|no|nr|num|number|code"
_PERSON = (
    "(?:end)?user|customer|cust|contact|person|people|member|client|patient|student|learner|employee|subscriber|"
    "visitor|guest|lead|player|participant|candidate|buyer|caller|requester|sender|author|profile|owner|account|who|"
    # Two of these may each have a user 1.
    "tenant|org|organi[sz]ation|workspace"
)
_DETAIL = "e?mail(?:address)?|(?:tele)?phone|mobile|msisdn|(?:user|first|last|full|nick|display|sur)?name|handle|login"
_AGENT = "agent|bot|assistant|character|persona"
_THING = (
    "call|tool|parent|reply|request|response|trace|span|run|event|message|msg|memory|thread|session|conversation|chat|"
    "ticket|order|app|category|model|doc|document|file|row|turn|seq|sequence|line|item|status|language|error|channel"
)
# What a system writes in the user's place when it does not know who it is. Only the thread then tells people apart.
_NOBODY = re.compile("anon(?:ymous)?(?:user)?|guest|visitor|unknown|web(?:chat|site)?|widget|sms|whatsapp|telegram")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+|\+\d[\d ()-]{6,}")


def scope_of(fields: Fields) -> str:
    """mem0 also keeps memories for an agent or a run alone."""
    choices, user = fields.choices, fields.user()
    agent = fields.get("agent", cells.name)
    if user:
        return f"{user}:agent:{agent}" if agent and choices.agents == "apart" else user
    if agent and not (choices.scope and choices.agents == "merge"):
        return f"agent:{agent}"
    return f"run:{run}" if (run := fields.get("run", cells.name)) else NO_USER


def no_user(candidates: Iterable[str]) -> BadFile:
    which = f" Is the person in {' or '.join(likely)}?" if (likely := sorted(candidates)[:5]) else ""
    return BadFile(f"it names no user.{which} Give --scope, or name the users' column with --column scope=NAME.")


class People:
    """Watches the columns that were not taken for the user, for one that differs within a scope."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._first: dict[tuple[str, str, bool], str] = {}
        self._doubts: dict[str, str] = {}  # What each column that differs may stand for.
        self._read_from: dict[str, list[str]] = {}
        self._without_user: Counter[str] = Counter()
        self.candidates: set[str] = set()

    def see(self, fields: Fields, scope: str, *, is_assistant: bool) -> None:
        taken = fields.user_columns() if fields.user() else []
        if not taken and scope != NO_USER:
            self._without_user[scope.partition(":")[0]] += 1
        # Rows of JSON need not have the same columns, and user 7 is not account 7.
        if taken and list(map(plain, first := self._read_from.setdefault(scope, taken))) != list(map(plain, taken)):
            self._doubts |= dict.fromkeys(first + taken, "person")
        is_sure = any(plain(column) in _SURE for column in taken)
        is_settled = any(fields.is_named(column) for column in taken)
        for column, value in fields.cells.items():
            if column in taken or not isinstance(value, str | int | float) or cells.is_empty(value):
                continue
            if (meaning := self._meaning(fields, column, str(value), is_sure, is_assistant)) is None:
                continue
            if meaning == "person":
                self.candidates.add(column)
            # A column such as `sender_id` rightly differs between the two sides of one chat.
            key = (scope, plain(column), is_assistant and meaning != "agent")
            if self._first.setdefault(key, written := str(value).strip().removesuffix(".0")) != written:
                self._doubts[column] = "detail" if is_settled and meaning == "person" else meaning

    def check(self) -> list[str]:
        """Raises BadFile where the owner has to choose, and returns what they should know."""
        taken = sorted({column for columns in self._read_from.values() for column in columns})
        if people := self._differing("person"):
            raise BadFile(
                f"one scope would hold several values of {', '.join(people)}. Which column is the person: "
                f"{' or '.join(sorted({*taken, *people}))}? Name it with --column scope=NAME"
                f"{' in place of --scope' if self._choices.scope else ''}, or add --ignore-column {people[0]}."
            )
        if self._without_user and self.candidates and not (taken or self._choices.scope):
            raise no_user(self.candidates)  # Rather than everyone in the scope of the agent that they spoke to.
        if (agents := self._differing("agent")) and self._choices.agents != "merge":
            naming = "" if plain(agents[0]) == "agentid" else f" with --column agent={agents[0]}"
            raise BadFile(
                f"one user has rows of several agents, in {agents[0]}. Add --agents apart{naming} for scopes named "
                "USER:agent:ID, or --agents merge to let each agent recall what the others were told."
            )
        remarks = [
            f"Rows that name no user, and go to the scope of their {owner}: {number:,}."
            for owner, number in self._without_user.items()
        ]
        if guessed := [c for c in taken if plain(c) not in _SURE and plain(c) not in self._choices.named]:
            remarks.append(f"Each {' or '.join(guessed)} gets one scope. --column scope=NAME names another column.")
        if details := self._differing("detail"):
            remarks.append(f"One scope holds several values of {', '.join(details)}, and so may hold several people.")
        return remarks

    def _differing(self, meaning: str) -> list[str]:
        return sorted(column[:40] for column, found in self._doubts.items() if found == meaning)

    def _meaning(self, fields: Fields, column: str, value: str, is_sure: bool, is_assistant: bool) -> str | None:
        """`person` stops the import, and a `detail`, which one person may have two of, is only pointed out."""
        if column in fields.columns.get("agent", [])[:1]:
            return "agent"
        if column in fields.columns.get("author", [])[:1]:  # Each row keeps its author, as in a channel.
            return None if is_assistant else "detail"
        if column in fields.columns.get("thread", [])[:1] and _NOBODY.fullmatch(plain(fields.user() or "")):
            return "person"
        if column in fields.used:
            return None
        meaning = _by_name(column) or ("detail" if _ADDRESS.fullmatch(value.strip()) else None)
        if meaning == "id":
            return None if is_sure else "person"
        return "person" if meaning == "detail" and not is_sure else meaning


@lru_cache(maxsize=4096)
def _by_name(column: str) -> str | None:
    parts = words(column)
    endings = ["".join(parts[start:]) for start in range(len(parts))]

    def ends_in(pattern: str) -> bool:
        return any(re.fullmatch(pattern, ending) for ending in endings)

    if parts[:1] in (("is",), ("has",)):
        return None
    if ends_in(f"(?:{_AGENT})(?:{_ID}|name)") or plain(column) == "agent":
        return "agent"
    if ends_in(f"(?:{_PERSON})(?:{_ID})?|uid") or plain(column) == "from":
        return "person"
    if ends_in(f"(?:{_THING})(?:{_ID}|name)") or plain(column) in ("id", "uuid"):
        return None
    if ends_in(f"(?:{_DETAIL})(?:{_ID})?"):
        return "detail"
    return "id" if ends_in(_ID) else None
