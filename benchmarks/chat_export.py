"""Measures the peak memory and the CPU time with which `threadkeep import` reads a large export of ChatGPT.

    uv run python benchmarks/chat_export.py [MEGABYTES | largest]

It makes up a zip with that much JSON, and runs `import --dry-run`, which checks it and then makes every record.
`largest` makes two conversations at the limit instead, each a single answer.
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.rig.chat_text import ChatText
from tests.cli.chat_exports import chatgpt, node
from tests.harness.dev import THREADKEEP
from threadkeep.domain.limits import CONVERSATION_CHARS

TURNS = 10


def conversation(text: ChatText) -> dict:
    """Each turn has a question, a search with its results, and a long answer with a citation."""
    nodes = []
    for _ in range(TURNS):
        results = [{"url": "https://example.org/", "snippet": text.message()} for _ in range(20)]
        answer = " ".join(text.message() for _ in range(10)) + " \ue200cite\ue202turn0search0\ue201 🐝"
        nodes += [node("user", text.message()), node("tool", metadata={"results": results}), node("assistant", answer)]
    return chatgpt(*nodes, id="ID")


def write_export(path: Path, size: int) -> int:
    """Returns how many messages it holds."""
    text = ChatText(1)
    samples = [json.dumps(conversation(text)) for _ in range(20)]
    count = 0
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("conversations.json", "w", force_zip64=True) as file:
            while size > 0:
                entry = samples[count % len(samples)].replace('"ID"', f'"{count}"')
                size -= file.write((("," if count else "[") + entry).encode())
                count += 1
            file.write(b"]")
        return count * TURNS * 2


def write_largest(path: Path) -> None:
    """The emoji makes Python keep four bytes for each character, and each kind of citation costs a copy."""
    answer = "Bees hum. " * (CONVERSATION_CHARS // 10 - 100) + "🐝 【1†source】 \ue200cite\ue201 \n"
    entry = json.dumps(chatgpt("Hi", answer), ensure_ascii=False)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(2):
            archive.writestr(f"conversations-{number}.json", entry.replace('"c1"', f'"{number}"'))


def main() -> None:
    size = sys.argv[1] if sys.argv[1:] else "400"
    with tempfile.TemporaryDirectory() as folder:
        path, messages = Path(folder, "export.zip"), 4
        if size == "largest":
            write_largest(path)
        else:
            messages = write_export(path, int(size) * 1_000_000)
        command = subprocess.Popen([*THREADKEEP, "import", path, "-s", "ana", "--dry-run"], stdout=subprocess.PIPE)
        records = sum(1 for _ in command.stdout)
        _, status, usage = os.wait4(command.pid, 0)
    if status or records < messages:
        sys.exit(f"The import failed, or gave {records:,} of {messages:,} messages.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"{size}: {records:,} messages, {peak:.0f} MB at the peak, {usage.ru_utime + usage.ru_stime:.1f} s")


if __name__ == "__main__":
    main()
