"""Telling what a message asks for."""

import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from threadkeep.search.intent import features, read_intent
from threadkeep.search.query import parse_query
from threadkeep.text.folding import fold


def likeliest(message):
    chances = read_intent(fold(message))._asdict()
    assert sum(chances.values()) == pytest.approx(1)
    return max(chances, key=chances.get)


def test_the_shipped_weights_are_what_the_script_fits():
    script = Path(__file__).parents[2] / "benchmarks/fit_intent.py"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Convert 14 miles to km", "task"),
        ("Write a limerick", "task"),
        ("What is the capital of France?", "knowledge"),
        ("法国的首都是哪里？", "knowledge"),
        ("¿Qué me recomiendas para cenar?", "advice"),
        ("What is my rent now?", "lookup"),
        ("How has my rent changed?", "history"),
        ("Wie oft war ich joggen?", "count"),
        ("What happened last month?", "period"),
        ("Write a summary for my nurse", "summary"),
        ("So where did we leave off?", "last_time"),
    ],
)
def test_each_kind_is_recognised(message, kind):
    assert likeliest(message) == kind


@pytest.mark.parametrize("marks", ['""', "''", "“”", "„“", "«»", "「」"])
def test_quoted_words_do_not_count(marks):
    assert features(fold(f"Translate {marks[0]}when's my flight{marks[1]}")) == features('translate "hello"')


@pytest.mark.parametrize("message", ['"when is my flight"', "what's my flight's number", 'the 12" pan, my flight'])
def test_words_count_when_nothing_is_quoted_or_everything_is(message):
    assert "my" in features(message)


@pytest.mark.parametrize("message", ["", "?!", "zxqv blorf", "Сколько я плачу за квартиру?", "\ud800"])
def test_unknown_text_is_a_lookup(message):
    assert likeliest(message) == "lookup"


@pytest.mark.parametrize(
    "message",
    [
        "What is 12 times 9? Also, when is my flight?",
        "Write a note to my builder about what we agreed",
        "How many times did I skip yoga?",
        "Who approves overtime?",
        "68",
        "when is the piano tuner coming",
        "where does patricia work",
        "cuánto pagué por las gafas",
        "Correction: my lease ends in May",
        "what medication?",
        "what kind of cancer?",
        "how old?",
        "wie alt?",
        "什么药？",
    ],
)
def test_a_personal_message_is_not_taken_for_a_general_one(message):
    intent = read_intent(fold(message))
    assert intent.task + intent.knowledge < 0.5


@pytest.mark.parametrize(
    ("message", "is_wide"),
    [
        (
            "We were at the coast with my parents. The weather has been awful, but the kids had a great time anyway.",
            False,
        ),
        (
            "Hi again! It has been a while. I have started a job at the library and things have been going well.",
            False,
        ),
        (
            "I am seeing my doctor soon and she will ask, so can you tell me how my weight has changed since May?",
            True,
        ),
        ("I am writing a letter to my aunt and want to tell her our news, so remind me what happened in October", True),
    ],
)
def test_a_long_message_gets_a_timeline_only_if_it_asks_for_one(message, is_wide):
    assert parse_query(message, ZoneInfo("UTC"), datetime(2027, 1, 2, tzinfo=UTC), None).demand.wide == is_wide
