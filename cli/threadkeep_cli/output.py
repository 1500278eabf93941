"""Printing. Stored text is anyone's, so it reaches the terminal as text and never as markup or escape sequences."""

import json
import re
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from threadkeep.api.answers import Item, Memory

# Control characters, and the marks that reorder what stands around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PROGRESS_LINE_SECONDS = 5


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def totals(messages: int, memories: int, events: int = 0) -> str:
    said, kept = counted(messages, "message"), counted(memories, "memory", "memories")
    return f"{said}, {kept} and {counted(events, 'event')}" if events else f"{said} and {kept}"


def day_of(entry: "Memory | Item") -> date:
    """An event's own day, or else the day on which the entry was first said."""
    return getattr(entry, "on", None) or entry.created_at.date()


def label(entry: "Memory | Item") -> str:
    return one_line(f"{day_of(entry)} {entry.type or entry.kind}" + (f" by {entry.author}" if entry.author else ""))


def marks(**named: bool) -> str:
    return "".join(f", {name.replace('_', ' ')}" for name, is_set in named.items() if is_set)


def print_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    typer.echo(json.dumps(to_jsonable_python(value), indent=2))


def print_entry(heading: str, text: str, *, err: bool = False) -> None:
    """Every line of the text is indented, so that none can pose as another entry."""
    typer.echo(typer.style(one_line(heading), dim=True), err=err)
    typer.echo(textwrap.indent(printable(text), "  "), err=err)


@contextmanager
def progress(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, or a line now and then if that is no terminal. Yields the function that advances it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    if not console.is_terminal:
        yield _progress_lines(title, total)
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda steps: bar.advance(task, steps)


def _progress_lines(title: str, total: int | None) -> Callable[[int], None]:
    done, shown_at = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, shown_at
        done += steps
        if time.monotonic() - shown_at >= _PROGRESS_LINE_SECONDS:
            shown_at = time.monotonic()
            typer.echo(f"{title}: {done:,}" + (f" of {max(total, done):,}" if total else ""), err=True)

    return advance
