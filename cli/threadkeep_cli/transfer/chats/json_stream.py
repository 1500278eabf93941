"""Read a long JSON list one entry at a time.

The standard library parses each entry. ijson would stream too, but it garbles or refuses half a surrogate pair, which
is what an answer that was stopped within an emoji ends in.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from threadkeep.domain.limits import CONVERSATION_CHARS, CONVERSATION_VALUES
from threadkeep_cli.transfer.rows import BadFile

_CHUNK_CHARS = 1 << 20
_LONGEST_TOKEN = 16  # An error this near the end of what was read may only be a literal or an escape cut in two.
_SPACE = re.compile(r"[ \t\r\n]*+")
_INSIDE_STRING = re.compile(r'(?:[^"\\]++|\\.)*+', re.DOTALL)
_OUTSIDE_STRING = re.compile(r'[^"\[\]{}]*+')
_DECODER = json.JSONDecoder(strict=False)
_CUT_SHORT = "its JSON stops in the middle, so it was cut short. Download it again."


class Unreadable(NamedTuple):
    """Stands for an entry that was passed over."""

    cause: str


def entries(read: Callable[[int], str]) -> Iterator[Any]:
    """The entries of each list at the top of the text, and each other value there."""
    text = _Text(read)
    while text.peek():
        if not text.take("["):
            yield text.value()
        elif not text.take("]"):
            yield text.value()
            while not text.take("]"):
                if not text.take(","):
                    raise text.invalid("Expecting ',' delimiter") if text.peek() else BadFile(_CUT_SHORT)
                yield text.value()


class _Text:
    def __init__(self, read: Callable[[int], str]) -> None:
        self._read = read
        self._held = ""
        self._at = 0
        self._dropped = 0

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while not self._pass(_SPACE) and self._more():
            pass
        return self._held[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._held, self._at)
                length = end - self._at
                may_go_on = isinstance(value, int | float) and end > len(self._held) - _LONGEST_TOKEN
                if may_go_on and self._more():
                    continue
                self._at += length
                if length > _CHUNK_CHARS:
                    self._drop_passed()
                return value
            except json.JSONDecodeError as error:
                if not error.msg.startswith("Unterminated") and error.pos < len(self._held) - _LONGEST_TOKEN:
                    self._at = error.pos
                    raise self.invalid(error.msg) from None
            except (RecursionError, ValueError):
                return self._skip("its JSON is nested too deeply, or a number in it is too long")
            if (held := len(self._held) - self._at) >= CONVERSATION_CHARS:
                return self._skip(f"it is over {CONVERSATION_CHARS:,} characters of JSON")
            # Growing by a share of what is held keeps the time of all these tries linear.
            if not self._more(min(max(held // 2, _CHUNK_CHARS), CONVERSATION_CHARS - held)):
                raise BadFile(_CUT_SHORT)
            if held > _CHUNK_CHARS and sum(map(self._held.count, ",[{")) > CONVERSATION_VALUES:
                return self._skip(f"it has over {CONVERSATION_VALUES:,} values")

    def invalid(self, cause: str) -> BadFile:
        return BadFile(f"character {self._dropped + self._at + 1:,}: it is not valid JSON ({cause}).")

    def _skip(self, cause: str) -> Unreadable:
        """Finds the end of a value without holding it."""
        depth, in_string = 0, False
        for _ in range(2 * CONVERSATION_VALUES):
            while (mark := self._pass(_INSIDE_STRING if in_string else _OUTSIDE_STRING)) in ("", "\\"):
                if not self._more():
                    raise BadFile(_CUT_SHORT)
            self._at += 1
            in_string ^= mark == '"'
            depth += (mark in "[{") - (mark in "]}")
            if depth <= 0 and not in_string:
                return Unreadable(cause)
        raise BadFile(f"an entry is too large to read or to pass over: {cause}.")

    def _pass(self, run: re.Pattern[str]) -> str:
        """Moves past a run of characters, and returns the one after it, if that has been read."""
        if found := run.match(self._held, self._at):
            self._at = found.end()
        return self._held[self._at : self._at + 1]

    def _drop_passed(self) -> None:
        self._dropped += self._at
        self._held, self._at = self._held[self._at :], 0

    def _more(self, chars: int = 0) -> bool:
        self._drop_passed()
        self._held += (piece := self._read(chars or _CHUNK_CHARS))
        return bool(piece)
