"""The commands that Telegram and Discord show in their menus, each a way to say one of the plain commands."""

import re
from typing import NamedTuple


class SlashCommand(NamedTuple):
    description: str
    says: str
    argument: str = ""  # What the command asks for, if anything.


SLASH_COMMANDS = {
    "ask": SlashCommand("Talk to the bot", "", "message"),
    "remember": SlashCommand("Save a note", "remember: ", "note"),
    "forget": SlashCommand("Find something to forget, or pick its number", "forget: ", "what"),
    "memories": SlashCommand("List what is remembered here", "what do you remember?"),
    "erase": SlashCommand("Erase everything that is remembered about you", "forget everything"),
}
# In the menu of each Discord message. A slash command cannot reply to one.
MESSAGE_COMMAND = "Ask about this"


def spell_out(name: str, argument: str) -> str:
    """The plain words for a command; empty if it lacks its argument."""
    command = SLASH_COMMANDS.get(name, SLASH_COMMANDS["ask"])
    if not command.argument:
        return command.says
    argument = argument.strip()
    if name == "remember":
        argument = re.sub(r"(?i)^that\s+", "", argument)
    return command.says + argument if argument else ""
