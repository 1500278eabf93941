"""A nutrition coach on the openai SDK. Its memory comes from `base_url`, the key and `user`.

OPENAI_API_KEY=... threadkeep dev
export THREADKEEP_URL=... THREADKEEP_API_KEY=...   # `threadkeep dev` prints both
python examples/nutrition_coach.py ana

Tell it about an allergy, end it with Ctrl-D, start it again and ask for a snack.
"""

import os
import sys

from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam

COACH = "You are a nutrition coach. Be brief, and never suggest a food that the user cannot eat."


def main(name: str) -> None:
    client = OpenAI(base_url=f"{os.environ['THREADKEEP_URL']}/v1", api_key=os.environ["THREADKEEP_API_KEY"])
    model = client.models.list().data[0].id
    messages: list[ChatCompletionMessageParam] = [{"role": "system", "content": COACH}]
    for line in filter(None, map(str.strip, sys.stdin)):
        messages.append({"role": "user", "content": line})
        answer = client.chat.completions.create(model=model, messages=messages, user=f"user:{name}")
        messages.append({"role": "assistant", "content": answer.choices[0].message.content})
        print(f"coach: {answer.choices[0].message.content}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit("usage: nutrition_coach.py NAME"))
