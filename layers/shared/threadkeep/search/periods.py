"""Finds the stretch of the past that a query names."""

import re
from calendar import monthrange
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from threadkeep.search.vocabulary import MONTHS, STOP_WORDS, WEEKDAYS
from threadkeep.search.words import terms

if TYPE_CHECKING:
    from threadkeep.search.languages.translation import Translation

Days = tuple[date, date]  # The first day, and the day after the last.

DAY = timedelta(days=1)
YEARS_BACK = 6  # "In March" may mean any March that the scope has seen.

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "a few": 3, "few": 3} | {
    word: n for n, word in enumerate(_NUMBERS, 1)
}
_UNIT_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "year": 365}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # North of the equator.
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = f"(?P<unit>{'|'.join(_UNIT_DAYS)})s?"
_SEASON = f"(?P<season>{'|'.join(_SEASON_STARTS)})"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_YEARS_AGO = {"this year": 0, "last year": 1, "year before last": 2}
_ANY_YEAR = rf"(?P<year>(?:19|20)\d\d|{'|'.join(_YEARS_AGO)})"
_BOTH_ENDS = re.compile(r"\b(?:between|from) (?P<start>.{3,25}?) (?:and|to|until|till|through) ")
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|had|said|told|earlier|\w{3,}(?<!e)ed)\b")
# A quick test that spares most queries the patterns below.
_MAY_NAME_A_TIME = re.compile(
    rf"\d|day|week|month|year|night|morning|noon|evening|ago|recently|lately|{_SEASON}"
    rf"|\b(?:{'|'.join(month[:3] for month in MONTHS)})"
)
# Without those that are words of the other languages too.
_ONLY_ENGLISH = STOP_WORDS - set(
    re.findall(r"\w+", "a also am an as be d do has he her in m me no on or re s so t was will")
)


class Period(NamedTuple):
    """In seconds since 1970."""

    start: float
    end: float


def named_periods(folded: str, now: datetime, written: str = "") -> list[Period]:
    """Each reading of the times named, the likeliest first. Days begin at midnight in the zone of `now`.

    `written` is the text before folding, whose accents tell "¿qué cené hoy?" from a question about what to cook.
    """
    translation = _translated(folded, written or folded)
    found = (translation and _read(translation.english, now)) or _read(folded, now)
    return [
        Period(*(datetime.combine(day, time(), now.tzinfo).timestamp() for day in days))
        for days in found
        if date(1970, 1, 2) < days[0] <= now.date()
    ]


def period_of_days(first: date | None, last: date | None, zone: tzinfo) -> Period:
    """From the start of one day to the end of another. An end that is missing or implausible lies far off."""
    earliest, latest = date(1900, 1, 1), date(2200, 1, 1)
    start = min(max(first or earliest, earliest), latest)
    end = max(min(last or latest, latest) + DAY, start)
    return Period(*(datetime.combine(day, time(), zone).timestamp() for day in (start, end)))


def foreign_time_terms(folded: str) -> set[str]:
    """The terms that only name a time, in a language other than English."""
    translation = _translated(folded, folded)
    return terms(folded).keys() - terms(translation.rest).keys() if translation else set()


def _translated(folded: str, written: str) -> "Translation | None":
    words = re.findall(r"\w+", folded)
    english = sum(word in _ONLY_ENGLISH for word in words)
    if len(words) <= (6 * english if english > 1 else 3 * english) and max(folded, default="") < "\u3041":
        return None  # Plainly English, which need not wait for the other languages to load.
    from threadkeep.search.languages.translation import translate_times

    return translate_times(folded, written)


def _read(english: str, now: datetime) -> list[Days]:
    return (_stretch(english, now) or _all_named(english, now)) if _MAY_NAME_A_TIME.search(english) else []


def _all_named(folded: str, now: datetime) -> list[Days]:
    found: list[Days] = []
    for pattern, read in _READERS:
        while len(found) < 2 * YEARS_BACK and (match := re.search(rf"\b(?:{pattern})\b", folded)):
            found += [_shifted(days, folded[: match.start()]) for days in read(match, now)]
            folded = f"{folded[: match.start()]}|{folded[match.end() :]}"
    return found


