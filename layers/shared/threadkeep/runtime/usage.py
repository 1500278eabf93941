"""Count what the models were asked: calls, tokens and their price."""

import re
import threading
import time
import uuid
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from threadkeep.runtime import variables

Purpose = Literal["reply", "extraction", "embedding"]

# Clients choose the names of models, and some servers answer to any.
_MODEL_NAME = re.compile(r"[!-~]{1,200}")
_MOST_TOTALS_A_DAY = 50
_OTHER_MODELS = "(other models)"


class Counts(NamedTuple):
    calls: int = 0
    unmeasured_calls: int = 0  # Those whose tokens the provider did not tell.
    input_tokens: int = 0
    cached_tokens: int = 0  # Part of the input.
    output_tokens: int = 0

    def plus(self, other: "Counts") -> "Counts":
        return Counts(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def dollars(self, model: str) -> float | None:
        """None if the model has no price."""
        if (price := (variables.MODEL_PRICES.value() or {}).get(model)) is None:
            return None
        fresh = self.input_tokens - self.cached_tokens
        return (fresh * price.input + self.cached_tokens * price.cached + self.output_tokens * price.output) / 1e6


class Account(NamedTuple):
    day: date
    purpose: Purpose
    model: str


class Total(NamedTuple):
    account: Account
    counts: Counts

    def row(self) -> dict[str, object]:
        return self.account._asdict() | self.counts._asdict()


class Tally:
    """One process's running totals. They only grow, so saving one twice, or late, does no harm."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.start_over()

    def start_over(self) -> None:
        self.id = uuid.uuid4()
        self._totals: dict[Account, Counts] = {}
        self._saved: dict[Account, Counts] = {}
        self._saved_at = -float("inf")

    def add(self, purpose: Purpose, model: str, counts: Counts) -> None:
        account = Account(datetime.now(UTC).date(), purpose, model)
        with self._lock:
            is_full = sum(known.day == account.day for known in self._totals) >= _MOST_TOTALS_A_DAY
            if account not in self._totals and (is_full or not _MODEL_NAME.fullmatch(model)):
                account = account._replace(model=_OTHER_MODELS)
            self._totals[account] = self._totals.get(account, Counts()).plus(counts)

    def unsaved(self) -> list[Total]:
        with self._lock:
            return [Total(*total) for total in self._totals.items() if self._saved.get(total[0]) != total[1]]

    def mark_saved(self, totals: Sequence[Total]) -> None:
        with self._lock:
            self._saved.update(totals)
            self._saved_at = time.monotonic()

    def seconds_since_saved(self) -> float:
        return time.monotonic() - self._saved_at


tally = Tally()
