"""`threadkeep dev`: the whole product on this computer."""

import os
import signal
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from threadkeep_local.stack import Stack

DEFAULT_PORT = 8787


def dev(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 picks a free one.")
    ] = DEFAULT_PORT,
    data: Annotated[
        Path | None, typer.Option(help="The folder that keeps the data.", show_default="your user data folder")
    ] = None,
) -> None:
    """Run Threadkeep on this computer. Needs no Docker, account or key."""
    import platformdirs

    from threadkeep_local.running import RunningDev, announce

    folder = (data or platformdirs.user_data_path("threadkeep")).expanduser().absolute()
    with suppress(KeyboardInterrupt), local_stack(folder, port, dict(os.environ)) as stack, ExitStack() as listed:
        try:
            listed.enter_context(announce(RunningDev(stack.url, stack.key), stack.queues))
        except OSError as error:
            typer.echo(f"Other commands will need THREADKEEP_URL and THREADKEEP_API_KEY: {error}", err=True)
        typer.echo(_summary(stack, folder))
        while True:
            time.sleep(1)


def _summary(stack: "Stack", folder: Path) -> str:
    key = "your THREADKEEP_API_KEY" if os.environ.get("THREADKEEP_API_KEY") else stack.key
    no_model = "none. Recall works; for replies and extraction, set OPENAI_API_KEY or OPENAI_BASE_URL"
    rows = {
        "Console": f"{stack.url}/console",
        "API key": key,
        "Chat model": stack.settings.get("THREADKEEP_CHAT_MODEL", "the default") if stack.has_chat_model else no_model,
        "Embeddings": stack.settings["THREADKEEP_EMBEDDING_MODEL"],
        "Data": folder,
        "Log": stack.log,
    }
    lines = [f"  {name:<11} {value}" for name, value in rows.items()]
    return "\n".join([f"Threadkeep is running at {typer.style(stack.url, bold=True)}", *lines, "Press Ctrl-C to stop."])


@contextmanager
def local_stack(data: Path, port: int, environment: dict[str, str]) -> Iterator["Stack"]:
    """Runs the stack behind a progress display. Any signal to stop arrives as KeyboardInterrupt."""
    from rich.console import Console
    from rich.text import Text

    if sys.platform == "win32":
        raise SystemExit("The local stack needs Linux or macOS. On Windows, run it under WSL.")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    sys.setswitchinterval(0.001)  # The gateway shares this process with the helpers, and must not wait 5 ms on them.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # They would be drawn over ours.
    warnings.filterwarnings("ignore", "Cannot enable progress bars")

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    printed: set[str] = set()
    with ExitStack() as running:
        with console.status("Starting") as status:
            from threadkeep_local.errors import StackError
            from threadkeep_local.stack import run_stack

            def progress(step: str) -> None:
                if console.is_terminal:
                    status.update(Text(step))
                elif (title := step.partition(":")[0]) not in printed:  # A log gets each step once, without counts.
                    printed.add(title)
                    console.print(title)

            try:
                stack = running.enter_context(run_stack(data, port, environment, progress, console.print))
            except StackError as error:
                raise SystemExit(str(error)) from None
        yield stack