def _stretch(folded: str, now: datetime) -> list[Days]:
    """Reads "between March and May 2023" and "since Monday"."""
    if (both := _BOTH_ENDS.search(folded)) and (last := _latest(folded[both.end() :], now)):
        # A start without its year is the last such day before the end.
        starts = (_latest(both["start"], then) for then in (now, datetime.combine(last[0], time(), now.tzinfo)))
        return [(first[0], last[1]) for first in starts if first and first[0] <= last[0]][:1]
    if (since := re.search(r"\bsince ", folded)) and (first := _latest(folded[since.end() :], now)):
        return [(first[0], now.date() + DAY)]
    return []


def _latest(text: str, now: datetime) -> Days | None:
    """The last time up to `now` that the text's first words can mean."""
    for pattern, read in _READERS:
        for opening in ("", "in ", "last "):  # A bare month, year or weekday is a time only in such a place.
            if match := re.match(rf"(?:{pattern})\b", opening + text.removeprefix("the ")):
                return next((days for days in read(match, now) if days[0] <= now.date()), None)
    return None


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
    """`month` may lie outside 1 to 12, and then counts on into another year."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return date(year, month, 1), date(year, month, monthrange(year, month)[1]) + DAY


def _numeric(match: re.Match[str], now: datetime) -> list[Days]:
    first, second, last = map(int, re.findall(r"\d+", match[0]))
    if first > 99:
        return _day(first, second, last)
    last += 2000 * (last < 100)
    return _day(last, second, first) + _day(last, first, second)  # Day first, or month first.


def _calendar(match: re.Match[str], now: datetime) -> list[Days]:
    named = match.groupdict()
    month = [name[:3] for name in MONTHS].index(named["month"][:3]) + 1
    years = [_year_of(named["year"], now)] if named.get("year") else range(now.year, now.year - YEARS_BACK, -1)
    if named.get("day"):
        return [days for year in years for days in _day(year, month, int(named["day"]))]
    return [_month(year, month) for year in years]


def _year_of(name: str, now: datetime) -> int:
    return now.year - _YEARS_AGO[name] if name in _YEARS_AGO else int(name)


def _day_of_month(match: re.Match[str], now: datetime) -> list[Days]:
    day = int(match["day"])
    first = _month(now.year, now.month - (day > now.day))[0]
    return _day(first.year, first.month, day)


def _season(match: re.Match[str], now: datetime) -> list[Days]:
    start = (_SEASON_STARTS[match["season"]] + 6 * _is_southern(str(now.tzinfo)) - 1) % 12 + 1
    if named := match.groupdict().get("year"):
        year = _year_of(named, now)
        years = [year, year - 1] if start == 12 else [year]  # It may begin or end in that year.
    else:
        years = [now.year - back for back in range(YEARS_BACK)]
    seasons = [(_month(year, start)[0], _month(year, start + 2)[1]) for year in years]
    return [days for days in seasons if days[1] <= now.date() or not match[0].startswith("last")]


@cache
def _is_southern(zone: str) -> bool:
    places = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    return re.search(rf"\t-[\d+-]+\t{re.escape(zone)}\s", places) is not None


def _year(match: re.Match[str], now: datetime) -> list[Days]:
    return [(date(int(match["year"]), 1, 1), date(int(match["year"]) + 1, 1, 1))]


def _counted(match: re.Match[str], now: datetime) -> list[Days]:
    today, unit = now.date(), _UNIT_DAYS[match["unit"]]
    then = today - DAY * unit * _count(match)
    if not match[0].endswith("ago"):
        return [(then, today + DAY)]
    slack = DAY * (unit if "few" in match[0] else unit // 2)
    return [(then - slack, then + slack + DAY)]


def _last_or_this(match: re.Match[str], now: datetime) -> list[Days]:
    today, back = now.date(), 2 if match["which"] == "before last" else match["which"] != "this"
    if match["unit"] == "year":
        return [(date(today.year - back, 1, 1), date(today.year - back + 1, 1, 1))]
    if match["unit"] == "month":
        return [_month(today.year, today.month - back)]
    monday = today - DAY * (today.weekday() + 7 * back)
    return [(monday + DAY * (5 if match["unit"] == "weekend" else 0), monday + 7 * DAY)]


def _day_of_week(match: re.Match[str], now: datetime) -> list[Days]:
    weeks_back = 2 if "before" in match[0] else "last" in match[0]
    day = now.date() + DAY * (WEEKDAYS.index(match["weekday"]) - now.weekday() - 7 * weeks_back)
    return [(day, day + DAY)]


def _one_day(match: re.Match[str], now: datetime) -> list[Days]:
    today = now.date()
    if weekday := match["weekday"]:
        back = (today.weekday() - WEEKDAYS.index(weekday) - 1) % 7 + 1
    else:
        back = 2 if "before" in match[0] else 1 if re.match("yesterday|last", match[0]) else 0
    return [(today - DAY * back, today - DAY * (back - 1))]


def _recent(days: int) -> "Reader":
    return lambda _, now: [(now.date() - DAY * days, now.date() + DAY)]


def _hours_ago(match: re.Match[str], now: datetime) -> list[Days]:
    day = (now - timedelta(**{f"{match['unit']}s": _count(match)})).date()
    return [(day, day + DAY)]


def _count(match: re.Match[str]) -> int:
    return _COUNTS.get(match["count"] or "a") or int(match["count"])


def _if_looking_back(read: "Reader") -> "Reader":
    """ "What should I cook today?" is no question about today's messages."""
    return lambda match, now: read(match, now) if _LOOKS_BACK.search(match.string) else []


