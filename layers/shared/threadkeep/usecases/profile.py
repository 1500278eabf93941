"""Fit the profile and the pinned memories into their room, and count the pinned ones that do not fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from threadkeep.models import Profile
from threadkeep.schemas import ProfileEntry
from threadkeep.search.context import memory_line
from threadkeep.text.cleaning import size

PROFILE_ENTRIES = 50
PROFILE_BYTES = 12_000


@dataclass(frozen=True)
class Fitted:
    entries: list[ProfileEntry]
    lines: list[str]
    pinned_left_out: int

    @property
    def ids(self) -> set[str]:
        return {entry.id for entry in self.entries}

    @property
    def lines_in_order(self) -> list[str]:
        """Pinned first, then oldest first: of two entries that disagree, the model is told that the later holds."""
        pairs = zip(self.entries, self.lines, strict=True)
        return [line for _, line in sorted(pairs, key=lambda pair: (not pair[0].pinned, pair[0].stated_at))]


def fit_profile(profiles: Sequence[Profile], now: datetime, zone: ZoneInfo) -> Fitted:
    """`profiles` is the scope's own, then those of the scopes read beside it."""
    entries = [entry for profile in profiles for entry in profile.memories]
    # A cached profile can outlast a passing state.
    lapsed = {entry.id for entry in entries if entry.expires_at is not None and entry.expires_at <= now}
    pinned_count = sum(p.pinned_count for p in profiles) - sum(e.pinned and e.id in lapsed for e in entries)
    current = sorted((entry for entry in entries if entry.id not in lapsed), key=lambda entry: not entry.pinned)
    return _fit(((e, memory_line(e, zone)) for e in current[:PROFILE_ENTRIES]), pinned_count, PROFILE_BYTES)


def fit_pinned(profile: Fitted, max_bytes: int) -> Fitted:
    pinned = [(entry, line) for entry, line in zip(profile.entries, profile.lines, strict=True) if entry.pinned]
    return _fit(pinned, len(pinned) + profile.pinned_left_out, max_bytes)


def _fit(candidates: Iterable[tuple[ProfileEntry, str]], pinned_count: int, room: int) -> Fitted:
    entries, lines = [], []
    for entry, line in candidates:
        if (cost := size(line) + 1) <= room:
            entries.append(entry)
            lines.append(line)
            room -= cost
    return Fitted(entries, lines, pinned_count - sum(entry.pinned for entry in entries))
