"""docs/cli.md names the commands and options that there are, and no others."""

import re
from pathlib import Path

from typer.main import get_command

from threadkeep_cli.main import app

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text()
ROOT = get_command(app)


def options_of(command):
    return {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}


def commands_of(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{prefix}{name} ")
        else:
            yield prefix + name, options_of(command)


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


COMMANDS = dict(commands_of(ROOT))


def test_every_command_is_named():
    assert [name for name in COMMANDS if not re.search(f"`{name}[ `]", PAGE)] == []


def test_the_page_has_every_option_and_no_other():
    assert options_in(PAGE) == {"--help"}.union(options_of(ROOT), *COMMANDS.values())


def test_a_row_gives_a_command_only_its_own_options():
    rows = re.findall(r"^\| `([a-z-]+(?: [a-z]+)?)\b(.*)", PAGE, re.MULTILINE)
    assert rows
    for name, row in rows:
        assert options_in(row) <= COMMANDS[name], name
