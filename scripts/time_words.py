"""Prints search/languages/time_words.json: each language's names of times, under their English.

    scripts/uv run python scripts/time_words.py > layers/shared/threadkeep/search/languages/time_words.json

The words are those of Unicode's CLDR, which no one package holds whole: Babel has the calendar, unicode-rbnf the
numbers, and dateparser "yesterday" and its like, with additions of its own.
"""

import json
import sys
from collections.abc import Iterator
from importlib import import_module

from babel import Locale
from unicode_rbnf import FormatPurpose, RbnfEngine

from threadkeep.search.vocabulary import MONTHS, WEEKDAYS
from threadkeep.text.folding import fold

LOCALES = {"es": ["es"], "pt": ["pt"], "fr": ["fr"], "de": ["de"], "zh": ["zh", "zh-Hant"], "ja": ["ja"]}
UNSPACED = ("zh", "zh-Hant", "ja")
UNITS = ("day", "week", "month", "year")

Pairs = Iterator[tuple[str, str]]  # A word, and its English in the notation of grammar.py.


def dateparser_words(locale: str) -> dict:
    return import_module(f"dateparser.data.date_translation_data.{locale}").info


def calendar(locale: str) -> Pairs:
    names = Locale.parse(locale, sep="-")
    yield from ((name, MONTHS[n - 1]) for n, name in names.months["format"]["wide"].items())
    yield from ((name, WEEKDAYS[n]) for n, name in names.days["format"]["wide"].items())
    if locale in UNSPACED:  # Their short forms are in everyday use, but one character alone is another word.
        known = dateparser_words(locale)
        yield from ((name, english) for english in MONTHS + WEEKDAYS for name in known[english] if len(name) > 1)


def abbreviations(locale: str) -> Pairs:
    for n, name in Locale.parse(locale, sep="-").months["format"]["abbreviated"].items():
        yield name.rstrip("."), f"{MONTHS[n - 1]}~"


def relative_times(locale: str) -> Pairs:
    known = dateparser_words(locale)
    english = {"0 day ago": "today", "1 day ago": "yesterday", "2 day ago": "2 day ago", "3 day ago": "3 day ago"}
    for unit in UNITS[1:]:
        english |= {f"0 {unit} ago": f"this {unit}", f"1 {unit} ago": f"last {unit}"}
        english |= {f"2 {unit} ago": f"{unit} before last", f"in 1 {unit}": f"next {unit}"}
    for meaning, names in known["relative-type"].items():
        yield from ((name, english[meaning]) for name in names if meaning in english)
    for unit in (*UNITS, "hour", "minute"):
        yield from ((name, unit) for name in known[unit] if locale in UNSPACED or len(name) > 1)
    days_ago = known["relative-type-regex"][r"\1 day ago"][0]
    yield from ((word, "ago>" if days_ago.startswith(word) else "ago") for word in known["ago"])


def numbers(locale: str) -> Pairs:
    engine = RbnfEngine.for_language(locale.replace("-", "_"))
    for n in range(1, 32):
        for rules, word in engine.format_number(n).text_by_ruleset.items():
            if not rules.endswith(("financial", "days")):
                yield word, "a" if n == 1 and locale not in UNSPACED else str(n)
        if locale == "de" or (n == 1 and locale not in UNSPACED):  # The others count their days: "doce de mayo".
            yield from (
                (word, str(n)) for word in engine.format_number(n, FormatPurpose.ORDINAL).text_by_ruleset.values()
            )


def words_of(locales: list[str]) -> dict[str, str]:
    meanings: dict[str, str] = {}
    for source in (calendar, relative_times, numbers, abbreviations):  # Of two meanings, the first stays.
        for locale in locales:
            for word, english in source(locale):
                meanings.setdefault(fold(word).replace("\N{SOFT HYPHEN}", ""), english)
    return {
        english: ", ".join(sorted(word for word in meanings if meanings[word] == english))
        for english in sorted(set(meanings.values()))
    }


if __name__ == "__main__":
    words = {language: words_of(locales) for language, locales in LOCALES.items()}
    sys.stdout.buffer.write(json.dumps(words, ensure_ascii=False, indent=1).encode() + b"\n")