Reader = Callable[[re.Match[str], datetime], list[Days]]
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
_READERS: list[tuple[str, Reader]] = [
    (r"(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d|\d\d?/\d\d?/\d\d", _numeric),
    (rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?!-)", lambda match, _: [_month(int(match["year"]), int(match["month"]))]),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_ANY_YEAR})?", _calendar),
    (rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_ANY_YEAR})?", _calendar),
    (rf"{_MONTH},? (?:of )?{_ANY_YEAR}", _calendar),
    (rf"(?:in|during|last|since|from|of|early|late|mid)[ -]{_MONTH}", _calendar),
    (rf"{_SEASON},? (?:of )?{_ANY_YEAR}", _season),
    (rf"last {_SEASON}", _season),
    (rf"(?:this|(?:in|over|during)(?: the)?) {_SEASON}", _if_looking_back(_season)),
    (rf"(?:in|during|of|from) {_YEAR}", _year),
    (rf"{_COUNT} (?P<unit>hour|minute)s? ago", _hours_ago),
    (rf"{_WEEKDAY} (?:of )?(?:last week|week before last)", _day_of_week),
    (rf"{_WEEKDAY} (?:of )?this week", _if_looking_back(_day_of_week)),
    (r"(?P<unit>weekend|week|month|year) (?P<which>before last)(?! \w+day)", _last_or_this),
    (r"(?P<which>over|at|on) the (?P<unit>weekend)(?! (?:of|before|after)\b)", _if_looking_back(_last_or_this)),
    (rf"{_COUNT} {_UNIT} ago", _counted),
    (rf"(?:past|(?<=in the )last|last(?= \w+ \w+s\b)) (?:{_COUNT} )?{_UNIT}", _counted),
    (r"(?P<which>last|previous) (?P<unit>weekend|week|month|year)(?! of\b)", _last_or_this),
    (r"(?P<which>this) (?P<unit>weekend|week|month|year)", _if_looking_back(_last_or_this)),
    (rf"day before yesterday|yesterday|last night|last {_WEEKDAY}", _one_day),
    (rf"today|this (?:morning|afternoon|evening)|(?:on|this|past) {_WEEKDAY}", _if_looking_back(_one_day)),
    (r"on the (?P<day>\d\d?)(?:st|nd|rd|th)(?! \w)", _if_looking_back(_day_of_month)),
    (r"recently|lately|the other day", _recent(14)),
]
