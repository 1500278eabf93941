"""Some open models write their thinking into the answer, ahead of its text."""

import re

THINKING = re.compile(r"\A\s*<think>.*?</think>\s*", re.DOTALL)
THINKING_START = "<think>"


def without_thinking(content: str) -> str:
    """The text of an answer. One that ended while the model was still thinking has none."""
    text, thoughts = THINKING.subn("", content)
    return "" if not thoughts and text.lstrip().startswith(THINKING_START) else text
