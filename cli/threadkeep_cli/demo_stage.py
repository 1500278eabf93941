"""What the demo's stories are played with: calls to the HTTP API, and ways to show their answers."""

import time
from typing import Any

import urllib3
from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

WAIT_SECONDS = 120


class Stage:
    def __init__(self, url: str, key: str, has_model: bool) -> None:
        self.has_model = has_model
        self.console = Console(markup=False, highlight=False, emoji=False)
        self.console.width = min(self.console.width, 110)
        self._url = url
        self._http = urllib3.PoolManager(headers={"Authorization": f"Bearer {key}"}, retries=False)

    def call(self, method: str, path: str, **fields: Any) -> Any:
        answer = self._send(method, path, fields)
        if "error" in answer:
            raise SystemExit(f"{method} {path} failed: {answer['error']['message']}")
        return answer

    def _send(self, method: str, path: str, fields: dict[str, Any]) -> Any:
        if method in ("GET", "DELETE"):
            response = self._http.request(method, self._url + path, fields=fields)
        else:
            response = self._http.request(method, self._url + path, json=fields)
        answer = response.json() if response.data else {}
        return {"error": answer} if response.status >= 400 and "error" not in answer else answer

    def wait_until_done(self, scope: str, backlog: str, doing: str) -> None:
        """Waits until the queue has worked off `unembedded` or `unextracted`, or has reported a failure."""
        deadline = time.monotonic() + WAIT_SECONDS
        with self.console.status(doing):
            while (status := self.call("GET", "/v1/status", scope=scope))[backlog]:
                if status.get("last_failure") or time.monotonic() > deadline:
                    self.aside(f"{doing} did not finish: {status.get('last_failure') or 'it is taking too long'}")
                    return
                time.sleep(0.05)

    def title(self, text: str) -> None:
        self.console.print()
        self.console.rule(Text(text, "bold"), align="left", style="cyan")

    def step(self, text: str) -> None:
        self.console.print()
        self.console.print(text, style="bold")

    def aside(self, text: str) -> None:
        self._show(Text(text, "dim"))

    def says(self, speaker: str, text: str, style: str = "cyan") -> None:
        line = Table.grid(padding=(0, 1))
        line.add_column(style=style, width=12)
        line.add_column(overflow="fold")
        line.add_row(Text(speaker), _plain(text))
        self._show(line)

    def command(self, speaker: str, message: str, **fields: Any) -> str:
        """Sends a remember or forget command, which Threadkeep answers itself."""
        self.says(speaker, message)
        reply: str = self.call("POST", "/v1/commands", message=message, **fields)["reply"]
        self.says("Threadkeep", reply, "green")
        return reply

    def ask(self, speaker: str, message: str, **fields: Any) -> None:
        """Shows the prompt that a message leads to and, if there is a model, its answer."""
        self.says(speaker, message)
        prompt = self.call("POST", "/v1/recall", query=message, **fields)["prompt"]
        parts = Table.grid(padding=(0, 1))
        parts.add_column(style="magenta", width=10)
        parts.add_column(overflow="fold")
        for part in prompt:
            parts.add_row(part["role"], _plain(part["content"]))
        title = "The prompt for the model"
        self._show(Panel(parts, title=title, title_align="left", box=box.ROUNDED, border_style="dim"))
        if self.has_model:
            with self.console.status("Asking the model"):
                answer = self._send("POST", "/v1/reply", {"message": message, **fields})
            if "error" in answer:
                self.aside(f"The model gave no answer: {answer['error']['message']}")
            else:
                self.says("Model", answer["reply"], "green")

    def memories(self, scope: str) -> None:
        table = Table("Kind", "Memory", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for memory in self.call("GET", "/v1/memories", scope=scope)["memories"]:
            table.add_row(f"{memory['kind']}, pinned" if memory["pinned"] else memory["kind"], _plain(memory["text"]))
        self._show(table)

    def timeline(self, scope: str) -> None:
        """Every version of every memory by day, then the history of each value that changed."""
        found = self.call("GET", "/v1/memories", scope=scope, status="all")["memories"]
        table = Table("Day", "Type", "Memory", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for memory in sorted(found, key=_day):
            mark = ", earlier value" if memory["status"] == "replaced" else ", pinned" if memory["pinned"] else ""
            table.add_row(_day(memory), memory["type"] + mark, _plain(memory["text"]))
        self._show(table)
        successors = {memory["replaced_by"] for memory in found}
        for latest in (memory for memory in found if memory["id"] in successors and memory["status"] == "current"):
            versions = self.call("GET", f"/v1/memories/{latest['id']}/history")["memories"]
            self.says("History", " → ".join(version["text"] for version in versions))

    def _show(self, content: RenderableType) -> None:
        self.console.print(Padding(content, (0, 0, 0, 2), expand=False))


def _day(memory: dict[str, Any]) -> str:
    return str(memory["on"] or memory["created_at"][:10])


def _plain(text: str) -> Text:
    """A model's text must not reach the terminal as escape codes."""
    return Text("".join(character for character in text if character.isprintable() or character == "\n"))
