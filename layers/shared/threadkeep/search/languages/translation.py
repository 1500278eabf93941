"""Translates the times that a query names into English, so that each is read in one place for all languages."""

import json
import re
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from threadkeep.search.languages.grammar import SPACED, UNSPACED
from threadkeep.search.languages.word_order import in_english_order
from threadkeep.search.vocabulary import STOP_WORDS

_UNKNOWN = "|"
_LONGEST_PHRASE = 6  # In tokens.
# A date in figures, a number, a Latin word, or any one character but those that only join words.
_TOKEN = re.compile(r"[0-9]+(?:[-/.][0-9]+)+|[0-9]+|[a-z]+|[^\s'-]")
_NAMES_A_TIME = re.compile(
    r"day|week|month|year|hour|minute|recently|spring|summer|autumn|winter|uary|march|april|may|ju[nl]|august|ber"
    r"|\d{4}|\d/\d|\bth\b|\bon \d"
)


class Translation(NamedTuple):
    english: str
    """Only the times, with "did" before them if the query is in the past tense."""
    rest: str
    """The query without its times."""


class _Word(NamedTuple):
    english: str
    start: int
    end: int


def translate_times(folded: str, written: str) -> Translation | None:
    """Takes the language that knows the most of the query's words. None if no language finds a time in it."""
    languages = SPACED | UNSPACED if max(folded, default="") >= "\u3041" else SPACED
    best, translation = (0, False, 0), None
    for language, grammar in languages.items():
        times = _times_in(_word_for_word(folded, language))
        if not times or (language in SPACED and _could_be_english(times, folded)):
            continue
        plain = re.sub(grammar.no_time, lambda found: _UNKNOWN * len(found[0]), folded)
        words = _word_for_word(plain, language)
        if times := _times_in(words):
            looks_back = re.search(grammar.past_tense, written.lower()) is not None
            fit = (sum(word.end - word.start for word in times), looks_back, -len(times))
            if fit > best:
                best, translation = fit, (words, times)
    if translation is None:
        return None
    words, times = translation
    english = in_english_order(" ".join(word.english for word in words if word.english != "_"))
    rest = list(folded)
    for _, start, end in times:
        rest[start:end] = " " * (end - start)
    return Translation(f"did | {english}" if best[1] else english, "".join(rest))


def _word_for_word(folded: str, language: str) -> list[_Word]:
    """The longest known phrase wins: "fin de semana" is no week."""
    phrases, tokens = _phrases(language), list(_TOKEN.finditer(folded))
    texts, words, at = tuple(token[0] for token in tokens), [], 0
    while at < len(tokens):
        lengths = range(min(_LONGEST_PHRASE, len(tokens) - at), 1, -1)
        length = next((n for n in lengths if texts[at : at + n] in phrases), 1)
        english = phrases.get(texts[at : at + length]) or _as_it_stands(texts[at])
        words.append(_Word(english, tokens[at].start(), tokens[at + length - 1].end()))
        at += length
    return words


def _as_it_stands(token: str) -> str:
    return token if "0" <= token[0] <= "9" else "." if token in ".,;:?!。、" else _UNKNOWN


def _times_in(words: list[_Word]) -> list[_Word]:
    """The words of each run of known words that holds a time."""
    runs = (list(run) for unknown, run in groupby(words, lambda word: word.english == _UNKNOWN) if not unknown)
    return [word for run in runs if _NAMES_A_TIME.search(" ".join(word.english for word in run)) for word in run]


def _could_be_english(times: list[_Word], folded: str) -> bool:
    """ "April 2020" is German too, but a reading as German would miss the "since" before it."""
    spellings = ((folded[start:end], english) for english, start, end in times)
    return not re.search(r"\d\.", folded[times[0].start : times[-1].start]) and all(
        english.startswith(spelling) or spelling in STOP_WORDS or (not spelling.isalpha() and len(spelling) == 1)
        for spelling, english in spellings
    )


@cache
def _phrases(language: str) -> dict[tuple[str, ...], str]:
    grammar = (SPACED | UNSPACED)[language]
    return {
        tuple(_TOKEN.findall(phrase)): english
        for words in (_time_words()[language], grammar.words)
        for english, phrases in words.items()
        for phrase in phrases.split(", ")
    }


@cache
def _time_words() -> dict[str, dict[str, str]]:
    words: dict[str, dict[str, str]] = json.loads(files(__package__).joinpath("time_words.json").read_bytes())
    return words
