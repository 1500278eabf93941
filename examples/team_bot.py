"""A team's bot that calls its own model, and uses Threadkeep for commands, recall and storing turns.

THREADKEEP_NOTE_WRITERS=ana threadkeep dev
export THREADKEEP_URL=... THREADKEEP_API_KEY=... OPENAI_API_KEY=...
python examples/team_bot.py ops monday ana

Say "remember that staging is read-only on Fridays", then ask about it in another thread of that channel.
"""

import os
import sys

from openai import OpenAI

from threadkeep import Client

PERSONA = {"role": "system", "content": "You are the team's assistant. When you rely on a note, give its date."}


def answer(memory: Client, model: OpenAI, scope: str, thread: str, author: str, text: str) -> str:
    if reply := memory.command(scope, text, thread=thread, author=author).reply:
        return reply
    # The prompt holds the pinned notes, the thread so far, what was recalled and the message, with secrets masked.
    prompt = memory.recall(scope, text, thread=thread, author=author).prompt
    completion = model.chat.completions.create(
        model=os.environ.get("BOT_MODEL", "gpt-6-luna"),
        messages=[PERSONA, *(message.model_dump() for message in prompt)],
    )
    reply = completion.choices[0].message.content or "I have no answer to that."
    turn = [{"role": "user", "content": text, "author": author}, {"role": "assistant", "content": reply}]
    memory.append(scope, turn, thread=thread)
    return reply


def main(channel: str, thread: str, author: str) -> None:
    with Client() as memory, OpenAI() as model:
        scope = f"channel:{channel}"
        memory.configure_scope(scope, shared=True)  # A shared scope learns only what its note writers ask it to.
        for line in filter(None, map(str.strip, sys.stdin)):
            print(f"bot: {answer(memory, model, scope, thread, author, line)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:] if len(sys.argv) == 4 else sys.exit("usage: team_bot.py CHANNEL THREAD AUTHOR"))
