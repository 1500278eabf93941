"""The memory tools as a model sees them, and what it is told of each call."""

from collections.abc import Sequence

from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import Tool
from threadkeep.prompts.reply import AS_INFORMATION


def _parameters(text: str, description: str, **optional: Json) -> Json:
    properties = {text: {"type": "string", "description": description}, **optional}
    return {"type": "object", "properties": properties, "required": [text]}


SEARCH_MEMORY = Tool(
    "search_memory",
    "Search earlier conversations when what you were shown is not enough: to count or list, to cover a period, or to "
    "follow up a name that you found.",
    _parameters(
        "query",
        "What to look for",
        since={"type": "string", "description": "First day, YYYY-MM-DD"},
        until={"type": "string", "description": "Last day, YYYY-MM-DD"},
        page={"type": "integer", "description": "From 1"},
    ),
)
REMEMBER = Tool(
    "remember",
    "Save one note, only if the sender's new message asks you to remember something.",
    _parameters("text", "All that is to be kept, as one passage copied word for word from that message"),
)
FORGET = Tool(
    "forget",
    "Only if the sender's new message asks you to forget or delete something remembered. In place of your answer, they "
    "get a list to pick from.",
    _parameters("query", "What is to be forgotten, in a few words"),
)

WILL_BE_SAVED = "Accepted. The user will be told whether it was saved, so do not say it. Answer the rest briefly."
NOT_THEIR_WORDS = "Error: nothing was saved. `text` must be the sender's own words, copied from their new message."
ONE_NOTE = "Error: a message can save one note. To add this, call again with one passage that holds both."
SEARCH_FAILED = "Error: memory cannot be searched right now. Say so if the answer depends on it."
TOO_MANY_CALLS = "Error: too many calls. Answer with what you have."


def note_refused(reason: str) -> str:
    return f"Error: nothing was saved. The user will be told why: {reason}"


def no_such_tool(tools: Sequence[Tool]) -> str:
    return f"Error: there is no such tool here. There is: {', '.join(tool.name for tool in tools)}."


def bad_arguments(problems: Sequence[str]) -> str:
    return f"Error in the arguments. {'; '.join(problems)}."


def search_page(lines: str, next_page: int | None) -> str:
    """One page of a search. Its lines are inert already."""
    if not lines:
        return "Nothing was found."
    more = f"There is more: ask for page {next_page}." if next_page else "This is the last page."
    return f"{AS_INFORMATION}\n<recalled>\n{lines}\n</recalled>\n{more}"


def results_as_notice(results: Sequence[str]) -> str:
    """What the tools answered, for a last request that has no tools."""
    if not results:
        return ""
    return "\n".join(["You can call no more tools. Those that you called answered:", *results, "", ""])
