"""Puts a word-for-word translation of a time into English order. The rules are the same for every language."""

import re

from threadkeep.search.vocabulary import MONTHS, WEEKDAYS

_MONTH = f"(?:{'|'.join(MONTHS)})"
_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_SEASON = "(?:spring|summer|autumn|winter)"
_NAME = f"(?:{_MONTH}|{_WEEKDAY}|{_SEASON}|weekend)"
_UNIT = "(?:minute|hour|day|week|month|year)"
_COUNT = r"(?:\d{1,3}|a|few)"
_DAY = r"\d\d?"
_YEAR = r"(?:(?:19|20)\d\d|last year|this year|year before last)"
_TIME = (
    rf"(?:(?:{_DAY} )?{_NAME}(?: {_YEAR})?|{_YEAR}|(?:last|this) \w+|{_COUNT} {_UNIT} ago|yesterday|today|\d+[-/.]\S+)"
)
_WEEK = "(?:last week|this week|week before last)"
_LINK = "(?:in|on|last|this|since|between|and|to)"

# Each is applied in turn, to whole words. "|" is a word that names no time, and "." ends a clause.
_RULES = (
    # What may be another word is a time only in the right company.
    (rf"({_DAY}(?: \.| of)?) (\w+)[?~]", r"\1 \2"),
    (r"((?:in|on|last|this|since|between|month of|year)(?: of)?) (\w+)\?", r"\1 \2"),
    (rf"(\w+)\? (?=(?:of )?{_YEAR}|last|(?:to|and) {_MONTH})", r"\1 "),
    (rf"((?:between|of|since) {_MONTH} (?:and|to) \w+)\?", r"\1"),
    (rf"((?:on|last|this|since) {_WEEKDAY})!(?! \|)", r"\1"),
    (rf"(since {_WEEKDAY})!", r"\1"),
    (r"\w+[?!~]", "|"),
    (rf"next (?:(?:week|year) (?:of )?)?{_NAME}|{_NAME} (?:of )?next|next {_UNIT}", "|"),
    # Dates become "8 may 2023".
    (r"(?:(since|to) )?(\d{4}) year", lambda found: f"{found[1] or 'in'} {found[2]}"),
    (r"(?:on )?year (\d{4})", r"in \1"),
    (rf"(?:on )?month of ({_MONTH})", r"in \1"),
    (rf"({_MONTH}) ({_DAY}) (?:day th|day|th)", r"\2 \1"),
    (rf"(?:day )?({_DAY})(?: \.)?(?: of)? ({_MONTH})", r"\1 \2"),
    (rf"({_MONTH}|{_SEASON}) (?:of )?(?:year last|({_YEAR}))", lambda found: f"{found[1]} {found[2] or 'last year'}"),
    (rf"({_YEAR}) ((?:{_DAY} )?{_MONTH}|{_SEASON})", r"\2 \1"),
    (rf"(?:on|of) day ({_DAY})|on ({_DAY}) \.|({_DAY}) (?:day )?th", r"on the \1\2\3th ."),
    # Counted times.
    (rf"ago> ({_COUNT} {_UNIT})", r"\1 ago"),
    (rf"ago> ({_UNIT})", r"few \1 ago"),
    ("ago>", "before"),
    (rf"(?:past|recently|since) ({_COUNT} {_UNIT})(?! ago)|({_COUNT}) past ({_UNIT})", r"past \1\2 \3"),
    (rf"past ({_UNIT})", r"past few \1"),
    # "Last" and its like stand first.
    (rf"({_NAME}|week|month|year) last(?! (?:{_NAME}|{_UNIT}))", r"last \1"),
    (rf"({_WEEK}) ([1-6]|day)(?! (?:{_UNIT}|th))", lambda found: f"{found[1]} {_numbered_weekday(found[2])}"),
    (rf"({_WEEK}) (?:on )?({_WEEKDAY})", r"\2 \1"),
    (rf"({_WEEKDAY}) of ({_WEEK})", r"\1 \2"),
    (rf"({_WEEK}) weekend", lambda found: found[1].replace("week", "weekend")),
    # Stretches.
    (r"(since|between|before|after|and|to|of) on(?! the)", r"\1"),
    (rf"(?:of|between) ({_DAY})(?: \.)? (?:to|and|in) ({_DAY}) ({_MONTH})", r"between \1 \3 and \2 \3"),
    (rf"(?:(?:since|of|in) )?({_TIME}) (?:to|<since|<since in|in(?= \d\d? )) ({_TIME})", r"between \1 and \2"),
    (rf"(?:since )?({_TIME}) <since", r"since \1"),
    # English reads a name alone as no time.
    (rf"(?:in|on) ({_SEASON}|{_MONTH}|\d{{4}})", r"in \1"),
    (rf"(^|[|.] |in )({_WEEKDAY}|weekend)", r"\1on \2"),
    (rf"(^|[|.] )({_MONTH}|{_SEASON})", r"\1in \2"),
    (r"on weekend", "over the weekend"),
)


def in_english_order(words: str) -> str:
    """Makes "since 3 day ago" of "since ago> 3 day"."""
    for pattern, replacement in _RULES:
        words = " ".join(re.sub(rf"(?<!\S)(?:{pattern})(?:(?<= )|(?!\S))", replacement, words).split())
    return words


def _numbered_weekday(word: str) -> str:
    """Chinese counts its weekdays, and calls Sunday "day": 上周三 is "last week 3"."""
    return WEEKDAYS[6 if word == "day" else int(word) - 1]
