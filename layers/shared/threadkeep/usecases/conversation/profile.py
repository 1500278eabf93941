"""Fit the profile and the pinned memories into their room, and count the pinned ones that do not fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from threadkeep.api.answers import ProfileEntry
from threadkeep.domain.limits import PROFILE_BYTES, PROFILE_ENTRIES
from threadkeep.domain.snapshot import Profile
from threadkeep.search.context import memory_line
from threadkeep.search.needs import is_about_health
from threadkeep.text.cleaning import size


@dataclass(frozen=True)
class Fitted:
    """The entries of a profile that fit, each with its line for the prompt."""

    entries: list[ProfileEntry]
    lines: list[str]
    pinned_left_out: int
    is_full: bool  # Whether the scope may hold more than it has room for.

    @cached_property
    def bytes(self) -> int:
        return sum(size(line) + 1 for line in self.lines)

    @property
    def lines_in_order(self) -> list[str]:
        """Pinned first, then oldest first: of two entries that disagree, the model is told that the later holds."""
        pairs = zip(self.entries, self.lines, strict=True)
        return [line for _, line in sorted(pairs, key=lambda pair: (not pair[0].pinned, pair[0].stated_at))]


def fit_profile(profiles: Sequence[Profile], now: datetime, zone: ZoneInfo, labels: Mapping[str, str]) -> Fitted:
    """Merges the scope's own profile with those after it, pinned entries first, as far as there is room."""
    entries = [entry for profile in profiles for entry in profile.memories]
    # A cached profile can outlast a passing state.
    expired = {entry.id for entry in entries if entry.expires_at is not None and entry.expires_at <= now}
    pinned_count = sum(p.pinned_count for p in profiles) - sum(e.pinned and e.id in expired for e in entries)
    current = sorted((entry for entry in entries if entry.id not in expired), key=lambda entry: not entry.pinned)
    lines = [memory_line(one.text, one.author, one.stated_at.astimezone(zone).date(), labels) for one in current]
    return _fit(list(zip(current, lines, strict=True)), pinned_count, PROFILE_BYTES)


def shortened(profile: Fitted, max_bytes: int, *, pinned_only: bool) -> Fitted:
    """As much of the profile as fits a smaller room."""
    pairs = [pair for pair in zip(profile.entries, profile.lines, strict=True) if pair[0].pinned or not pinned_only]
    return _fit(pairs, sum(entry.pinned for entry in profile.entries) + profile.pinned_left_out, max_bytes)


def _fit(candidates: Sequence[tuple[ProfileEntry, str]], pinned_count: int, room: int) -> Fitted:
    costs = {entry.id: size(line) + 1 for entry, line in candidates}
    entries = [entry for entry, _ in candidates]
    pins = [entry for entry in entries if entry.pinned]
    if len(pins) > PROFILE_ENTRIES or sum(costs[pin.id] for pin in pins) > room:
        pins = _most_needed_first(pins)
    chosen: set[str] = set()
    for entry in [*pins, *(entry for entry in entries if not entry.pinned)]:
        if costs[entry.id] <= room and len(chosen) < PROFILE_ENTRIES:
            chosen.add(entry.id)
            room -= costs[entry.id]
    kept = [(entry, line) for entry, line in candidates if entry.id in chosen]
    left_out = pinned_count - sum(entry.pinned for entry, _ in kept)
    is_full = len(kept) < len(candidates) or len(kept) == PROFILE_ENTRIES
    return Fitted([entry for entry, _ in kept], [line for _, line in kept], left_out, is_full)


def _most_needed_first(pins: Sequence[ProfileEntry]) -> list[ProfileEntry]:
    """The newest, then those about health, then the others from new to old."""
    newest_first = sorted(pins, key=lambda pin: pin.stated_at)[::-1]
    return [*newest_first[:1], *sorted(newest_first[1:], key=lambda pin: not is_about_health(pin.text))]
