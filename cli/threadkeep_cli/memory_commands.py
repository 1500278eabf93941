"""Talk to a scope, and add to, ask and remove from what it remembers."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from threadkeep_cli.connection import connected, fail
from threadkeep_cli.options import AsJson, Author, Scope, is_typed
from threadkeep_cli.output import counted, label, one_line, print_entry, print_json, printable

if TYPE_CHECKING:
    from threadkeep import Client
    from threadkeep.api.answers import Item, Reply

app = typer.Typer()


@app.command()
def chat(
    scope: Scope,
    message: Annotated[str | None, typer.Argument(help="One message. Without it, one for each line of input.")] = None,
    thread: Annotated[str, typer.Option(help="The conversation.")] = "main",
    author: Author = None,
    as_json: AsJson = False,
) -> None:
    """Talk to the bot, and see what it recalls."""
    with connected() as client:
        for line in _lines() if message is None else [message]:
            answer = _answer(client, scope, line, thread, author)
            if as_json:
                typer.echo(answer.model_dump_json(ensure_ascii=True))
                continue
            for item in answer.items:
                typer.secho(f"  recalled {label(item)}: {one_line(item.text)[:200]}", dim=True)
            if answer.reply:
                typer.echo(f"{typer.style('bot>', bold=True)} {printable(answer.reply)}")
            else:
                typer.echo("Stored. The service has no chat model; for replies, give it OPENAI_API_KEY.", err=True)
            _warn(answer.degraded)
            if not answer.stored:
                typer.echo("This turn could not be stored.", err=True)


def _lines() -> Iterator[str]:
    if is_typed():
        with suppress(ImportError):
            import readline  # noqa: F401  Gives input() its editing keys.
        typer.echo("Ctrl-D ends the chat.", err=True)
    with suppress(EOFError):
        while True:
            try:
                line = input("you> " if is_typed() else "")
            except UnicodeDecodeError:
                fail(f"The input is not {sys.stdin.encoding}. Save it in that encoding.")
            if line.strip():
                yield line


def _answer(client: "Client", scope: str, message: str, thread: str, author: str | None) -> "Reply":
    """Without a model the reply is empty, and the message is still kept."""
    from threadkeep.api.answers import Reply
    from threadkeep.api.ids import new_id
    from threadkeep.errors import NoModel

    message_id = new_id()
    with suppress(NoModel):
        return client.reply(scope, message, thread=thread, author=author, id=message_id)
    recalled = client.recall(scope, message)
    client.append(scope, [{"role": "user", "content": message, "author": author, "id": message_id}], thread=thread)
    return Reply(reply="", items=recalled.items, stored=True, degraded=recalled.degraded)


@app.command()
def remember(
    scope: Scope,
    text: Annotated[str, typer.Argument(help="The note.")],
    pin: Annotated[bool, typer.Option("--pin", help="Put it in every prompt of the scope.")] = False,
    author: Author = None,
    as_json: AsJson = False,
) -> None:
    """Save a note."""
    with connected() as client:
        memory = client.remember(scope, text, author=author, pinned=pin)
    if as_json:
        print_json(memory)
    else:
        typer.echo(f"Saved as {memory.id}.")


@app.command()
def recall(
    scope: Scope,
    query: Annotated[str, typer.Argument(help="A question or a message.")],
    thread: Annotated[str | None, typer.Option(help="Leave out what is in this thread's window.")] = None,
    also: Annotated[list[str] | None, typer.Option(help="Another scope to read. May be repeated.")] = None,
    max_tokens: Annotated[int | None, typer.Option(help="The budget.", show_default="1000")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what the bot would be given for a message."""
    with connected() as client:
        recalled = client.recall(scope, query, thread=thread, also=also, max_tokens=max_tokens)
    if as_json:
        print_json(recalled)
        return
    typer.echo(printable(recalled.context) or "Nothing was recalled.", err=not recalled.context)
    _warn(recalled.degraded)


@app.command()
def forget(
    scope: Scope,
    query: Annotated[str | None, typer.Argument(help="Lists the closest memories and messages to pick from.")] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", help="Forget this memory or message, unasked. May be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Forget memories or delete messages."""
    if (query is None) == (not ids):
        raise typer.BadParameter("give either a query or --id.")
    with connected() as client:
        items = [] if query is None else client.find_to_forget(scope, query)
        chosen = list(dict.fromkeys(ids or ([] if as_json else [item.id for item in _pick(items)])))
        if chosen and (missing := len(chosen) - client.forget(scope, chosen, query=query)) > 0 and ids:
            fail(f"--id: this scope has no memory or message for {missing} of these ids. See `memories` and `history`.")
    if as_json:
        print_json({"items": items, "forgotten": chosen})
    else:
        typer.echo(f"Forgot {counted(len(chosen), 'item')}." if chosen else "Nothing was forgotten.")


def _pick(items: list["Item"]) -> list["Item"]:
    for number, item in enumerate(items, 1):
        print_entry(f"{number}. {label(item)} {item.id}", item.text)
    if items and not is_typed():
        fail("Nothing was forgotten. Choose with --id.")
    by_number = {str(number): item for number, item in enumerate(items, 1)}
    while items:
        answer = typer.prompt("Forget which? Numbers, `all`, or Enter for none", default="", show_default=False)
        words = list(by_number) if answer.strip().lower() == "all" else answer.replace(",", " ").split()
        if by_number.keys() >= set(words):
            return [by_number[word] for word in words]
    return []


def _warn(degraded: list[Any]) -> None:
    if degraded:
        typer.echo(f"Answered without: {', '.join(degraded)}.", err=True)
