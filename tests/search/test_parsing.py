from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadkeep.search.passages import WHOLE_UP_TO, message_passages
from threadkeep.search.query import EMBEDDED_BYTES, MAX_TERMS, parse_query
from threadkeep.search.words import is_code, terms

ZONE = ZoneInfo("Pacific/Auckland")
WEDNESDAY = datetime(2024, 6, 12, 9, tzinfo=ZONE)


def parsed(text):
    return parse_query(text, ZONE, WEDNESDAY, None)


@pytest.mark.parametrize(
    ("text", "first_day", "day_after"),
    [
        ("what did I say yesterday", "2024-06-11", "2024-06-12"),
        ("the day before yesterday", "2024-06-10", "2024-06-11"),
        ("what did I eat today?", "2024-06-12", "2024-06-13"),
        ("last week", "2024-06-03", "2024-06-10"),
        ("last weekend", "2024-06-08", "2024-06-10"),
        ("last Wednesday", "2024-06-05", "2024-06-06"),
        ("last month", "2024-05-01", "2024-06-01"),
        ("last year", "2023-01-01", "2024-01-01"),
        ("three days ago", "2024-06-09", "2024-06-10"),
        ("over the last 3 days", "2024-06-09", "2024-06-13"),
        ("in the past week", "2024-06-05", "2024-06-13"),
        ("in March", "2024-03-01", "2024-04-01"),
        ("in October", "2023-10-01", "2023-11-01"),
        ("in Sept. 2021", "2021-09-01", "2021-10-01"),
        ("on 8 May 2023", "2023-05-08", "2023-05-09"),
        ("on May 8th, 2023", "2023-05-08", "2023-05-09"),
        ("on the 8th of May", "2024-05-08", "2024-05-09"),
        ("on 2023-05-08", "2023-05-08", "2023-05-09"),
        ("on 31.12.2023", "2023-12-31", "2024-01-01"),
        ("on 12/31/2023", "2023-12-31", "2024-01-01"),
        ("the week before 8 May 2023", "2023-05-01", "2023-05-09"),
        ("in 2022", "2022-01-01", "2023-01-01"),
        ("in 2023-05", "2023-05-01", "2023-06-01"),
        ("on 25/12/23", "2023-12-25", "2023-12-26"),
        ("what did I cook on the 20th?", "2024-05-20", "2024-05-21"),
        ("what did I cook this Monday?", "2024-06-10", "2024-06-11"),
        ("what did I cook over the weekend?", "2024-06-08", "2024-06-10"),
        ("the week before last", "2024-05-27", "2024-06-03"),
        ("the month before last", "2024-04-01", "2024-05-01"),
        ("ten hours ago", "2024-06-11", "2024-06-12"),
        ("what have we talked about lately?", "2024-05-29", "2024-06-13"),
        ("since March", "2024-03-01", "2024-06-13"),
        ("since Monday", "2024-06-10", "2024-06-13"),
        ("between March and May 2019", "2019-03-01", "2019-06-01"),
        ("from November to February", "2023-11-01", "2024-03-01"),
        ("between 3 May and 8 May 2023", "2023-05-03", "2023-05-09"),
        ("from Lisbon to Porto in March", "2024-03-01", "2024-04-01"),
        ("last summer", "2023-12-01", "2024-03-01"),  # Auckland's.
        ("last winter", "2023-06-01", "2023-09-01"),
        ("in the spring of 2022", "2022-09-01", "2022-12-01"),
    ],
)
def test_a_named_time_runs_from_midnight_to_midnight_in_the_callers_zone(text, first_day, day_after):
    expected = [datetime.fromisoformat(day).replace(tzinfo=ZONE).timestamp() for day in (first_day, day_after)]
    assert list(parsed(text).periods[0]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "May I ask something?",
        "What should I cook today?",
        "on 30 February 2023",
        "order 2023",
        "999 years ago",
        "in 2031",
        "What should I plant in the spring?",
        "I lived on the 3rd floor",
        "since you ask",
    ],
)
def test_what_names_no_past_time_favours_none(text):
    assert parsed(text).periods == []


def test_seasons_are_those_of_the_callers_hemisphere():
    (start, _), *_ = parse_query("last summer", ZoneInfo("Europe/Lisbon"), WEDNESDAY, None).periods
    assert datetime.fromtimestamp(start, ZoneInfo("Europe/Lisbon")).date().isoformat() == "2023-06-01"


_TIMES = (
    "999 years ago",
    "0 days ago",
    "999 hours ago",
    "31 February",
    "May",
    "1900",
    "2099-12",
    "0/0/00",
    "last winter",
)
_LINKS = ("did", "between", "from", "and", "to", "since", "in", "the month before", "on the 31st.", "on the 0th.")


@given(st.lists(st.sampled_from(_TIMES + _LINKS), max_size=8))
def test_any_mix_of_times_gives_periods_that_run_forward_from_the_past(words):
    assert all(start < end and start <= WEDNESDAY.timestamp() for start, end in parsed(" ".join(words)).periods)


@pytest.mark.parametrize(
    "text",
    [
        "hi",
        "Thanks a million, will do",
        "Hey coach! How's your day?",
        "Hey Sam!",
        "Good morning, everyone",
        "thank you so much",
        "ok, that helped",
        "hi, how are you?",
        "👍",
        "谢谢",
    ],
)
def test_small_talk_needs_no_embedding(text):
    assert parsed(text).text_to_embed is None


@pytest.mark.parametrize(
    "text",
    ["hi, allergies?", "Thanks. Where do I live?", "night shifts", "good coffee", "ok 4471", "OK, is that good?"],
)
def test_a_courtesy_does_not_hide_a_question(text):
    assert not parsed(text).small_talk


@pytest.mark.parametrize("written", ["PX-4471", "px4471", "(PX_4471).", "错误PX-4471了"])
def test_a_code_is_the_same_however_it_is_joined(written):
    assert "#px4471" in terms(written)


def test_years_times_and_ordinals_are_no_codes():
    assert not any(map(is_code, terms("at 10:30 or 11am on the 21st in 2023, a 12-week plan")))


@given(
    st.lists(st.sampled_from(["word ", "End. ", "\n\n", "x" * 90, "猫が好き。", "😀", ", "]), max_size=300).map("".join)
)
def test_passages_cover_a_message_without_gap_or_overlap(content):
    rows = message_passages(content)
    parts = [content[row.start : row.start + row.length] for row in rows]
    assert "".join(parts).split() == content.split()
    assert all(len(part) <= WHOLE_UP_TO for part in parts)
    assert len(rows) <= 1 or len(content) > WHOLE_UP_TO


@given(
    st.text() | st.lists(st.sampled_from([*"0129-./ ", "last ", "may ", "ago", "days ", "1900", "2099"])).map("".join)
)
def test_any_text_is_a_query(text):
    assert len(parsed(text).terms) <= MAX_TERMS


def test_a_huge_query_keeps_its_codes_and_both_ends():
    filler = " ".join(f"w{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}x" for n in range(600))
    query = parsed(f"Greenhouse {filler} ZK-99812 {filler} tomatoes?")
    assert {"greenhous", "#zk99812", "tomato"} <= query.terms.keys() and len(query.terms) == MAX_TERMS
    embedded = query.text_to_embed
    assert embedded.startswith("Greenhouse") and embedded.endswith("tomatoes?") and len(embedded) <= EMBEDDED_BYTES
