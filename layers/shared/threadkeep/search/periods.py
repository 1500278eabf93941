"""Finds the stretch of the past that a query names."""

import re
from calendar import monthrange
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from threadkeep.search.vocabulary import MONTHS, WEEKDAYS

Days = tuple[date, date]  # The first day, and the day after the last.

DAY = timedelta(days=1)
YEARS_BACK = 6  # "In March" may mean any March that the scope has seen.

_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3, "few": 3} | {
    word: n for n, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1)
}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = "(?P<unit>day|week|month|year)s?"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|had|said|told|earlier|\w{3,}(?<!e)ed)\b")
# A quick test that spares most queries the patterns below.
_MAY_NAME_A_TIME = re.compile(
    rf"\d|day|week|month|year|night|morning|noon|evening|\b(?:{'|'.join(month[:3] for month in MONTHS)})"
)


class Period(NamedTuple):
    """In seconds since 1970."""

    start: float
    end: float


def named_periods(folded: str, now: datetime) -> list[Period]:
    """Each reading of the times named, the likeliest first. Days begin at midnight in the zone of `now`."""
    if not _MAY_NAME_A_TIME.search(folded):
        return []
    found: list[Days] = []
    for pattern, read in _READERS:
        while len(found) < 2 * YEARS_BACK and (match := re.search(rf"\b(?:{pattern})\b", folded)):
            found += [_shifted(days, folded[: match.start()]) for days in read(match, now.date())]
            folded = f"{folded[: match.start()]}|{folded[match.end() :]}"
    return [
        Period(*(datetime.combine(day, time(), now.tzinfo).timestamp() for day in days))
        for days in found
        if date(1970, 1, 2) < days[0] <= now.date()
    ]


def _shifted(days: Days, before: str) -> Days:
    """Reads "the week before 8 May" and "the Friday after 8 May"."""
    match = re.search(r"(day|week|weekend|month)s? (before|after) (?:the )?$", before[-40:])
    if not match:
        return days
    reach = DAY * (31 if match[1] == "month" else 7)
    return (days[0] - reach, days[1]) if match[2] == "before" else (days[0], days[1] + reach)


def _day(year: int, month: int, day: int) -> list[Days]:
    if not (1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]):
        return []
    return [(date(year, month, day), date(year, month, day) + DAY)]


def _month(year: int, month: int) -> Days:
    return date(year, month, 1), date(year, month, monthrange(year, month)[1]) + DAY


def _numeric(match: re.Match[str], today: date) -> list[Days]:
    first, second, last = map(int, re.findall(r"\d+", match[0]))
    if first > 99:
        return _day(first, second, last)
    return _day(last, second, first) + _day(last, first, second)  # Day first, or month first.


def _calendar(match: re.Match[str], today: date) -> list[Days]:
    named = match.groupdict()
    month = [name[:3] for name in MONTHS].index(named["month"][:3]) + 1
    years = [int(named["year"])] if named.get("year") else range(today.year, today.year - YEARS_BACK, -1)
    if named.get("day"):
        return [days for year in years for days in _day(year, month, int(named["day"]))]
    return [_month(year, month) for year in years]


def _year(match: re.Match[str], today: date) -> list[Days]:
    return [(date(int(match["year"]), 1, 1), date(int(match["year"]) + 1, 1, 1))]


def _counted(match: re.Match[str], today: date) -> list[Days]:
    unit = _UNIT_DAYS[match["unit"]]
    then = today - DAY * unit * (_COUNTS.get(match["count"] or "a") or int(match["count"]))
    if not match[0].endswith("ago"):
        return [(then, today + DAY)]
    slack = DAY * (unit if "few" in match[0] else unit // 2)
    return [(then - slack, then + slack + DAY)]


def _last_or_this(match: re.Match[str], today: date) -> list[Days]:
    back = match["which"] != "this"
    if match["unit"] == "year":
        return [(date(today.year - back, 1, 1), date(today.year - back + 1, 1, 1))]
    if match["unit"] == "month":
        within = today.replace(day=1) - DAY * back
        return [_month(within.year, within.month)]
    monday = today - DAY * (today.weekday() + 7 * back)
    return [(monday + DAY * (5 if match["unit"] == "weekend" else 0), monday + 7 * DAY)]


def _one_day(match: re.Match[str], today: date) -> list[Days]:
    if weekday := match["weekday"]:
        back = (today.weekday() - WEEKDAYS.index(weekday) - 1) % 7 + 1
    else:
        back = 2 if "before" in match[0] else 1 if re.match("yesterday|last", match[0]) else 0
    return [(today - DAY * back, today - DAY * (back - 1))]


def _if_looking_back(read: "Reader") -> "Reader":
    """ "What should I cook today?" is no question about today's messages."""
    return lambda match, today: read(match, today) if _LOOKS_BACK.search(match.string) else []


Reader = Callable[[re.Match[str], date], list[Days]]
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
_READERS: list[tuple[str, Reader]] = [
    (r"(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d", _numeric),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (rf"(?:in|during|last|since|from|of|early|late|mid)[ -]{_MONTH}", _calendar),
    (rf"(?:in|during|of|from|summer|winter|spring|autumn|fall) {_YEAR}", _year),
    (rf"{_COUNT} {_UNIT} ago", _counted),
    (rf"(?:past|(?<=in the )last|last(?= \w+ \w+s\b)) (?:{_COUNT} )?{_UNIT}", _counted),
    (r"(?P<which>last|previous) (?P<unit>weekend|week|month|year)(?! of\b)", _last_or_this),
    (r"(?P<which>this) (?P<unit>weekend|week|month|year)", _if_looking_back(_last_or_this)),
    (rf"day before yesterday|yesterday|last night|last {_WEEKDAY}", _one_day),
    (rf"today|this (?:morning|afternoon|evening)|on {_WEEKDAY}", _if_looking_back(_one_day)),
]
