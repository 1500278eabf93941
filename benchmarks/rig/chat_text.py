"""Seeded made-up chat, with the lengths and word frequencies of real chat and no meaning."""

import itertools
import random
from datetime import UTC, datetime, timedelta
from typing import Any

_COMMON = (  # noqa: SIM905
    "I the to and a you it that my is of for so in with have was your me on this we be at but about really just what"
).split()
_OPENINGS = ("What did I say about", "When was the", "Do you remember my", "Why did we change the", "Who told me about")
_VOCABULARY = 6000
_THREAD_MESSAGES = 24


class ChatText:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
        spelling = random.Random(0)
        self._words = ["".join(spelling.choices(syllables, k=spelling.choice((2, 3, 3)))) for _ in range(_VOCABULARY)]
        self._zipf = list(itertools.accumulate(1 / (rank + 8) for rank in range(_VOCABULARY)))

    def _rare(self, count: int) -> list[str]:
        return self._random.choices(self._words, cum_weights=self._zipf, k=count)

    def message(self) -> str:
        """About 145 characters, half of its words common ones."""
        count = self._random.randint(6, 22)
        words = [*self._rare(count), *self._random.choices(_COMMON, k=count)]
        self._random.shuffle(words)
        return " ".join(words) + self._random.choice("..!?")

    def question(self) -> str:
        return f"{self._random.choice(_OPENINGS)} {' '.join(self._rare(self._random.randint(3, 5)))}?"

    def subject(self) -> str:
        return " ".join(self._rare(2))

    def turn(self) -> list[dict[str, str]]:
        return [{"role": role, "content": self.message()} for role in ("user", "assistant")]

    def threads(self, messages: int) -> list[list[dict[str, Any]]]:
        """Conversations a few days apart."""
        start = datetime(2025, 1, 1, 9, tzinfo=UTC)
        rows = [
            {
                "role": "assistant" if n % 2 else "user",
                "content": self.message(),
                "created_at": (start + timedelta(days=n // _THREAD_MESSAGES % 700, minutes=n % 60)).isoformat(),
            }
            for n in range(messages)
        ]
        return [rows[n : n + _THREAD_MESSAGES] for n in range(0, messages, _THREAD_MESSAGES)]
